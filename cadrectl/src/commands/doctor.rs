use std::process::ExitCode;

use cadre_client::{Client, Home};
use clap::Args;

use crate::api::{self, Finding, Severity};
use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::{Line, Table, accent, block, caution, plain, row};
use crate::{daemon, json, view};

/// Check everything that runs rely on, and say how to fix what is wrong
#[derive(Args)]
#[command(after_help = examples(&["doctor"]))]
pub(crate) struct Doctor {
    #[command(flatten)]
    format: Format,
}

impl Doctor {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let mut findings = examine_daemon().await.unwrap_or_else(|error| {
            vec![finding(
                "daemon",
                Severity::Error,
                error.cause(),
                "cadrectl daemon restart; cadrectl daemon logs",
            )]
        });
        findings.insert(1, examine_service(&Home::from_env()?).await);
        self.format.print(|| json::all::<_, json::Finding>(&findings), || describe(&findings))?;
        Ok(super::exit_code(findings.iter().all(|finding| finding.severity() != Severity::Error)))
    }
}

fn finding(subject: &str, severity: Severity, detail: &str, fix: &str) -> Finding {
    Finding {
        subject: subject.into(),
        severity: severity.into(),
        detail: detail.into(),
        fix: fix.into(),
    }
}

pub(super) async fn diagnose(client: &Client) -> Result<Vec<Finding>> {
    let request = api::DiagnoseRequest { environment: Some(client.environment().await?) };
    Ok(client.daemon().diagnose(request).await?.into_inner().findings)
}

async fn examine_daemon() -> Result<Vec<Finding>> {
    let client = daemon::connect().await?;
    let status = super::daemon::status(&client).await?;
    let detail = format!("cadred {} serves {} (pid {})", status.version, status.home, status.pid);
    Ok([vec![finding("daemon", Severity::Ok, &detail, "")], diagnose(&client).await?].concat())
}

async fn examine_service(home: &Home) -> Finding {
    let warning =
        |detail: &str| finding("service", Severity::Warning, detail, "cadrectl service install");
    match super::service::state(home).await {
        Ok(state) if state.enabled => {
            finding("service", Severity::Ok, "the daemon starts when you log in", "")
        }
        Ok(state) if state.installed => {
            warning("it is installed, but will not start when you log in")
        }
        Ok(_) => warning("not installed: after a reboot, runs wait for your next cadrectl command"),
        Err(error) => warning(error.cause()),
    }
}

fn describe(findings: &[Finding]) -> Vec<Line> {
    let mut table = Table::headless();
    for finding in findings {
        let sign = match finding.severity() {
            Severity::Warning | Severity::Unspecified => caution("! "),
            severity => view::mark(severity == Severity::Ok),
        };
        let mut subject = row![sign, &finding.subject];
        let fix = block(&finding.fix, 0, |line| accent(format!("→ {line}")));
        for line in block(&finding.detail, 0, plain).into_iter().chain(fix) {
            table.push([std::mem::take(&mut subject), line]);
        }
    }
    table.lines()
}
