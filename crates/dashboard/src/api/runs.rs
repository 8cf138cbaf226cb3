//! Reading runs.

use axum::Json;
use cadre_client::{Client, v1};
use serde::Deserialize;
use serde_json::json;

use crate::extract::{Daemon, Flag, Folder, Path, Query, unreadable};
use crate::failure::Result;
use crate::shape;

const DEFAULT_LIMIT: u32 = 50;

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Filter {
    limit: Option<u32>,
    live: Flag,
    awaiting_review: Flag,
    project: Folder,
    /// Several are parted by commas.
    status: String,
    text: String,
}

fn status_named(word: &str) -> Result<i32> {
    let status = v1::RunStatus::from_str_name(&format!("RUN_STATUS_{}", word.to_uppercase()));
    status.map(i32::from).ok_or_else(|| unreadable(format!("`{word}` is not a run's status.")))
}

pub(crate) async fn list(Daemon(daemon): Daemon, Query(filter): Query<Filter>) -> Result {
    let request = v1::ListRunsRequest {
        limit: filter.limit.unwrap_or(DEFAULT_LIMIT),
        live_only: filter.live.0,
        awaiting_review: filter.awaiting_review.0,
        project: filter.project.0,
        statuses: filter.status.split_terminator(',').map(status_named).collect::<Result<_>>()?,
        text: filter.text,
    };
    let runs = daemon.runs().list_runs(request).await?.into_inner().runs;
    Ok(Json(runs.iter().map(shape::run).collect()))
}

#[derive(Deserialize)]
pub(crate) struct Detail {
    #[serde(default)]
    brief: Flag,
}

pub(crate) async fn show(
    Daemon(daemon): Daemon,
    Path(id): Path<String>,
    Query(Detail { brief: Flag(brief) }): Query<Detail>,
) -> Result {
    let (run, rest) = fetch(&daemon, id).await?;
    let request = v1::ListApprovalsRequest { run_id: run.id.clone(), include_answered: true };
    let approvals = daemon.approvals().list_approvals(request).await?.into_inner().approvals;
    let mut shown = shape::run_in_full(&run, &rest, &approvals);
    if !brief {
        let request = v1::ListRunFilesRequest { run_id: run.id };
        let files = daemon.runs().list_run_files(request).await?.into_inner();
        shown = shape::merge(shown, shape::files(&files));
    }
    Ok(Json(shown))
}

pub(crate) async fn org(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result<String> {
    Ok(daemon.runs().get_run_org(v1::GetRunOrgRequest { run_id }).await?.into_inner().source)
}

pub(crate) async fn diff(Daemon(daemon): Daemon, Path(run_id): Path<String>) -> Result {
    let diff = daemon.runs().get_diff(v1::GetDiffRequest { run_id }).await?.into_inner();
    Ok(Json(json!({ "stat": diff.stat, "patch": String::from_utf8_lossy(&diff.patch) })))
}

/// A run, and the rest of what the daemon says of it.
pub(super) async fn fetch(
    daemon: &Client,
    run_id: String,
) -> Result<(v1::Run, v1::GetRunResponse)> {
    let mut reply = daemon.runs().get_run(v1::GetRunRequest { run_id }).await?.into_inner();
    Ok((reply.run.take().unwrap_or_default(), reply))
}
