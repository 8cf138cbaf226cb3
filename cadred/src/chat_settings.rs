//! How a chat, or a run's tools, are set by the caller's `CADUCEUS_*` and `OLLAMA_*` variables.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use cadre_org::Config;
use cadre_providers::NewProvider;
use cadre_store::{ChatSettings, CommandPolicy, ShellSandbox, ToolSettings};

use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::providers;
use crate::variables::Variables;

pub(crate) const STEPS: RangeInclusive<u32> = 1..=1000;
const PREFIX: &str = "CADUCEUS_";
const OLLAMA_KEY: &str = "OLLAMA_API_KEY";
const OLLAMA_URL: &str = "OLLAMA_BASE_URL";
const OLLAMA_PRESET: &str = "ollama-cloud";
const OLLAMA_MODEL: &str = "nemotron-3-ultra";

pub(crate) fn is_setting(name: &str) -> bool {
    name.starts_with(PREFIX) || name == OLLAMA_URL
}

/// `usual`, but for what the variables say.
pub(crate) fn for_chat(variables: &Variables, usual: ChatSettings) -> Result<ChatSettings> {
    let given = Given(variables);
    let sandboxes =
        [("off", ShellSandbox::Off), ("auto", ShellSandbox::Auto), ("on", ShellSandbox::On)];
    Ok(ChatSettings {
        model: given.text("MODEL").map(String::from).or(usual.model),
        fallback_model: given.text("FALLBACK_MODEL").map(String::from).or(usual.fallback_model),
        max_steps: given.number("MAX_STEPS", STEPS)?.unwrap_or(usual.max_steps),
        temperature: given.number("TEMPERATURE", 0.0..=2.0)?.unwrap_or(usual.temperature),
        attempts: given
            .number("RETRIES", 0..=100)?
            .map(|attempts: u32| attempts.max(1))
            .or(usual.attempts),
        timeout_ms: given.number("TIMEOUT_MS", 1..=86_400_000)?.or(usual.timeout_ms),
        sandbox: given.word("SANDBOX", &sandboxes)?.unwrap_or(usual.sandbox),
        network: given.switch("SANDBOX_NET")?.unwrap_or(usual.network),
        tools: for_tools(variables, usual.tools)?,
        ..usual
    })
}

pub(crate) fn for_tools(variables: &Variables, usual: ToolSettings) -> Result<ToolSettings> {
    use CommandPolicy::{Allow, Deny, Prompt};
    let given = Given(variables);
    let policies = [("allow", Allow), ("deny", Deny), ("prompt", Prompt)];
    Ok(ToolSettings {
        approval: given.word("APPROVAL", &policies)?.unwrap_or(usual.approval),
        compress: given.switch("COMPRESS")?.unwrap_or(usual.compress),
        skills: given.text("SKILLS_DIR").map_or(usual.skills, Into::into),
        knowledge: given.text("KNOWLEDGE_DIR").map_or(usual.knowledge, Into::into),
        memory: given.text("MEMORY_DIR").map_or(usual.memory, Into::into),
        artifacts: given.text("ARTIFACTS_DIR").map_or(usual.artifacts, Into::into),
        mcp_config: given.text("MCP_CONFIG").map_or(usual.mcp_config, Into::into),
    })
}

