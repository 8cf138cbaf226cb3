use std::process::ExitCode;

use cadre_client::Client;
use clap::Args;
use clap_complete::ArgValueCompleter;

use super::{key, key_status};
use crate::cli::examples;
use crate::error::{Error, Result};
use crate::term::format::plural;
use crate::term::{Line, accent, dim, fields, out, paragraphs, plain, prompt, row};
use crate::{api, complete, daemon, view};

/// Add a provider; its key is found in your environment, or asked for
#[derive(Args)]
#[command(after_help = examples(&[
    "provider add groq",
    "provider add cloudflare --param account_id=0123abcd",
    "provider add custom --id lab --base-url http://localhost:8080/v1 -m qwen3",
]))]
pub(crate) struct Add {
    /// One from `cadrectl presets`
    #[arg(add = ArgValueCompleter::new(complete::presets))]
    preset: String,
    /// Call it this, instead of the preset's name
    #[arg(long)]
    id: Option<String>,
    /// Use only this model; may be repeated
    #[arg(short, long = "model", value_name = "NAME")]
    models: Vec<String>,
    /// A value that its address needs; may be repeated
    #[arg(long = "param", value_name = "KEY=VALUE", value_parser = pair)]
    params: Vec<(String, String)>,
    /// Its address, instead of the preset's
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Read the key from standard input
    #[arg(long)]
    key_stdin: bool,
    /// Prove the key and a model first, with one short request (the default)
    #[arg(long, overrides_with = "no_test")]
    test: bool,
    /// Save it without proving the key
    #[arg(long)]
    no_test: bool,
}

fn pair(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Add {
    pub(super) async fn run(self) -> Result {
        let key = if self.key_stdin { key::read(&self.preset)? } else { String::new() };
        let client = daemon::connect().await?;
        let mut request = api::AddProviderRequest {
            preset: self.preset,
            dry_run: false,
            id: self.id.unwrap_or_default(),
            key,
            models: self.models,
            params: self.params.into_iter().collect(),
            base_url: self.base_url.unwrap_or_default(),
            skip_test: self.no_test,
            environment: Some(client.environment().await?),
        };
        let added = match client.providers().add_provider(request.clone()).await {
            Err(status) if status.code() == tonic::Code::Unauthenticated && !self.key_stdin => {
                request.key = ask_for_key(&client, &request.preset).await?;
                client.providers().add_provider(request).await?.into_inner()
            }
            added => added?.into_inner(),
        };
        out::lines(describe(&added.provider.unwrap_or_default(), added.test.as_ref()));
        added.notes.iter().for_each(|note| out::lines(paragraphs(note, 2)));
        out::lines(view::next_steps([(
            r#"run solo "Make the failing tests pass" --project ."#,
            "put it to work",
        )]));
        Ok(())
    }
}

async fn ask_for_key(client: &Client, preset_id: &str) -> Result<String> {
    let presets =
        client.providers().list_presets(api::ListPresetsRequest {}).await?.into_inner().presets;
    let preset = presets.into_iter().find(|preset| preset.id == preset_id).unwrap_or_default();
    let signup = Some(&preset.signup_url).filter(|url| !url.is_empty());
    if prompt::is_possible() {
        out::notes(signup.map(|url| row!["Get a key at ", accent(url)]));
        return key::read(preset_id);
    }
    let mut error =
        Error::new(format!("{preset_id} needs a key, and there is no terminal to ask for it on"));
    if let Some(url) = signup {
        error = error.hint(format!("get one at {url}"));
    }
    Err(error.hint(match preset.key_variable.as_str() {
        "" => "pipe it in with --key-stdin".to_owned(),
        variable => format!("pipe it in with --key-stdin, or set {variable}"),
    }))
}

fn describe(provider: &api::Provider, test: Option<&api::ProviderTest>) -> Vec<Line> {
    let models = provider.models.iter().filter(|model| model.enabled);
    let heading = view::done(format!(
        "Added {} with {}",
        provider.id,
        plural(models.clone().count() as u64, "model")
    ));
    let details = fields([
        (
            "Models",
            models
                .map(|model| row![&model.name, dim(format!("  {}", model.tier().word()))])
                .collect(),
        ),
        ("Key", vec![key_status(provider)]),
        ("Test", test.map(|test| plain(&test.detail)).into_iter().collect()),
    ]);
    [vec![heading], details].concat()
}

/// Add every free provider whose key is in your environment
#[derive(Args)]
pub(crate) struct AddFromEnv {
    /// Prove each key first
    #[arg(long, overrides_with = "no_test")]
    test: bool,
    /// Do not prove the keys (the default)
    #[arg(long)]
    no_test: bool,
}

impl AddFromEnv {
    pub(super) async fn run(self) -> Result<ExitCode> {
        let client = daemon::connect().await?;
        let environment = Some(client.environment().await?);
        let request = api::AddProvidersFromEnvironmentRequest { environment, test: self.test };
        let found = client.providers().add_providers_from_environment(request).await?.into_inner();
        if found.added.is_empty() && found.skipped.is_empty() {
            return Err(Error::new("there is no provider's key in your environment")
                .hint("`cadrectl presets` lists the variables, such as GROQ_API_KEY"));
        }
        out::lines(found.added.iter().flat_map(|provider| describe(provider, None)));
        out::lines(found.skipped.iter().map(|skipped| {
            let sign = if skipped.failed { view::mark(false) } else { dim("· ") };
            row![sign, format!("Skipped {}: {}", skipped.preset, skipped.reason)]
        }));
        Ok(crate::commands::exit_code(!found.skipped.iter().any(|skipped| skipped.failed)))
    }
}
