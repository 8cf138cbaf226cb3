use axum::Json;
use cadre_client::{Client, v1};
use serde::Deserialize;
use serde_json::json;

use crate::extract::{Body, Daemon, Path, Query, unreadable};
use crate::failure::Result;
use crate::shape::{self, merge};

const DRAFT: &str = "draft";

#[derive(Deserialize)]
pub(crate) struct Text {
    yaml: String,
}

pub(crate) async fn list(Daemon(daemon): Daemon) -> Result {
    let orgs = daemon.orgs().list_orgs(v1::ListOrgsRequest {}).await?.into_inner().orgs;
    Ok(Json(orgs.iter().map(shape::org).collect()))
}

/// An invalid org is given too, so that it can be mended.
pub(crate) async fn show(Daemon(daemon): Daemon, Path(name): Path<String>) -> Result {
    let found = examine(&daemon, v1::OrgRef::named(name)).await?;
    let org = found.org.unwrap_or_default();
    let source = if org.built_in { format!("template:{}", org.name) } else { org.path.clone() };
    let text = json!({ "source": source, "yaml": found.source, "tree": found.tree });
    Ok(Json(merge(shape::org(&org), text)))
}

pub(crate) async fn validate(Daemon(daemon): Daemon, Body(text): Body<Text>) -> Result {
    let found = examine(&daemon, draft(text.yaml)).await?;
    let unsaved = json!({ "name": DRAFT, "source": DRAFT, "tree": found.tree });
    Ok(Json(merge(shape::org(&found.org.unwrap_or_default()), unsaved)))
}

#[derive(Deserialize)]
pub(crate) struct Edit {
    yaml: String,
    replaces: Option<String>,
    #[serde(default)]
    rename: bool,
}

pub(crate) async fn save(
    Daemon(daemon): Daemon,
    Path(name): Path<String>,
    Body(Edit { yaml, replaces, rename }): Body<Edit>,
) -> Result {
    require_valid(&examine(&daemon, draft(yaml.clone())).await?)?;
    let request = v1::SaveOrgRequest { name, source: yaml, replaces, rename };
    let saved = daemon.orgs().save_org(request).await?;
    Ok(Json(shape::org(&saved.into_inner().org.unwrap_or_default())))
}

#[derive(Deserialize)]
pub(crate) struct Seen {
    version: Option<String>,
}

pub(crate) async fn delete(
    Daemon(daemon): Daemon,
    Path(name): Path<String>,
    Query(Seen { version }): Query<Seen>,
) -> Result {
    daemon.orgs().delete_org(v1::DeleteOrgRequest { name: name.clone(), version }).await?;
    Ok(Json(json!({ "id": name })))
}

pub(super) fn draft(yaml: String) -> v1::OrgRef {
    let file = v1::OrgFile { path: DRAFT.to_owned(), content: yaml.into_bytes() };
    v1::OrgRef { source: Some(v1::org_ref::Source::File(file)) }
}

pub(super) async fn examine(
    daemon: &Client,
    org: v1::OrgRef,
) -> tonic::Result<v1::ValidateOrgResponse> {
    Ok(daemon.orgs().validate_org(v1::ValidateOrgRequest { org: Some(org) }).await?.into_inner())
}

/// The daemon would refuse an invalid org too, but in one message, where programs expect a list.
pub(super) fn require_valid(found: &v1::ValidateOrgResponse) -> Result<()> {
    match &found.org {
        Some(org) if !org.problems.is_empty() => Err(unreadable(shape::problems(&org.problems))),
        _ => Ok(()),
    }
}
