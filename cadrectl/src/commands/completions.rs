use clap::Args;
use clap_complete::env::Shells;

use crate::complete;
use crate::error::{Error, Result};
use crate::term::out;

const SETUP: &str = "\
Add the line for your shell to its start-up file:
  bash        source <(cadrectl completions bash)
  zsh         source <(cadrectl completions zsh)
  fish        cadrectl completions fish | source
  powershell  cadrectl completions powershell | Out-String | Invoke-Expression";

/// Print the script that completes commands, run ids and org names
#[derive(Args)]
#[command(after_help = SETUP)]
pub(crate) struct Completions {
    /// Your shell
    #[arg(value_parser = ["bash", "zsh", "fish", "powershell", "elvish"])]
    shell: String,
}

impl Completions {
    pub(crate) async fn run(self) -> Result {
        let shells = Shells::builtins();
        let shell = shells
            .completer(&self.shell)
            .ok_or_else(|| Error::usage(format!("unknown shell {}", self.shell)))?;
        let mut script = Vec::new();
        shell
            .write_registration(complete::VARIABLE, "cadrectl", "cadrectl", "cadrectl", &mut script)
            .map_err(|error| Error::new(format!("cannot make the script: {error}")))?;
        out::raw(script);
        Ok(())
    }
}
