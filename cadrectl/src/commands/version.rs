use cadre_client::Home;
use clap::Args;
use serde::Serialize;

use crate::args::Format;
use crate::error::Result;
use crate::term::plain;

/// Print this release, and the daemon's if it is running
#[derive(Args)]
pub(crate) struct Version {
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Versions {
    version: &'static str,
    protocol: u32,
    daemon_version: Option<String>,
}

impl Version {
    pub(crate) async fn run(self) -> Result {
        let daemon = async { super::daemon::status_if_running(&Home::from_env()?).await }.await;
        let versions = Versions {
            version: env!("CARGO_PKG_VERSION"),
            protocol: cadre_client::PROTOCOL,
            daemon_version: daemon.ok().flatten().map(|status| status.version),
        };
        let daemon = versions.daemon_version.iter().map(|version| format!("cadred {version}"));
        let lines = [format!("cadrectl {}", versions.version)].into_iter().chain(daemon);
        self.format.print(|| &versions, || lines.map(plain).collect())
    }
}
