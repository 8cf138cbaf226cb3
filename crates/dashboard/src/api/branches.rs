//! What becomes of a run's work.

use axum::Json;
use cadre_client::v1;
use serde::Deserialize;
use serde_json::json;

use crate::extract::{Body, Daemon, Folder, Path};
use crate::failure::Result;
use crate::shape;

pub(crate) async fn update(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result {
    let request = v1::UpdateRunRequest { run_id, environment: Some(daemon.environment().await?) };
    let v1::UpdateRunResponse { run, merging, up_to_date, .. } =
        daemon.runs().update_run(request).await?.into_inner();
    let id = run.unwrap_or_default().id;
    Ok(Json(json!({ "id": id, "merging": merging, "up_to_date": up_to_date })))
}

pub(crate) async fn target(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result {
    let target = daemon.runs().get_apply_target(v1::GetApplyTargetRequest { run_id }).await?;
    Ok(Json(json!({ "branch": target.into_inner().branch })))
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Application {
    squash: bool,
    message: String,
    into: Folder,
}

pub(crate) async fn apply(
    Daemon(daemon): Daemon,
    Path(run_id): Path<String>,
    Body(Application { squash, message, into: Folder(into) }): Body<Application>,
) -> Result {
    let request = v1::ApplyRunRequest { run_id, squash, message, into };
    let applied = daemon.runs().apply_run(request).await?.into_inner();
    let applied_to = applied.run.unwrap_or_default().applied_to;
    Ok(Json(json!({ "summary": applied.summary, "applied_to": applied_to })))
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Discarding {
    dry_run: bool,
    confirmed: Vec<String>,
}

pub(crate) async fn discard(
    Daemon(daemon): Daemon,
    Path(run_id): Path<String>,
    Body(Discarding { dry_run, confirmed }): Body<Discarding>,
) -> Result {
    let request = v1::DiscardRunRequest { run_id, dry_run, confirmed };
    let reply = daemon.runs().discard_run(request).await?.into_inner();
    let run = reply.run.unwrap_or_default();
    Ok(Json(json!({ "id": run.id, "discarded": run.discarded, "at_stake": reply.at_stake })))
}

pub(crate) async fn mark_reviewed(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result {
    let reply = daemon.runs().mark_run_reviewed(v1::MarkRunReviewedRequest { run_id }).await?;
    Ok(Json(shape::run(&reply.into_inner().run.unwrap_or_default())))
}
