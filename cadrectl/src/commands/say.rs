use clap::Args;

use crate::args::{RunId, text_or_stdin};
use crate::cli::examples;
use crate::error::Result;
use crate::term::out;
use crate::{api, daemon, view};

/// Tell a run's agents something while they work
#[derive(Args)]
#[command(after_help = examples(&[r#"say last "Leave the public API as it is""#]))]
pub(crate) struct Say {
    #[command(flatten)]
    run: RunId,
    /// What to say; `-` reads standard input
    text: String,
}

impl Say {
    pub(crate) async fn run(self) -> Result {
        let request =
            api::SendMessageRequest { run_id: self.run.id, text: text_or_stdin(&self.text)? };
        let run = daemon::connect()
            .await?
            .runs()
            .send_message(request)
            .await?
            .into_inner()
            .run
            .unwrap_or_default();
        out::line(view::done(format!("Run {} will hear that at its next call.", run.id)));
        Ok(())
    }
}
