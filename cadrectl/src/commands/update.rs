use std::process::ExitCode;

use clap::Args;

use crate::args::RunId;
use crate::cli::examples;
use crate::error::Result;
use crate::follow::Following;
use crate::term::{out, plain};
use crate::{api, daemon};

/// Merge your latest commits into a run's branch, resolve conflicts, and judge it again
#[derive(Args)]
#[command(after_help = examples(&["update 4bd9c"]))]
pub(crate) struct Update {
    #[command(flatten)]
    run: RunId,
    #[command(flatten)]
    following: Following,
}

impl Update {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let client = daemon::connect().await?;
        let environment = Some(client.environment().await?);
        let request = api::UpdateRunRequest { run_id: self.run.id, environment };
        let updated = client.runs().update_run(request).await?.into_inner();
        if updated.up_to_date {
            out::notes([plain(format!("There is nothing to merge from {}.", updated.merging))]);
        }
        self.following.note_volatile_keys(&updated.volatile_keys);
        self.following.follow(&client, &updated.run.unwrap_or_default(), updated.after_seq).await
    }
}
