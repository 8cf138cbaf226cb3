use clap::Args;

use crate::args::RunId;
use crate::cli::examples;
use crate::error::Result;
use crate::term::out;
use crate::{api, daemon, view};

/// Merge a run's branch into your checkout, unless that would conflict
#[derive(Args)]
#[command(after_help = examples(&["apply last"]))]
pub(crate) struct Apply {
    #[command(flatten)]
    run: RunId,
}

impl Apply {
    pub(crate) async fn run(self) -> Result {
        let applied = daemon::connect()
            .await?
            .runs()
            .apply_run(api::ApplyRunRequest { run_id: self.run.id })
            .await?;
        out::line(view::done(applied.into_inner().summary));
        Ok(())
    }
}
