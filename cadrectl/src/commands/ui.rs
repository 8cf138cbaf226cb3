use std::net::{Ipv4Addr, SocketAddr};

use clap::Args;

use super::serve::{self, LOOPBACK, Serve};
use crate::cli::examples;
use crate::daemon;
use crate::error::Result;
use crate::term::out;

/// Open the dashboard in your browser, serving it first if need be
#[derive(Args)]
#[command(after_help = examples(&["ui", "ui --print"]))]
pub(crate) struct Ui {
    /// The port, instead of `settings.port` or 8765
    #[arg(long)]
    port: Option<u16>,
    /// Only print the link that signs you in; it holds your token
    #[arg(long)]
    print: bool,
}

impl Ui {
    pub(crate) async fn run(self) -> Result {
        let client = daemon::connect().await?;
        let (home, port) = (client.home(), serve::port(&client, self.port).await?);
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let is_serving = cadre_dashboard::is_serving(home, port);
        if self.print {
            if !is_serving {
                out::warn(format!(
                    "this home's dashboard is not at {address}; start it with `cadrectl serve --port {port}`"
                ));
            }
            out::raw(cadre_dashboard::sign_in_url(home, address)? + "\n");
            return Ok(());
        }
        if is_serving {
            return serve::open_browser(home, address);
        }
        let host = LOOPBACK.to_owned();
        Serve { host, port: Some(port), allowed_hosts: Vec::new(), open: true }.run().await
    }
}
