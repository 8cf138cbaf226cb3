//! Starting a run, and asking first whether it would fit and what it would ask.

use axum::Json;
use axum::http::StatusCode;
use cadre_client::{Client, v1};
use serde::Deserialize;
use serde_json::{Value, json};

use super::orgs;
use crate::extract::{Body, Daemon, Folder, unreadable};
use crate::failure::{Failure, Result};
use crate::shape;

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Job {
    pub(super) org: String,
    yaml: String,
    goal: Option<String>,
    project: Folder,
    base: String,
    team: String,
    privacy: Privacy,
    allow_exec: Value,
    allow_dirty: bool,
    allow_test_changes: bool,
    approve_plan: bool,
    auto_approve: bool,
    no_sandbox: bool,
    demo: bool,
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Privacy {
    #[default]
    Standard,
    Private,
}

impl Job {
    pub(super) async fn spec(self, daemon: &Client) -> Result<v1::RunSpec> {
        let goal = self.goal.ok_or_else(|| unreadable("The body needs a `goal`."))?;
        let exec = match &self.allow_exec {
            Value::Null | Value::Bool(false) => v1::ExecPolicy::Unspecified,
            Value::Bool(true) => v1::ExecPolicy::Allowed,
            word if word == "container_only" => v1::ExecPolicy::ContainerOnly,
            _ => return Err(unreadable(r#"`allow_exec` is true, false or "container_only"."#)),
        };
        let org = match (self.yaml.is_empty(), self.org.is_empty()) {
            (false, _) => orgs::draft(self.yaml),
            (_, false) => v1::OrgRef::named(self.org),
            _ => return Err(Failure::new(StatusCode::BAD_REQUEST, "Give an `org` or its `yaml`.")),
        };
        let unknown = Failure::recode(StatusCode::NOT_FOUND, StatusCode::BAD_REQUEST);
        orgs::require_valid(&orgs::examine(daemon, org.clone()).await.map_err(unknown)?)?;
        Ok(v1::RunSpec {
            org: Some(org),
            goal,
            project: self.project.0,
            base: self.base,
            team: self.team,
            allow_dirty: self.allow_dirty,
            exec: exec.into(),
            no_sandbox: self.no_sandbox,
            allow_test_changes: self.allow_test_changes,
            work_unjudged: false,
            auto_approve: self.auto_approve,
            approve_plan: self.approve_plan,
            demo: self.demo,
            private: self.privacy == Privacy::Private,
            environment: Some(daemon.environment().await?),
        })
    }
}

pub(crate) async fn start(Daemon(daemon): Daemon, Body(job): Body<Job>) -> Result {
    let request = v1::StartRunRequest { spec: Some(job.spec(&daemon).await?) };
    let started = daemon.runs().start_run(request).await?.into_inner();
    let volatile = providers_of(&started.volatile_keys);
    Ok(Json(json!({ "id": started.run.unwrap_or_default().id, "volatile_keys": volatile })))
}

pub(super) fn providers_of(keys: &[v1::VolatileKey]) -> Value {
    keys.iter().map(|key| key.provider.as_str()).collect()
}

pub(crate) async fn permission(Daemon(daemon): Daemon, Body(job): Body<Job>) -> Result {
    let request = v1::GetPermissionNeededRequest { spec: Some(job.spec(&daemon).await?) };
    let needed = daemon.runs().get_permission_needed(request).await?.into_inner();
    let prompt = shape::text(&needed.prompt);
    Ok(Json(json!({ "prompt": prompt, "needs_no_sandbox": needed.needs_no_sandbox })))
}

pub(crate) async fn forecast(Daemon(daemon): Daemon, Body(job): Body<Job>) -> Result {
    let request = v1::ForecastRunRequest { spec: Some(job.spec(&daemon).await?) };
    Ok(Json(shape::forecast(daemon.runs().forecast_run(request).await?.get_ref())))
}
