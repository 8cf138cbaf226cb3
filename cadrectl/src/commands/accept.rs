use clap::Args;

use crate::args::{Format, RunId};
use crate::cli::examples;
use crate::error::Result;
use crate::term::row;
use crate::wire::short_id;
use crate::{api, daemon, json, view};

/// Say yes to a run's changes to tests, so that it succeeds
#[derive(Args)]
#[command(after_help = examples(&["accept last"]))]
pub(crate) struct Accept {
    #[command(flatten)]
    run: RunId,
    #[command(flatten)]
    format: Format,
}

impl Accept {
    pub(crate) async fn run(self) -> Result {
        let request = api::AcceptRunRequest { run_id: self.run.id };
        let accepted = daemon::connect().await?.runs().accept_run(request).await?;
        let run = accepted.into_inner().run.unwrap_or_default();
        self.format.print(
            || json::Run::from(&run),
            || {
                let outcome = view::status_and_evidence(run.status(), run.evidence());
                let done = row![format!("Accepted the changes to tests. Run {} ", run.id), outcome];
                let apply = format!("apply {}", short_id(&run.id));
                [
                    vec![view::done(done)],
                    view::next_steps([(apply, "merge the work into your checkout")]),
                ]
                .concat()
            },
        )
    }
}
