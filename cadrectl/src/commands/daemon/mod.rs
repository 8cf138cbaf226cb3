mod logs;

use std::process::ExitCode;

use cadre_client::{Client, Home};
use clap::Subcommand;
use jiff::Zoned;
use serde::Serialize;

use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::format::{between, due};
use crate::term::{Line, bad, block, dim, fields, out, plain, row};
use crate::wire::time;
use crate::{api, daemon, json, view};

/// Start, stop and inspect cadred, which does the work
#[derive(Subcommand)]
#[command(after_help = examples(&["daemon status", "daemon logs --follow"]))]
pub(crate) enum Daemon {
    /// Start it, as any command that needs it does
    Start,
    /// Stop it; its runs carry on at its next start
    Stop,
    /// Stop it and start it again, as after an upgrade
    Restart,
    /// Say how it is doing; exits with 1 if it is not running
    Status(Format),
    Logs(logs::Logs),
}

#[derive(Serialize)]
struct Status {
    running: bool,
    #[serde(flatten)]
    details: Option<json::DaemonStatus>,
}

impl Daemon {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let home = Home::from_env()?;
        match self {
            Self::Start => started(daemon::connect().await?).await?,
            Self::Restart => started(daemon::restart(&home).await?).await?,
            Self::Stop => out::line(match daemon::stop(&home).await? {
                true => view::done("Stopped cadred. Any runs carry on at its next start."),
                false => plain("cadred is not running."),
            }),
            Self::Status(format) => {
                let status = status_if_running(&home).await?;
                let absent =
                    || vec![plain("cadred is not running. To start it: cadrectl daemon start")];
                format.print(
                    || Status {
                        running: status.is_some(),
                        details: status.as_ref().map(json::DaemonStatus::from),
                    },
                    || {
                        status
                            .as_ref()
                            .map_or_else(absent, |status| describe(status, &Zoned::now()))
                    },
                )?;
                return Ok(super::exit_code(status.is_some()));
            }
            Self::Logs(logs) => logs.run(&home).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) async fn status(client: &Client) -> Result<api::GetStatusResponse> {
    Ok(client.daemon().get_status(api::GetStatusRequest {}).await?.into_inner())
}

pub(super) async fn status_if_running(home: &Home) -> Result<Option<api::GetStatusResponse>> {
    match daemon::running(home).await? {
        Some(client) => status(&client).await.map(Some),
        None => Ok(None),
    }
}

async fn started(client: Client) -> Result {
    daemon::hand_over_keys(&client).await?;
    out::line(headline(&status(&client).await?));
    Ok(())
}

fn headline(status: &api::GetStatusResponse) -> Line {
    view::done(row![
        format!("cadred {} is running", status.version),
        dim(format!("  pid {}", status.pid))
    ])
}

fn describe(status: &api::GetStatusResponse, now: &Zoned) -> Vec<Line> {
    let api::GetStatusResponse { running_runs, parked_runs, waiting_runs, queued_runs, .. } =
        status;
    let details = fields([
        (
            "Up for",
            time(status.started_at)
                .map(|at| plain(between(at, now.timestamp())))
                .into_iter()
                .collect(),
        ),
        ("Home", vec![plain(&status.home)]),
        ("Socket", vec![plain(&status.socket)]),
        (
            "Runs",
            vec![plain(format!(
                "{running_runs} at work, {parked_runs} parked, {waiting_runs} waiting for you, {queued_runs} in the queue"
            ))],
        ),
        ("Providers", vec![plain(status.providers.to_string())]),
        ("Schedules", vec![plain(status.schedules.to_string())]),
        ("Next due", time(status.next_due_at).map(|at| plain(due(at, now))).into_iter().collect()),
        ("Config", block(&status.config_error, 0, bad)),
    ]);
    [vec![headline(status)], details].concat()
}
