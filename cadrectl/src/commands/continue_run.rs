use std::process::ExitCode;

use clap::Args;

use crate::args::{Goal, RunId};
use crate::cli::examples;
use crate::error::Result;
use crate::follow::Following;
use crate::{api, daemon};

/// Give a finished run more to do, on the same branch
#[derive(Args)]
#[command(after_help = examples(&[r#"continue last "Also update the changelog""#]))]
pub(crate) struct Continue {
    #[command(flatten)]
    run: RunId,
    #[command(flatten)]
    goal: Goal,
    /// Accept changes to existing tests from now on
    #[arg(long)]
    allow_test_changes: bool,
    #[command(flatten)]
    following: Following,
}

impl Continue {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let goal = self.goal.read()?;
        let client = daemon::connect().await?;
        let environment = Some(client.environment().await?);
        let request = api::ContinueRunRequest {
            run_id: self.run.id,
            goal,
            environment,
            allow_test_changes: self.allow_test_changes,
        };
        let continued = client.runs().continue_run(request).await?.into_inner();
        self.following.note_volatile_keys(&continued.volatile_keys);
        self.following
            .follow(&client, &continued.run.unwrap_or_default(), continued.after_seq)
            .await
    }
}
