use cadre_client::Client;
use clap::Args;

use crate::args::RunId;
use crate::cli::examples;
use crate::error::Result;
use crate::term::{dim, out, prompt, row};
use crate::{api, daemon, view};

const SHOWN: usize = 30;

/// Delete the branch and worktree of a run that has ended
#[derive(Args)]
#[command(after_help = examples(&["discard 4bd9c"]))]
pub(crate) struct Discard {
    #[command(flatten)]
    run: RunId,
    /// Do not ask first, even if commits or files of your own would go
    #[arg(short, long)]
    yes: bool,
}

impl Discard {
    pub(crate) async fn run(self) -> Result {
        let confirm =
            |question: &str, is_much_at_stake| match is_much_at_stake || prompt::is_possible() {
                true => prompt::confirm(question, self.yes),
                false => Ok(()),
            };
        discard(&daemon::connect().await?, self.run.id, confirm).await
    }
}

/// `confirm` is given the question, and whether things of the owner's own would go.
pub(super) async fn discard(
    client: &Client,
    run_id: String,
    confirm: impl FnOnce(&str, bool) -> Result,
) -> Result {
    let mut runs = client.runs();
    let shown = runs.get_run(api::GetRunRequest { run_id }).await?.into_inner();
    let run = shown.run.unwrap_or_default();
    let work = match &run.project {
        Some(project) => format!("the branch {} and its worktree", project.branch),
        None => format!("the files of run {}", run.id),
    };
    let request = api::DiscardRunRequest { run_id: run.id, ..Default::default() };
    let dry_run = api::DiscardRunRequest { dry_run: true, ..request.clone() };
    let at_stake = runs.discard_run(dry_run).await?.into_inner().at_stake;
    if !at_stake.is_empty() {
        out::warn("this also deletes things of your own that have no other copy:");
        let more = at_stake.len().saturating_sub(SHOWN);
        let more = (more > 0).then(|| format!("and {more} more"));
        out::notes(at_stake.iter().take(SHOWN).chain(&more).map(|it| row!["  ", it.clone()]));
    }
    confirm(&format!("Delete {work}?"), !at_stake.is_empty())?;
    runs.discard_run(api::DiscardRunRequest { confirmed: at_stake, ..request }).await?;
    out::line(view::done(format!("Deleted {work}.")));
    let tip = shown.report.and_then(|mut report| report.commits.pop());
    out::lines(tip.map(|tip| {
        dim(format!("Until git prunes it, `git branch NAME {:.12}` brings it back.", tip.id))
    }));
    Ok(())
}

/// For a run on a repository that Cadre made itself, where nothing is the owner's.
pub(crate) async fn without_asking(client: &Client, id: &str) -> Result {
    let request = api::DiscardRunRequest { run_id: id.to_owned(), ..Default::default() };
    let dry_run = api::DiscardRunRequest { dry_run: true, ..request.clone() };
    let confirmed = client.runs().discard_run(dry_run).await?.into_inner().at_stake;
    client.runs().discard_run(api::DiscardRunRequest { confirmed, ..request }).await?;
    Ok(())
}