/// For someone who brings Ollama Cloud's key, sets it up with the chat's models that no provider has.
pub(crate) async fn provide_model(
    daemon: &Arc<Daemon>,
    variables: &Variables,
    settings: &ChatSettings,
) -> Result<()> {
    let config = daemon.config();
    let models = missing_models(&config, settings);
    if models.is_empty() || value(variables, OLLAMA_KEY).is_none() {
        return Ok(());
    }
    let base_url = value(variables, OLLAMA_URL).map(String::from);
    let new = NewProvider {
        preset: OLLAMA_PRESET.to_owned(),
        base_url,
        models,
        ..NewProvider::default()
    };
    if let Some(known) = config.providers.iter().find(|provider| provider.preset == OLLAMA_PRESET) {
        let mut entry = known.clone();
        entry
            .models
            .extend(new.to_config().map_err(|error| Error::Invalid(error.to_string()))?.models);
        return daemon.edit_config(move |file| Ok(file.upsert_provider(&entry)?)).await;
    }
    match providers::add(daemon, new, None, false).await {
        // Another chat was first.
        Ok(_) | Err(Error::Exists(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// By their bare names. One that names another provider is that provider's to have.
fn missing_models(config: &Config, settings: &ChatSettings) -> Vec<String> {
    let first = settings.model.as_deref().or((!has_model(config, None)).then_some(OLLAMA_MODEL));
    let wanted = first.into_iter().chain(settings.fallback_model.as_deref());
    let missing = wanted.filter(|model| !has_model(config, Some(model)));
    let bare = missing.filter_map(|model| match model.split_once('/') {
        Some((OLLAMA_PRESET, name)) => Some(name),
        Some((provider, _)) if config.provider(provider).is_some() => None,
        _ => Some(model),
    });
    let mut models: Vec<_> = bare.map(String::from).collect();
    models.dedup();
    models
}

fn has_model(config: &Config, wanted: Option<&str>) -> bool {
    config.providers.iter().any(|provider| {
        let is_wanted = |name: &String| {
            wanted.is_none_or(|it| it == name || it == format!("{}/{name}", provider.id))
        };
        provider.models.iter().any(|model| is_wanted(&model.name))
    })
}

/// Without the spaces and quotes that `.env` files leave. An empty variable is not set.
fn value<'a>(variables: &'a Variables, name: &str) -> Option<&'a str> {
    Some(variables.get(name)?.trim().trim_matches(['"', '\''])).filter(|text| !text.is_empty())
}

struct Given<'a>(&'a Variables);

impl Given<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        value(self.0, &format!("{PREFIX}{name}"))
    }

    fn read<T>(
        &self,
        name: &str,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong =
            |text| Error::Invalid(format!("{PREFIX}{name} is `{text}`; set it to {wanted}."));
        self.text(name).map(|text| parse(text).ok_or_else(|| wrong(text))).transpose()
    }

    fn number<T>(&self, name: &str, range: RangeInclusive<T>) -> Result<Option<T>>
    where
        T: FromStr + PartialOrd + std::fmt::Display,
    {
        let wanted = format!("a number from {} to {}", range.start(), range.end());
        self.read(name, &wanted, |text| {
            text.replace('_', "").parse().ok().filter(|it| range.contains(it))
        })
    }

    fn word<T: Copy>(&self, name: &str, words: &[(&str, T)]) -> Result<Option<T>> {
        let wanted = words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" or ");
        self.read(name, &wanted, |text| {
            words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, it)| *it)
        })
    }

    fn switch(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "1 or 0", |text| match &*text.to_ascii_lowercase() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pairs: &[(&str, &str)]) -> Result<ChatSettings, String> {
        let variables =
            pairs.iter().map(|(name, value)| (format!("{PREFIX}{name}"), value.to_string()));
        for_chat(&variables.collect(), ChatSettings::default()).map_err(|error| error.to_string())
    }

    #[test]
    fn values_are_read_as_people_write_them() {
        let clean = [("SANDBOX", "on"), ("SANDBOX_NET", "1"), ("TIMEOUT_MS", "30000")];
        let messy = [
            ("SANDBOX", " ON\r"),
            ("SANDBOX_NET", "'yes'"),
            ("TIMEOUT_MS", "30_000"),
            ("MODEL", ""),
        ];
        assert_eq!(read(&messy), read(&clean));
        assert_eq!(read(&clean).unwrap().timeout_ms, Some(30_000));
    }

    #[test]
    fn a_wrong_value_is_named_with_the_right_ones() {
        let error = |name, value| read(&[(name, value)]).unwrap_err();
        assert_eq!(
            error("APPROVAL", "ask"),
            "CADUCEUS_APPROVAL is `ask`; set it to allow or deny or prompt."
        );
        assert_eq!(
            error("MAX_STEPS", "0"),
            "CADUCEUS_MAX_STEPS is `0`; set it to a number from 1 to 1000."
        );
        assert!(error("TEMPERATURE", "NaN").contains("from 0 to 2"));
    }
}
