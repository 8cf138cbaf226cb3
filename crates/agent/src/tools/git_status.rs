use super::{Action, Code, Effect, Invocation, Tool, git_diff};
use crate::Flow;

pub(super) const TOOL: Tool = Tool {
    name: "git_status",
    aliases: "",
    description: "List uncommitted files.",
    parameters: &[],
    effect: Effect::ReadsFiles,
    code: Code::Host(|call| Box::pin(run(call))),
};

async fn run(Invocation { host, .. }: Invocation<'_>) -> Flow<Action<'_>> {
    Ok(git_diff::shown(host.git_status().await?).into())
}
