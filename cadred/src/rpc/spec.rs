//! From what a request carries to the daemon's types.

use std::path::PathBuf;

use cadre_client::v1::{self, org_ref::Source};
use cadre_providers::KeySource;
use cadre_store::{Exec, RunRequest};

use super::access::Caller;
use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::files::blocking;
use crate::orgs::{self, OrgSource};
use crate::variables::Variables;

/// Takes the caller's keys into memory, and returns the variables that a run may store.
pub(super) fn receive(daemon: &Daemon, environment: Option<v1::Environment>) -> Variables {
    daemon.receive(environment.unwrap_or_default().variables)
}

/// The keys in use that a reboot would lose.
pub(super) fn volatile_keys(daemon: &Daemon) -> Vec<v1::VolatileKey> {
    let (catalog, keys) = (daemon.gateway.catalog(), daemon.gateway.keys());
    let volatile = catalog.providers.iter().filter_map(|provider| {
        match keys.cached(provider.key.as_ref()?)?.source {
            KeySource::Environment(variable) | KeySource::HandedOver(variable) => {
                Some(v1::VolatileKey { provider: provider.id.clone(), variable })
            }
            _ => None,
        }
    });
    volatile.collect()
}

pub(super) async fn org_source(daemon: &Daemon, org: Option<v1::OrgRef>) -> Result<OrgSource> {
    match org.and_then(|org| org.source) {
        Some(Source::File(v1::OrgFile { path, content })) => {
            let path = non_empty(path).unwrap_or_else(|| "org.yaml".to_owned());
            Ok(OrgSource { name: None, path: Some(path), bytes: content })
        }
        Some(Source::Name(name)) => {
            let home = daemon.home.clone();
            blocking(move || orgs::find(&home, &name)).await
        }
        None => Err(Error::Invalid("Say which org; `cadrectl org list` shows them.".to_owned())),
    }
}

/// What an agent may not ask for, since it may neither approve nor allow execution.
pub(super) fn check_grants(caller: Caller, spec: &v1::RunSpec) -> Result<()> {
    let grants = [
        (spec.exec != i32::from(v1::ExecPolicy::Unspecified), "allow execution"),
        (spec.no_sandbox, "turn the sandbox off"),
        (spec.auto_approve, "approve gates"),
        (spec.allow_test_changes, "allow changes to tests"),
    ];
    match grants.into_iter().find(|(asked, _)| *asked && caller < Caller::Owner) {
        Some((_, grant)) => Err(Error::Denied(format!(
            "Only the owner may {grant}. Start the run without that; it asks them when it needs to."
        ))),
        None => Ok(()),
    }
}

pub(super) async fn run_request(daemon: &Daemon, spec: v1::RunSpec) -> Result<RunRequest> {
    let exec = match spec.exec() {
        v1::ExecPolicy::Unspecified => Exec::Ask,
        v1::ExecPolicy::ContainerOnly => Exec::ContainerOnly,
        v1::ExecPolicy::Allowed => Exec::Allowed,
    };
    // "No provider is set up" would send the owner the wrong way.
    if let Some(error) =
        daemon.config_error().filter(|_| !spec.demo && daemon.config().providers.is_empty())
    {
        return Err(Error::WrongState(format!(
            "config.yaml does not load, so there is no provider.\n{error}"
        )));
    }
    let org = org_source(daemon, spec.org).await?;
    Ok(RunRequest {
        org_origin: org.origin().to_owned(),
        org_source: org.text()?,
        goal: spec.goal,
        project: non_empty(spec.project).map(folder).transpose()?,
        base: non_empty(spec.base),
        allow_dirty: spec.allow_dirty,
        exec,
        no_sandbox: spec.no_sandbox,
        allow_test_changes: spec.allow_test_changes,
        auto_approve: spec.auto_approve,
        approve_plan: spec.approve_plan,
        demo: spec.demo,
        private: spec.private,
        env: receive(daemon, spec.environment),
    })
}

/// The daemon's working folder is not the caller's.
pub(super) fn folder(path: String) -> Result<PathBuf> {
    match PathBuf::from(path) {
        path if path.is_absolute() => Ok(path),
        path => Err(Error::Invalid(format!(
            "The project must be an absolute path, not `{}`.",
            path.display()
        ))),
    }
}

pub(super) fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}
