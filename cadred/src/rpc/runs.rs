use cadre_client::v1;
use cadre_store::{Deed, Run};
use futures_util::stream::BoxStream;
use serde_json::json;
use tonic::{Request, Response};

use super::caller::{self, Caller, audit};
use super::prune::prune_runs;
use super::run_files::{get_run_org, list_run_files, read_run_file};
use super::spec::{self, receive, volatile_keys};
use super::watch;
use super::wire::Wire;
use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::ids;

const DEFAULT_RUNS: u32 = 20;
const MOST_EVENTS: u32 = 1000;

service!(v1::run_service_server::RunService {
    start_run: StartRunRequest => StartRunResponse,
    get_run: GetRunRequest => GetRunResponse,
    list_runs: ListRunsRequest => ListRunsResponse,
    list_events: ListEventsRequest => ListEventsResponse,
    cancel_run: CancelRunRequest => CancelRunResponse,
    resume_run: ResumeRunRequest => ResumeRunResponse,
    resume_due_runs: ResumeDueRunsRequest => ResumeDueRunsResponse,
    pause_run: PauseRunRequest => PauseRunResponse,
    send_message: SendMessageRequest => SendMessageResponse,
    continue_run: ContinueRunRequest => ContinueRunResponse,
    get_diff: GetDiffRequest => GetDiffResponse,
    list_run_files: ListRunFilesRequest => ListRunFilesResponse,
    read_run_file: ReadRunFileRequest => ReadRunFileResponse,
    get_run_org: GetRunOrgRequest => GetRunOrgResponse,
    apply_run: ApplyRunRequest => ApplyRunResponse,
    discard_run: DiscardRunRequest => DiscardRunResponse,
    clean_up_runs: CleanUpRunsRequest => CleanUpRunsResponse,
    prune_runs: PruneRunsRequest => PruneRunsResponse,
    forecast_run: ForecastRunRequest => ForecastRunResponse,
    get_project_checks: GetProjectChecksRequest => GetProjectChecksResponse,
} {
    type WatchRunsStream = BoxStream<'static, tonic::Result<v1::WatchRunsResponse>>;

    async fn watch_runs(
        &self,
        _: Request<v1::WatchRunsRequest>,
    ) -> tonic::Result<Response<Self::WatchRunsStream>> {
        Ok(Response::new(super::watch_runs::activity(&self.0)))
    }

    type WatchRunStream = BoxStream<'static, tonic::Result<v1::WatchRunResponse>>;

    async fn watch_run(
        &self,
        request: Request<v1::WatchRunRequest>,
    ) -> tonic::Result<Response<Self::WatchRunStream>> {
        self.reply(watch::events(&self.0, request.into_inner()).await)
    }
});

async fn start_run(daemon: &Daemon, request: v1::StartRunRequest) -> Result<v1::StartRunResponse> {
    let spec = request.spec.unwrap_or_default();
    spec::check_grants(&spec)?;
    let run = daemon.engine.admit(spec::run_request(daemon, spec).await?).await?;
    tracing::info!(run = run.id, org = run.org, "admitted");
    let detail = json!({ "org": run.org, "team": run.team });
    audit(daemon, Deed::new("run.started", &run.id).with(detail)).await?;
    let volatile_keys = if run.demo { Vec::new() } else { volatile_keys(daemon) };
    Ok(v1::StartRunResponse { run: Some(run.wire()), volatile_keys })
}

async fn get_run(daemon: &Daemon, request: v1::GetRunRequest) -> Result<v1::GetRunResponse> {
    let id = ids::run(&daemon.store, &request.run_id).await?;
    let read = daemon.store.read(move |reader| {
        Ok((reader.run(&id)?, reader.report(&id)?, reader.last_event_number(&id)?))
    });
    let (run, report, last_seq) = read.await?;
    Ok(v1::GetRunResponse {
        // A run that was resumed still has the report of its earlier ending.
        report: report.filter(|_| run.status.has_ended()).map(|report| (&run, report).wire()),
        workspace: daemon.engine.workspace_dir(&run.id).wire(),
        artifacts: daemon.engine.artifacts_dir(&run.id).wire(),
        run: Some(run.wire()),
        last_seq,
    })
}

