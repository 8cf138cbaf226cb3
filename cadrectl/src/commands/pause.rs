use clap::Args;

use crate::args::{Format, RunId};
use crate::cli::examples;
use crate::error::Result;
use crate::wire::short_id;
use crate::{api, daemon, json, view};

/// Park a run before its next call, until you resume it
#[derive(Args)]
#[command(after_help = examples(&["pause last"]))]
pub(crate) struct Pause {
    #[command(flatten)]
    run: RunId,
    #[command(flatten)]
    format: Format,
}

impl Pause {
    pub(crate) async fn run(self) -> Result {
        let request = api::PauseRunRequest { run_id: self.run.id };
        let run = daemon::connect()
            .await?
            .runs()
            .pause_run(request)
            .await?
            .into_inner()
            .run
            .unwrap_or_default();
        let when = if run.status() == api::RunStatus::Parked {
            "is paused"
        } else {
            "pauses before its next call"
        };
        let message =
            format!("Run {} {when}. To carry on: cadrectl resume {}", run.id, short_id(&run.id));
        self.format.print(|| json::Run::from(&run), || vec![view::done(message)])
    }
}
