use cadre_client::Home;
use cadre_mcp::Host;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};

use crate::cli::examples;
use crate::error::{Error, Result};
use crate::term::{dim, out, prompt};

/// Let an assistant start and follow runs, over MCP
#[derive(Args)]
#[command(after_help = examples(&["mcp config claude-code", "mcp config vscode > .vscode/mcp.json"]))]
pub(crate) struct Mcp {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Print the JSON that adds Cadre to an assistant
    Config {
        /// The assistant
        #[arg(value_parser = hosts())]
        host: &'static Host,
    },
}

fn hosts() -> impl TypedValueParser<Value = &'static Host> {
    PossibleValuesParser::new(Host::ALL.iter().map(|host| host.name))
        .try_map(|name| Host::ALL.iter().find(|host| host.name == name).ok_or("no such assistant"))
}

impl Mcp {
    pub(crate) async fn run(self) -> Result {
        let home = Home::from_env()?;
        match self.action {
            Some(Action::Config { host }) => print_config(host, &home),
            None => serve(home).await,
        }
    }
}

async fn serve(home: Home) -> Result {
    if prompt::is_possible() {
        out::notes([dim(
            "Speaking MCP on standard input. To set up an assistant: cadrectl mcp config HOST",
        )]);
    }
    cadre_mcp::serve(home)
        .await
        .map_err(|error| Error::new(format!("the MCP session failed: {error}")))
}

/// An editor started from the desktop has neither the shell's PATH nor its CADRE_HOME.
fn print_config(host: &Host, home: &Home) -> Result {
    let program = std::env::current_exe().unwrap_or_else(|_| "cadrectl".into());
    let is_default = Home::at("~/.cadre").is_ok_and(|default| default == *home);
    out::notes([dim(format!("Add this to {}:", host.file))]);
    out::json(&host.snippet(&program, (!is_default).then(|| home.path())))
}
