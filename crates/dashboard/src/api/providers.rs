use std::collections::BTreeMap;

use axum::Json;
use axum::http::StatusCode;
use cadre_client::{Client, v1};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::extract::{Body, Daemon, Flag, Path, Query};
use crate::failure::{Failure, Result};
use crate::shape::{self, merge};

pub(crate) async fn presets(Daemon(daemon): Daemon) -> Result {
    let presets =
        daemon.providers().list_presets(v1::ListPresetsRequest {}).await?.into_inner().presets;
    let checked = presets.iter().map(|preset| &preset.dated).max();
    let presets: Value = presets.iter().map(shape::preset).collect();
    Ok(Json(json!({ "checked": checked, "presets": presets })))
}

pub(crate) async fn list(Daemon(daemon): Daemon) -> Result {
    Ok(Json(configured(&daemon).await?.iter().map(shape::provider).collect()))
}

pub(crate) async fn config(Daemon(daemon): Daemon) -> Result {
    let status = daemon.daemon().get_status(v1::GetStatusRequest {}).await?.into_inner();
    Ok(Json(json!({ "error": shape::text(&status.config_error) })))
}

pub(super) async fn configured(daemon: &Client) -> Result<Vec<v1::Provider>> {
    let request = v1::ListProvidersRequest { environment: Some(daemon.environment().await?) };
    Ok(daemon.providers().list_providers(request).await?.into_inner().providers)
}

#[derive(Deserialize)]
pub(crate) struct NewProvider {
    preset: String,
    #[serde(flatten)]
    choices: Choices,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Choices {
    id: String,
    key: String,
    models: Vec<String>,
    params: BTreeMap<String, String>,
    base_url: String,
    test: bool,
    dry_run: bool,
}

pub(crate) async fn add(Daemon(daemon): Daemon, Body(new): Body<NewProvider>) -> Result {
    let Choices { id, key, models, params, base_url, test, dry_run } = new.choices;
    let request = v1::AddProviderRequest {
        preset: new.preset,
        id,
        key,
        models,
        params,
        base_url,
        skip_test: !test,
        dry_run,
        environment: Some(daemon.environment().await?),
    };
    let added = daemon.providers().add_provider(request).await?.into_inner();
    Ok(with_warning(added.provider, &added.notes))
}

#[derive(Deserialize)]
pub(crate) struct Key {
    key: String,
}

pub(crate) async fn set_key(
    Daemon(daemon): Daemon,
    Path(provider_id): Path<String>,
    Body(Key { key }): Body<Key>,
) -> Result {
    let request = v1::SetProviderKeyRequest { provider_id, key };
    let changed = daemon.providers().set_provider_key(request).await?.into_inner();
    Ok(with_warning(changed.provider, &changed.notes))
}

fn with_warning(provider: Option<v1::Provider>, notes: &[String]) -> Json<Value> {
    let warning = json!({ "warning": notes.join(" ") });
    Json(merge(shape::provider(&provider.unwrap_or_default()), warning))
}

pub(crate) async fn remove(Daemon(daemon): Daemon, Path(id): Path<String>) -> Result {
    let request = v1::RemoveProviderRequest { provider_id: id.clone(), keep_key: false };
    let removed = daemon.providers().remove_provider(request).await?.into_inner();
    let warning = removed.notes.join(" ");
    Ok(Json(json!({ "removed": id, "key_deleted": removed.key_removed, "warning": warning })))
}

#[derive(Deserialize)]
pub(crate) struct Candidate {
    #[serde(default)]
    key: String,
}

pub(crate) async fn test(
    Daemon(daemon): Daemon,
    Path(provider_id): Path<String>,
    Body(Candidate { key }): Body<Candidate>,
) -> Result {
    let environment = Some(daemon.environment().await?);
    let request = v1::TestProviderRequest { provider_id, key, environment };
    let test =
        daemon.providers().test_provider(request).await?.into_inner().test.unwrap_or_default();
    Ok(Json(json!({ "ok": test.passed, "detail": test.detail })))
}

pub(crate) async fn discover(Daemon(daemon): Daemon, Path(id): Path<String>) -> Result {
    let environment = Some(daemon.environment().await?);
    let mut lists = json!({});
    for (name, all) in [("models", true), ("suggested", false)] {
        let request = v1::DiscoverModelsRequest {
            provider_id: id.clone(),
            all,
            environment: environment.clone(),
        };
        let unanswered = Failure::recode(StatusCode::CONFLICT, StatusCode::BAD_GATEWAY);
        let found = daemon.providers().discover_models(request).await.map_err(unanswered)?;
        lists[name] = found.into_inner().models.into_iter().map(|model| model.name).collect();
    }
    Ok(Json(lists))
}

#[derive(Deserialize)]
pub(crate) struct Refresh {
    #[serde(default)]
    apply: Flag,
}

pub(crate) async fn refresh(
    Daemon(daemon): Daemon,
    Path(id): Path<String>,
    Query(Refresh { apply: Flag(apply) }): Query<Refresh>,
) -> Result {
    let providers = configured(&daemon).await?;
    let environment = Some(daemon.environment().await?);
    let request = v1::RefreshModelsRequest { provider_id: id.clone(), apply, environment };
    let mut reply = daemon.providers().refresh_models(request).await?.into_inner();
    let v1::ModelChanges { added, gone, error, .. } = reply.changes.pop().unwrap_or_default();
    let before = providers.iter().filter(|provider| provider.id == id && error.is_empty());
    let names = before.flat_map(|provider| &provider.models).map(|model| &model.name);
    let kept: Vec<_> = names.filter(|name| !gone.contains(name)).collect();
    Ok(Json(json!({
        "provider": id, "added": added, "removed": gone, "kept": kept, "error": error,
        "applied": apply && error.is_empty(),
    })))
}

#[derive(Deserialize)]
pub(crate) struct Models {
    models: Vec<shape::Model>,
}

pub(crate) async fn replace_models(
    Daemon(daemon): Daemon,
    Path(provider_id): Path<String>,
    Body(Models { models }): Body<Models>,
) -> Result {
    let models = models.into_iter().map(v1::Model::from).collect();
    let request = v1::ReplaceModelsRequest { provider_id, models };
    let replaced = daemon.providers().replace_models(request).await?.into_inner();
    Ok(Json(shape::provider(&replaced.provider.unwrap_or_default())))
}
