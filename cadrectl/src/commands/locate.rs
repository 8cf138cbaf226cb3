use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::args::{Format, absolute, text_or_stdin};
use crate::cli::examples;
use crate::error::Result;
use crate::{api, daemon, json, view};

/// Show the code that a run would see first for a task; calls no model
#[derive(Args)]
#[command(after_help = examples(&[
    r#"locate "Refunds are rounded the wrong way""#,
    "locate - --tokens 50000 --json",
]))]
pub(crate) struct Locate {
    /// A task, a bug report or a failure's output; `-` reads standard input
    text: String,
    /// A folder in a git repository
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, default_value = ".")]
    project: PathBuf,
    /// Show this many tokens of code [default: what a model gets where tokens are scarce]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=200_000))]
    tokens: Option<u32>,
    #[command(flatten)]
    format: Format,
}

impl Locate {
    pub(crate) async fn run(self) -> Result {
        let request = api::LocateCodeRequest {
            project: absolute(&self.project)?,
            text: text_or_stdin(&self.text)?,
            tokens: self.tokens.unwrap_or_default(),
        };
        let found = daemon::connect().await?.runs().locate_code(request).await?.into_inner();
        self.format.print(
            || json::all::<_, json::Excerpt>(&found.excerpts),
            || view::code::excerpts(&found.excerpts),
        )
    }
}
