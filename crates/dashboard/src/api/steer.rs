//! Acting on a run.

use axum::Json;
use cadre_client::v1;
use serde::Deserialize;
use serde_json::json;

use crate::extract::{Body, Daemon, Path};
use crate::failure::Result;
use crate::shape;

pub(crate) async fn cancel(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result {
    let reply = daemon.runs().cancel_run(v1::CancelRunRequest { run_id }).await?.into_inner();
    Ok(Json(json!({ "cancelled": !reply.already_ended })))
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Extra {
    add_calls: u64,
    add_tokens: u64,
    allow_test_changes: bool,
}

pub(crate) async fn resume(
    Daemon(daemon): Daemon,
    Path(run_id): Path<String>,
    Body(Extra { add_calls, add_tokens, allow_test_changes }): Body<Extra>,
) -> Result {
    let environment = Some(daemon.environment().await?);
    let request =
        v1::ResumeRunRequest { run_id, add_calls, add_tokens, environment, allow_test_changes };
    let run = daemon.runs().resume_run(request).await?.into_inner().run.unwrap_or_default();
    Ok(Json(json!({ "id": run.id, "resumed": true })))
}

#[derive(Deserialize)]
pub(crate) struct FollowUp {
    goal: String,
    #[serde(default)]
    allow_test_changes: bool,
}

pub(crate) async fn follow_up(
    Daemon(daemon): Daemon,
    Path(run_id): Path<String>,
    Body(FollowUp { goal, allow_test_changes }): Body<FollowUp>,
) -> Result {
    let environment = Some(daemon.environment().await?);
    let request = v1::ContinueRunRequest { run_id, goal, environment, allow_test_changes };
    let run = daemon.runs().continue_run(request).await?.into_inner().run.unwrap_or_default();
    Ok(Json(json!({ "id": run.id })))
}

pub(crate) async fn accept(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result {
    let reply = daemon.runs().accept_run(v1::AcceptRunRequest { run_id }).await?.into_inner();
    Ok(Json(shape::run(&reply.run.unwrap_or_default())))
}

pub(crate) async fn pause(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result {
    let reply = daemon.runs().pause_run(v1::PauseRunRequest { run_id }).await?.into_inner();
    Ok(Json(json!({ "id": reply.run.unwrap_or_default().id })))
}

#[derive(Deserialize)]
pub(crate) struct Message {
    pub(super) text: String,
}

pub(crate) async fn say(
    Daemon(daemon): Daemon,
    Path(run_id): Path<String>,
    Body(Message { text }): Body<Message>,
) -> Result {
    let reply = daemon.runs().send_message(v1::SendMessageRequest { run_id, text }).await?;
    Ok(Json(json!({ "id": reply.into_inner().run.unwrap_or_default().id })))
}
