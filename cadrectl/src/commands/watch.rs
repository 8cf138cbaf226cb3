use std::process::ExitCode;

use clap::Args;

use crate::args::RunId;
use crate::cli::examples;
use crate::error::Result;
use crate::{daemon, follow};

/// Follow a run until it ends, and answer its questions
#[derive(Args)]
#[command(after_help = examples(&["watch last", "watch last --json | jq .kind"]))]
pub(crate) struct Watch {
    #[command(flatten)]
    run: RunId,
    /// Leave approvals to `cadrectl approve` or another client
    #[arg(long)]
    approve_elsewhere: bool,
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Watch {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let client = daemon::connect().await?;
        daemon::hand_over_keys(&client).await?;
        follow::watch(&client, &self.run.id, self.json, self.approve_elsewhere).await
    }
}
