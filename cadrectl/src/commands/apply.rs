use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::args::{RunId, absolute};
use crate::cli::examples;
use crate::error::Result;
use crate::term::out;
use crate::{api, daemon, view};

/// Merge a run's branch into your checkout, unless that would conflict
#[derive(Args)]
#[command(after_help = examples(&[
    "apply last",
    r#"apply 4bd9c --squash -m "Fix the date parser""#,
    "apply last --into word-counter",
]))]
pub(crate) struct Apply {
    #[command(flatten)]
    run: RunId,
    /// Bring its work as one commit
    #[arg(long)]
    squash: bool,
    /// That commit's message, instead of one written in your repository's style
    #[arg(short, long, value_name = "TEXT", requires = "squash")]
    message: Option<String>,
    /// For a run with no project: make this new folder a repository, with its work and history
    #[arg(long, value_name = "DIR", conflicts_with = "squash", value_hint = ValueHint::DirPath)]
    into: Option<PathBuf>,
}

impl Apply {
    pub(crate) async fn run(self) -> Result {
        let request = api::ApplyRunRequest {
            run_id: self.run.id,
            squash: self.squash,
            message: self.message.unwrap_or_default(),
            into: self.into.as_deref().map(absolute).transpose()?.unwrap_or_default(),
        };
        let applied = daemon::connect().await?.runs().apply_run(request).await?;
        out::line(view::done(applied.into_inner().summary));
        Ok(())
    }
}
