use cadre_providers::ToolSpec;
use cadre_store::{About, CheckResult};

use super::schema::{Kind, required};
use super::{Action, Code, Effect, Invocation, Outcome, Tool, refused};
use crate::{Flow, Task};

pub(super) const TOOL: Tool = Tool {
    name: "run_check",
    aliases: "check run_checks run_test run_tests execute_check",
    description: "Run a check.",
    parameters: &[required("name", Kind::Text)],
    effect: Effect::RunsChecks,
    code: Code::Host(|call| Box::pin(run(call))),
};

pub(super) fn spec(task: &Task<'_>) -> ToolSpec {
    let mut spec = TOOL.spec();
    spec.parameters["properties"]["name"]["enum"] = task.checks.clone().into();
    spec
}

async fn run(Invocation { host, task, arguments, .. }: Invocation<'_>) -> Flow<Action<'_>> {
    let Some(name) = meant(arguments.text("name").trim(), &task.checks) else {
        let names = task.checks.join(", ");
        return Ok(refused(format!("name one of these checks, not a command: {names}")).into());
    };
    let result = host.run_check(name).await?;
    Ok(Outcome::Text(describe_check(&result), about_check(&result)).into())
}

/// A model may say `test` for `tests`, or name a test where there is only one check to run it.
fn meant<'a>(name: &str, checks: &'a [String]) -> Option<&'a String> {
    let singular = |name: &str| name.to_lowercase().trim_end_matches('s').to_owned();
    let only = checks.first().filter(|_| checks.len() == 1 && name.to_lowercase().contains("test"));
    let exact = checks.iter().find(|check| *check == name);
    exact.or_else(|| checks.iter().find(|check| singular(check) == singular(name))).or(only)
}

/// A result as a model reads it: one line of verdict, then the output.
pub fn describe_check(result: &CheckResult) -> String {
    let CheckResult { name, ending, output, .. } = result;
    let verdict = if result.passed { "passed".to_owned() } else { format!("failed ({ending})") };
    // Nothing in a passing check's output needs work, but its last lines say what was run.
    let output = if result.passed { &cadre_checks::excerpt(output, 600) } else { output };
    format!("Check {name} {verdict}.\n{output}")
}

pub fn about_check(result: &CheckResult) -> About {
    About::Check {
        name: result.name.clone(),
        passed: result.passed,
        failures: result.failures.clone(),
    }
}