async fn list_runs(daemon: &Daemon, request: v1::ListRunsRequest) -> Result<v1::ListRunsResponse> {
    let limit = if request.limit == 0 { DEFAULT_RUNS } else { request.limit } as usize;
    let runs = daemon.store.read(move |reader| {
        if !request.live_only {
            return reader.runs(limit);
        }
        let mut live = reader.open_jobs()?;
        live.sort_by_key(|run| std::cmp::Reverse(run.created_at));
        live.truncate(limit);
        Ok(live)
    });
    Ok(v1::ListRunsResponse { runs: runs.await?.wire() })
}

async fn list_events(
    daemon: &Daemon,
    request: v1::ListEventsRequest,
) -> Result<v1::ListEventsResponse> {
    let id = ids::run(&daemon.store, &request.run_id).await?;
    let limit =
        if request.limit == 0 { MOST_EVENTS } else { request.limit.min(MOST_EVENTS) } as usize;
    let events = daemon.store.read(move |reader| reader.events(&id, request.after_seq, limit));
    Ok(v1::ListEventsResponse { events: events.await?.wire() })
}

async fn cancel_run(
    daemon: &Daemon,
    request: v1::CancelRunRequest,
) -> Result<v1::CancelRunResponse> {
    let Run { id, status, .. } = caller::own_run(daemon, &request.run_id).await?;
    let already_ended = status.has_ended();
    if !already_ended {
        daemon.supervisor.cancel(id.clone()).await?;
        audit(daemon, Deed::new("run.cancelled", &id)).await?;
    }
    let run = read_run(daemon, &id).await?;
    if !run.status.has_ended() {
        return Err(Error::Internal(format!(
            "Run {id} has stopped working, but is still {}; `cadrectl daemon logs` says why.",
            run.status.name()
        )));
    }
    Ok(v1::CancelRunResponse { run: Some(run.wire()), already_ended })
}

async fn resume_run(
    daemon: &Daemon,
    request: v1::ResumeRunRequest,
) -> Result<v1::ResumeRunResponse> {
    let (Run { id, .. }, after_seq) =
        prepare_to_revive(daemon, &request.run_id, request.environment).await?;
    let run = daemon.engine.resume(&id, request.add_calls, request.add_tokens).await?;
    audit(daemon, Deed::new("run.resumed", &id)).await?;
    let volatile_keys = if run.demo { Vec::new() } else { volatile_keys(daemon) };
    Ok(v1::ResumeRunResponse { run: Some(run.wire()), volatile_keys, after_seq })
}

async fn continue_run(
    daemon: &Daemon,
    request: v1::ContinueRunRequest,
) -> Result<v1::ContinueRunResponse> {
    let (run, after_seq) = prepare_to_revive(daemon, &request.run_id, request.environment).await?;
    // Or a member could spend without limit by continuing the owner's runs.
    let teams = Caller::current().guest().map(|guest| daemon.accounts.current().teams_of(guest));
    let payer = teams.into_iter().flatten().next();
    let run = daemon.engine.follow_up(&run.id, request.goal, payer).await?;
    audit(daemon, Deed::new("run.continued", &run.id)).await?;
    let volatile_keys = if run.demo { Vec::new() } else { volatile_keys(daemon) };
    Ok(v1::ContinueRunResponse { run: Some(run.wire()), volatile_keys, after_seq })
}

/// Returns the run and the number of its last event.
async fn prepare_to_revive(
    daemon: &Daemon,
    fragment: &str,
    environment: Option<v1::Environment>,
) -> Result<(Run, u64)> {
    let run = caller::steered_run(daemon, fragment).await?;
    receive(daemon, environment);
    Ok(daemon
        .store
        .read(move |reader| reader.last_event_number(&run.id).map(|seq| (run, seq)))
        .await?)
}

async fn resume_due_runs(
    daemon: &Daemon,
    request: v1::ResumeDueRunsRequest,
) -> Result<v1::ResumeDueRunsResponse> {
    receive(daemon, request.environment);
    let woken = daemon.supervisor.wake_due().await?;
    let runs = daemon
        .store
        .read(move |reader| woken.iter().map(|id| reader.run(id)).collect::<Result<Vec<_>, _>>());
    Ok(v1::ResumeDueRunsResponse { runs: runs.await?.wire() })
}

