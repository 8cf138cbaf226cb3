use std::io::IsTerminal;

use clap::Args;

use super::ProviderId;
use crate::args::text_or_stdin;
use crate::cli::examples;
use crate::error::{Error, Result};
use crate::term::{out, prompt, row};
use crate::{api, daemon, view};

/// Put a provider's key in the OS keychain
#[derive(Args)]
#[command(after_help = examples(&["provider key groq", "provider key groq --key-stdin < groq.txt"]))]
pub(crate) struct Key {
    #[command(flatten)]
    provider: ProviderId,
    /// Read the key from standard input
    #[arg(long)]
    key_stdin: bool,
}

impl Key {
    pub(super) async fn run(self) -> Result {
        let id = self.provider.id;
        let client = daemon::connect().await?;
        if !daemon::hand_over_keys(&client)
            .await?
            .providers
            .iter()
            .any(|provider| provider.id == id)
        {
            return Err(Error::new(format!("there is no provider `{id}`"))
                .hint("see yours: cadrectl provider list"));
        }
        if !self.key_stdin && !prompt::is_possible() {
            return Err(Error::usage("there is no terminal to ask for the key on")
                .hint("pipe it in with --key-stdin"));
        }
        let request = api::SetProviderKeyRequest { key: read(&id)?, provider_id: id };
        let set = client.providers().set_provider_key(request).await?.into_inner();
        let provider = set.provider.unwrap_or_default();
        out::line(view::done(row![
            format!("Key for {}: ", provider.id),
            super::key_status(&provider)
        ]));
        set.notes.iter().for_each(out::warn);
        out::lines(view::next_steps([(format!("provider test {}", provider.id), "prove it")]));
        Ok(())
    }
}

/// From standard input, unseen if that is a terminal.
pub(super) fn read(label: &str) -> Result<String> {
    let typed = match std::io::stdin().is_terminal() {
        true => prompt::secret(&format!("Key for {label} (it is not shown):"))?,
        false => text_or_stdin("-")?,
    };
    match typed.trim() {
        "" => Err(Error::new("no key was given, so nothing was changed")),
        key => Ok(key.to_owned()),
    }
}
