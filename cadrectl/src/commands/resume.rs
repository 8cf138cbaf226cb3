use std::process::ExitCode;

use cadre_client::Client;
use clap::Args;
use clap_complete::ArgValueCompleter;

use crate::cli::examples;
use crate::error::Result;
use crate::follow::Following;
use crate::term::{Line, plain};
use crate::{api, complete, daemon, json, view};

/// Carry on a run that is paused, out of budget, unapproved, failed or cancelled
#[derive(Args)]
#[command(after_help = examples(&["resume last", "resume 4bd9c --add-calls 40 --add-tokens 150000"]))]
pub(crate) struct Resume {
    /// The run: its id, any part of it that is unique, or `last`
    #[arg(required_unless_present = "due", add = ArgValueCompleter::new(complete::runs))]
    id: Option<String>,
    /// Wake every parked run that is due, as the daemon does by itself
    #[arg(long, conflicts_with_all = ["id", "add_calls", "add_tokens", "allow_test_changes", "result_json", "wait"])]
    due: bool,
    /// Add this many calls to its budget
    #[arg(long, value_name = "N")]
    add_calls: Option<u64>,
    /// Add this many tokens to its budget
    #[arg(long, value_name = "N")]
    add_tokens: Option<u64>,
    /// Accept changes to existing tests from now on; if nothing else is left, the run succeeds at once
    #[arg(long)]
    allow_test_changes: bool,
    #[command(flatten)]
    following: Following,
}

impl Resume {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let client = daemon::connect().await?;
        let Some(run_id) = self.id else {
            let woken = wake_due_runs(&client).await?;
            self.following
                .format()
                .print(|| json::all::<_, json::Run>(&woken), || describe(&woken))?;
            return Ok(ExitCode::SUCCESS);
        };
        let request = api::ResumeRunRequest {
            run_id,
            add_calls: self.add_calls.unwrap_or(0),
            add_tokens: self.add_tokens.unwrap_or(0),
            allow_test_changes: self.allow_test_changes,
            environment: Some(client.environment().await?),
        };
        let resumed = client.runs().resume_run(request).await?.into_inner();
        self.following.note_volatile_keys(&resumed.volatile_keys);
        self.following.follow(&client, &resumed.run.unwrap_or_default(), resumed.after_seq).await
    }
}

pub(super) async fn wake_due_runs(client: &Client) -> Result<Vec<api::Run>> {
    let request = api::ResumeDueRunsRequest { environment: Some(client.environment().await?) };
    Ok(client.runs().resume_due_runs(request).await?.into_inner().runs)
}

fn describe(woken: &[api::Run]) -> Vec<Line> {
    if woken.is_empty() {
        return vec![plain("No parked run is due. The daemon wakes each one by itself.")];
    }
    woken.iter().map(|run| view::done(format!("Woke {}", run.id))).collect()
}
