//! A provider's models: those that it serves, and those in `config.yaml`.

use std::sync::Arc;

use cadre_org::{ModelConfig, ProviderConfig};
use cadre_providers::{
    FaultClass, ListedModel, Provider, Refresh, SecretString, guess_family, guess_tier,
};
use cadre_quota::ModelKey;

use super::{find, keys};
use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::ids;

pub(crate) async fn list(daemon: &Daemon, config: &ProviderConfig) -> Result<Vec<ListedModel>> {
    let provider = Provider::from_config(config);
    let key = keys::find(daemon, &provider).await?.map(|key| key.secret);
    list_with(daemon, &provider, key.as_ref()).await
}

pub(super) async fn list_with(
    daemon: &Daemon,
    provider: &Provider,
    key: Option<&SecretString>,
) -> Result<Vec<ListedModel>> {
    daemon.gateway.client().list_models(provider, key).await.map_err(|fault| {
        let fix = match fault.class {
            FaultClass::Untrusted => String::new(),
            _ => format!(" Check its key, and that {} is up.", provider.base_url),
        };
        let cause = fault.message.trim_end_matches('.');
        Error::WrongState(format!("{} did not list its models: {cause}.{fix}", provider.id))
    })
}

pub(crate) async fn refresh(
    daemon: &Arc<Daemon>,
    config: &ProviderConfig,
    apply: bool,
) -> Result<Refresh> {
    let listed = list(daemon, config).await?;
    daemon.gateway.reinstate(listed.iter().map(|model| ModelKey::new(&config.id, &model.id)));
    let preview = cadre_providers::refresh(config, &listed);
    if !apply || preview.config == *config {
        return Ok(preview);
    }
    let id = config.id.clone();
    let edit = daemon.edit_config(move |file| {
        // Worked out again, as the file may have changed while the provider was answering.
        let refresh = cadre_providers::refresh(&find(file.config(), &id)?, &listed);
        file.upsert_provider(&refresh.config)?;
        Ok(refresh)
    });
    edit.await
}

/// Changes a model, adding it first if it is new, and says whether it was.
pub(crate) async fn set(
    daemon: &Arc<Daemon>,
    provider: String,
    name: String,
    change: impl FnOnce(&mut ModelConfig) + Send + 'static,
) -> Result<(ModelConfig, bool)> {
    let edit = daemon.edit_config(move |file| {
        let mut entry = find(file.config(), &provider)?;
        let place = entry.models.iter().position(|model| model.name == name);
        let mut model =
            place.map(|place| entry.models.remove(place)).unwrap_or_else(|| ModelConfig {
                tier: Some(guess_tier(&name)),
                family: Some(guess_family(&name)),
                ..ModelConfig::new(name)
            });
        change(&mut model);
        entry.models.insert(place.unwrap_or(entry.models.len()), model.clone());
        file.upsert_provider(&entry)?;
        Ok((model, place.is_none()))
    });
    edit.await
}

pub(crate) async fn replace(
    daemon: &Arc<Daemon>,
    provider: String,
    mut models: Vec<ModelConfig>,
) -> Result<ProviderConfig> {
    let edit = daemon.edit_config(move |file| {
        let before = find(file.config(), &provider)?;
        // Clients are not shown a model's effort, so they cannot send it back.
        for model in &mut models {
            let known = before.models.iter().find(|known| known.name == model.name);
            model.reasoning_effort = known.and_then(|known| known.reasoning_effort.clone());
        }
        let entry = ProviderConfig { models, ..before };
        file.upsert_provider(&entry)?;
        Ok(entry)
    });
    edit.await
}

pub(crate) async fn remove(daemon: &Arc<Daemon>, provider: String, name: String) -> Result<()> {
    let edit = daemon.edit_config(move |file| {
        let mut entry = find(file.config(), &provider)?;
        if entry.models.extract_if(.., |model| model.name == name).count() == 0 {
            let hint = ids::did_you_mean(&name, entry.models.iter().map(|model| model.name.as_str()));
            return Err(Error::NotFound(format!(
                "{provider} has no model `{name}`.{hint} `cadrectl provider list --json` shows those that it has."
            )));
        }
        Ok(file.upsert_provider(&entry)?)
    });
    edit.await
}
