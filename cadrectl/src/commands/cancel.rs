use clap::Args;

use crate::args::{Format, RunId};
use crate::cli::examples;
use crate::error::Result;
use crate::term::row;
use crate::wire::short_id;
use crate::{api, daemon, json, view};

/// Stop a run, and keep its work
#[derive(Args)]
#[command(after_help = examples(&["cancel last"]))]
pub(crate) struct Cancel {
    #[command(flatten)]
    run: RunId,
    #[command(flatten)]
    format: Format,
}

impl Cancel {
    pub(crate) async fn run(self) -> Result {
        let request = api::CancelRunRequest { run_id: self.run.id };
        let cancelled = daemon::connect().await?.runs().cancel_run(request).await?.into_inner();
        let run = cancelled.run.unwrap_or_default();
        let message = if cancelled.already_ended {
            row![
                format!("Run {} had already ended: ", run.id),
                view::status_and_evidence(run.status(), run.evidence())
            ]
        } else {
            view::done(format!(
                "Cancelled {}. To carry on after all: cadrectl resume {}",
                run.id,
                short_id(&run.id)
            ))
        };
        self.format.print(|| json::Run::from(&run), || vec![message])
    }
}
