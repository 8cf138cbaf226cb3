mod add;
mod key;
mod models;

use std::process::{ExitCode, Termination};

use clap::{Args, Subcommand};
use clap_complete::ArgValueCompleter;

use crate::api::{self, KeySource};
use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::{Line, Table, bad, bold, caution, dim, good, out, plain, row};
use crate::{complete, daemon, json, view};

pub(super) const NONE_YET: &str = "No providers yet. Add a free one: cadrectl provider add groq";

/// Add and manage model providers and their keys
#[derive(Subcommand)]
#[command(after_help = examples(&["provider add groq", "provider add-from-env", "provider list"]))]
pub(crate) enum Provider {
    Add(add::Add),
    AddFromEnv(add::AddFromEnv),
    /// List your providers, and where each key is
    List(Format),
    Key(key::Key),
    /// Prove a provider's key, with the cheapest call that can
    Test {
        #[command(flatten)]
        provider: ProviderId,
        #[command(flatten)]
        format: Format,
    },
    Models(models::Models),
    Refresh(models::Refresh),
    SetModel(models::SetModel),
    /// Remove a provider, and its key from the keychain
    Remove {
        #[command(flatten)]
        provider: ProviderId,
        /// Leave the key in the keychain
        #[arg(long)]
        keep_key: bool,
    },
}

#[derive(Args)]
pub(crate) struct ProviderId {
    /// The provider, from `cadrectl provider list`
    #[arg(add = ArgValueCompleter::new(complete::providers))]
    id: String,
}

impl Provider {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        match self {
            Self::Add(add) => add.run().await.map(Termination::report),
            Self::AddFromEnv(add) => add.run().await,
            Self::List(format) => list(format).await.map(Termination::report),
            Self::Key(key) => key.run().await.map(Termination::report),
            Self::Test { provider, format } => test(provider.id, format).await,
            Self::Models(models) => models.run().await.map(Termination::report),
            Self::Refresh(refresh) => refresh.run().await,
            Self::SetModel(set) => set.run().await.map(Termination::report),
            Self::Remove { provider, keep_key } => {
                remove(provider.id, keep_key).await.map(Termination::report)
            }
        }
    }
}

async fn list(format: Format) -> Result {
    let api::ListProvidersResponse { providers, config_error } =
        daemon::hand_over_keys(&daemon::connect().await?).await?;
    if !config_error.is_empty() {
        out::warn(format!(
            "config.yaml does not load, so these are from the last good one: {config_error}"
        ));
    }
    format.print(
        || json::all::<_, json::Provider>(&providers),
        || if providers.is_empty() { vec![plain(NONE_YET)] } else { table(&providers) },
    )
}

fn table(providers: &[api::Provider]) -> Vec<Line> {
    let mut table = Table::new(["provider", ">models", "trains", "key"]);
    for provider in providers {
        table.push([
            row![bold(&provider.id), dim(if provider.enabled { "" } else { " (disabled)" })],
            plain(provider.models.iter().filter(|model| model.enabled).count().to_string()),
            plain(provider.training().answer()),
            key_status(provider),
        ]);
    }
    table.lines()
}

fn key_status(provider: &api::Provider) -> Line {
    let key = provider.key.clone().unwrap_or_default();
    match key.source() {
        KeySource::NotNeeded => dim("none needed"),
        KeySource::Missing => row![bad("missing: "), key.detail],
        _ if key.survives_reboot => good(key.detail),
        _ => row![key.detail, caution(" (until a reboot)")],
    }
}

async fn test(provider_id: String, format: Format) -> Result<ExitCode> {
    let client = daemon::connect().await?;
    let request = api::TestProviderRequest {
        provider_id,
        environment: Some(client.environment().await?),
        ..Default::default()
    };
    let test =
        client.providers().test_provider(request).await?.into_inner().test.unwrap_or_default();
    format.print(
        || json::ProviderTest::from(&test),
        || vec![row![view::mark(test.passed), &test.detail]],
    )?;
    Ok(super::exit_code(test.passed))
}

async fn remove(id: String, keep_key: bool) -> Result {
    let request = api::RemoveProviderRequest { provider_id: id.clone(), keep_key };
    let removed = daemon::connect().await?.providers().remove_provider(request).await?.into_inner();
    out::line(view::done(format!(
        "Removed {id}{}.",
        if removed.key_removed { " and its key" } else { "" }
    )));
    removed.notes.iter().for_each(out::warn);
    Ok(())
}
