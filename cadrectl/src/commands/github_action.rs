use std::process::ExitCode;

use clap::Args;

use crate::error::Result;

/// What the GitHub Action runs; its inputs and the event come from the environment
#[derive(Args)]
pub(crate) struct GithubAction {}

impl GithubAction {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        Ok(cadre_github::action::run().await)
    }
}
