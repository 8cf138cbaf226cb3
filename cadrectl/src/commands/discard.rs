use clap::Args;

use crate::args::RunId;
use crate::cli::examples;
use crate::error::Result;
use crate::term::{dim, out, prompt};
use crate::{api, daemon, view};

/// Delete the branch and worktree of a run that has ended
#[derive(Args)]
#[command(after_help = examples(&["discard 4bd9c"]))]
pub(crate) struct Discard {
    #[command(flatten)]
    run: RunId,
    /// Do not ask first, on a terminal
    #[arg(short, long)]
    yes: bool,
}

impl Discard {
    pub(crate) async fn run(self) -> Result {
        let mut runs = daemon::connect().await?.runs();
        let shown = runs.get_run(api::GetRunRequest { run_id: self.run.id }).await?.into_inner();
        let run = shown.run.unwrap_or_default();
        let work = match &run.project {
            Some(project) => format!("the branch {} and its worktree", project.branch),
            None => format!("the files of run {}", run.id),
        };
        if run.status().has_ended() && prompt::is_possible() {
            prompt::confirm(&format!("Delete {work}?"), self.yes)?;
        }
        runs.discard_run(api::DiscardRunRequest { run_id: run.id }).await?;
        out::line(view::done(format!("Deleted {work}.")));
        let tip = shown.report.and_then(|mut report| report.commits.pop());
        out::lines(tip.map(|tip| {
            dim(format!("Until git prunes it, `git branch NAME {:.12}` brings it back.", tip.id))
        }));
        Ok(())
    }
}