async fn pause_run(daemon: &Daemon, request: v1::PauseRunRequest) -> Result<v1::PauseRunResponse> {
    let run = daemon.engine.pause(&caller::own_run(daemon, &request.run_id).await?.id).await?;
    audit(daemon, Deed::new("run.paused", &run.id)).await?;
    Ok(v1::PauseRunResponse { run: Some(run.wire()) })
}

async fn send_message(
    daemon: &Daemon,
    request: v1::SendMessageRequest,
) -> Result<v1::SendMessageResponse> {
    let id = caller::steered_run(daemon, &request.run_id).await?.id;
    let run = daemon.engine.say(&id, request.text).await?;
    audit(daemon, Deed::new("run.steered", &id)).await?;
    Ok(v1::SendMessageResponse { run: Some(run.wire()) })
}

async fn get_diff(daemon: &Daemon, request: v1::GetDiffRequest) -> Result<v1::GetDiffResponse> {
    let id = ids::run(&daemon.store, &request.run_id).await?;
    let run = read_run(daemon, &id).await?;
    caller::require_reach(daemon, &run)?;
    daemon.engine.learn_keys(run.demo).await;
    let diff = daemon.engine.diff(&id).await?;
    Ok(v1::GetDiffResponse { stat: diff.stat, patch: daemon.gateway.redact(&diff.patch).into() })
}

async fn apply_run(daemon: &Daemon, request: v1::ApplyRunRequest) -> Result<v1::ApplyRunResponse> {
    let id = ids::run(&daemon.store, &request.run_id).await?;
    let summary = daemon.engine.apply(&id).await?;
    audit(daemon, Deed::new("run.applied", &id)).await?;
    Ok(v1::ApplyRunResponse { summary })
}

async fn discard_run(
    daemon: &Daemon,
    request: v1::DiscardRunRequest,
) -> Result<v1::DiscardRunResponse> {
    let id = ids::run(&daemon.store, &request.run_id).await?;
    let run = daemon.engine.discard(&id).await?;
    audit(daemon, Deed::new("run.discarded", &id)).await?;
    Ok(v1::DiscardRunResponse { run: Some(run.wire()) })
}

async fn clean_up_runs(
    daemon: &Daemon,
    request: v1::CleanUpRunsRequest,
) -> Result<v1::CleanUpRunsResponse> {
    let outcome = daemon.engine.cleanup(request.dry_run).await?;
    let kept = outcome.kept.into_iter().map(|(id, reason)| v1::KeptRun { id, reason }).collect();
    Ok(v1::CleanUpRunsResponse { run_ids: outcome.runs, kept })
}

async fn forecast_run(
    daemon: &Daemon,
    request: v1::ForecastRunRequest,
) -> Result<v1::ForecastRunResponse> {
    let request = spec::draft_request(daemon, request.spec.unwrap_or_default()).await?;
    Ok(daemon.engine.forecast(request).await?.wire())
}

async fn get_project_checks(
    daemon: &Daemon,
    request: v1::GetProjectChecksRequest,
) -> Result<v1::GetProjectChecksResponse> {
    let (folder, variables) =
        (caller::project(daemon, request.project).await?, receive(daemon, request.environment));
    let found = daemon.engine.project_checks(folder, variables).await?;
    daemon.gateway.learn_keys().await;
    daemon.engine.refuse_key("The project's checks file", &found.yaml)?;
    let checks = found.checks.into_iter().map(|(check, evidence)| v1::ProjectCheck {
        name: check.name,
        command: check.command,
        description: check.description,
        timeout: Some(check.timeout.wire()),
        evidence,
    });
    Ok(v1::GetProjectChecksResponse {
        root: found.root.wire(),
        declared: found.declared,
        checks: checks.collect(),
        yaml: found.yaml,
    })
}

async fn read_run(daemon: &Daemon, id: &str) -> Result<Run> {
    let id = id.to_owned();
    Ok(daemon.store.read(move |reader| reader.run(&id)).await?)
}
