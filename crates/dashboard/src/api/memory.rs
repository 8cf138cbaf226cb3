use std::collections::BTreeSet;

use axum::Json;
use cadre_client::v1;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::extract::{Body, Daemon, Flag, Path, Query};
use crate::failure::Result;

#[derive(Deserialize)]
pub(crate) struct Filter {
    #[serde(default)]
    scope: String,
    pending: Option<Flag>,
}

pub(crate) async fn list(Daemon(daemon): Daemon, Query(filter): Query<Filter>) -> Result {
    let approved_only = matches!(filter.pending, Some(Flag(false)));
    let request = v1::ListFactsRequest { scope: filter.scope, approved_only, ..Default::default() };
    let facts = daemon.memory().list_facts(request).await?.into_inner().facts;
    let scopes: BTreeSet<_> = facts.iter().map(|fact| &fact.scope).collect();
    let entries: Value = facts.iter().map(entry).collect();
    Ok(Json(json!({ "entries": entries, "skipped": [], "scopes": scopes })))
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct NewFact {
    text: String,
    scope: String,
    tags: Vec<String>,
    pinned: bool,
    private: bool,
}

pub(crate) async fn add(Daemon(daemon): Daemon, Body(fact): Body<NewFact>) -> Result {
    let NewFact { text, scope, tags, pinned, private } = fact;
    let request = v1::AddFactRequest { text, scope, tags, pinned, private, ..Default::default() };
    let added = daemon.memory().add_fact(request).await?.into_inner();
    Ok(Json(entry(&added.fact.unwrap_or_default())))
}

pub(crate) async fn remove(Daemon(daemon): Daemon, Path(fact_id): Path<String>) -> Result {
    let removed =
        daemon.memory().remove_fact(v1::RemoveFactRequest { fact_id }).await?.into_inner();
    Ok(Json(json!({ "id": removed.fact.unwrap_or_default().id, "removed": true })))
}

fn entry(fact: &v1::Fact) -> Value {
    json!({
        "id": fact.id, "text": fact.text, "scope": fact.scope, "tags": fact.tags,
        "source": fact.source, "date": fact.date, "by": fact.approved_by,
        "pinned": fact.pinned, "private": fact.private, "approved": !fact.pending,
    })
}
