//! The Cadre command line. It only talks to the daemon, and starts it when it is needed.

mod args;
mod chat_args;
mod cli;
mod commands;
mod complete;
mod daemon;
mod error;
mod follow;
mod git;
mod json;
mod permission;
mod service;
mod term;
mod view;
mod wire;

use std::process::ExitCode;

use cadre_client::v1 as api;

use crate::error::{Error, Result};

fn main() -> ExitCode {
    complete::answer_the_shell();
    block_on(cli::parse().run()).unwrap_or_else(|error| {
        term::out::notes(error.lines());
        error.exit_code()
    })
}

/// One thread is plenty, and it starts in microseconds.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Error::new(format!("cannot start: {error}")))?.block_on(work)
}
