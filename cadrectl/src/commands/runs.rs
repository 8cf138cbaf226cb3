use clap::{Args, Subcommand};
use jiff::Zoned;

use super::prune::Prune;
use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::format::{first_line, moment, plural, rough};
use crate::term::{Line, Table, caution, dim, out, plain, prompt, row};
use crate::wire::time;
use crate::{api, daemon, json, view};

/// List runs, newest first
#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, after_help = examples(&["runs --live", "runs cleanup", "runs prune --older-than 30d"]))]
pub(crate) struct Runs {
    /// The most to list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Only those that have not ended
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    format: Format,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Free the worktrees of runs that have ended, and keep their branches
    Cleanup {
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
    Prune(Prune),
}

impl Runs {
    pub(crate) async fn run(self) -> Result {
        match self.action {
            Some(Action::Cleanup { yes }) => return clean_up(yes).await,
            Some(Action::Prune(prune)) => return prune.run().await,
            None => {}
        }
        let request = api::ListRunsRequest { limit: self.limit, live_only: self.live };
        let runs = daemon::connect().await?.runs().list_runs(request).await?.into_inner().runs;
        self.format.print(
            || json::all::<_, json::Run>(&runs),
            || match (runs.is_empty(), self.live) {
                (true, true) => vec![plain("No run is under way.")],
                (true, false) => vec![plain("No runs yet. To see one with no key: cadrectl demo")],
                (false, _) => table(&runs, &Zoned::now()),
            },
        )
    }
}

fn table(runs: &[api::Run], now: &Zoned) -> Vec<Line> {
    let mut table = Table::new(["id", "status", "org", ">calls", ">tokens", "goal"]);
    for run in runs {
        let totals = run.totals.unwrap_or_default();
        let wait = run.wait.as_ref().map(|wait| match time(wait.until) {
            Some(until) => format!(" until {}", moment(until, now)),
            None => format!(" ({})", wait.reason().word().replace('_', " ")),
        });
        table.push([
            plain(&run.id),
            row![
                view::status_and_evidence(run.status(), run.evidence()),
                dim(wait.unwrap_or_default())
            ],
            plain(&run.org),
            plain(totals.calls.to_string()),
            plain(rough(totals.tokens())),
            row![dim(if run.demo { "[demo] " } else { "" }), first_line(&run.goal)],
        ]);
    }
    table.fitted()
}

async fn clean_up(yes: bool) -> Result {
    let mut runs = daemon::connect().await?.runs();
    let api::CleanUpRunsResponse { run_ids: ended, kept } =
        runs.clean_up_runs(api::CleanUpRunsRequest { dry_run: true }).await?.into_inner();
    out::lines(kept.iter().map(|it| row![caution("Kept "), &it.id, ": ", &it.reason]));
    if ended.is_empty() {
        out::line("There are no worktrees to free.");
        return Ok(());
    }
    out::lines(ended.iter().map(plain));
    prompt::confirm(
        &format!("Free {}? Branches are kept.", plural(ended.len() as u64, "worktree")),
        yes,
    )?;
    let freed =
        runs.clean_up_runs(api::CleanUpRunsRequest { dry_run: false }).await?.into_inner().run_ids;
    out::line(view::done(format!(
        "Freed {}. Branches are kept.",
        plural(freed.len() as u64, "worktree")
    )));
    Ok(())
}
