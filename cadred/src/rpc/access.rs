//! Who may call what. Every request passes here, and one that the table lacks is refused.

use std::task::{Context, Poll};

use cadre_client::convention;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use tonic::body::Body;
use tonic::codegen::http::{Request, Response};
use tower::Service;

use self::Caller::{Agent, Owner};
use super::connection::Peer;
use super::status;
use crate::error::{Error, Result};

/// In rising order of trust.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Caller {
    /// Acts for a model: it may look, start runs that will ask before executing, and stop them.
    Agent,
    Owner,
}

/// Each service's methods, with the least trusted caller that may call them.
const RULES: &[(&str, &[(&str, Caller)])] = &[
    ("grpc.health.v1.Health", &[("Check", Agent), ("Watch", Agent)]),
    ("grpc.reflection.v1.ServerReflection", &[("ServerReflectionInfo", Agent)]),
    ("grpc.reflection.v1alpha.ServerReflection", &[("ServerReflectionInfo", Agent)]),
    ("cadre.v1.ApprovalService", &[("ListApprovals", Agent), ("AnswerApproval", Owner)]),
    (
        "cadre.v1.DaemonService",
        &[
            ("GetVersion", Agent),
            ("GetStatus", Agent),
            ("SelectVariables", Agent),
            ("Diagnose", Owner),
            ("Shutdown", Owner),
        ],
    ),
    (
        "cadre.v1.MemoryService",
        &[("ListFacts", Agent), ("GetFact", Agent), ("AddFact", Owner), ("RemoveFact", Owner)],
    ),
    (
        "cadre.v1.OrgService",
        &[
            ("ListOrgs", Agent),
            ("GetOrg", Agent),
            ("ValidateOrg", Agent),
            ("GetOrgSchema", Agent),
            ("CreateOrg", Owner),
            ("SaveOrg", Owner),
        ],
    ),
    (
        "cadre.v1.ProviderService",
        &[
            ("ListPresets", Agent),
            ("ListProviders", Owner),
            ("AddProvider", Owner),
            ("AddProvidersFromEnvironment", Owner),
            ("SetProviderKey", Owner),
            ("TestProvider", Owner),
            ("DiscoverModels", Owner),
            ("RefreshModels", Owner),
            ("SetModel", Owner),
            ("ReplaceModels", Owner),
            ("RemoveProvider", Owner),
        ],
    ),
    ("cadre.v1.QuotaService", &[("GetQuota", Agent), ("GetUsage", Agent)]),
    (
        "cadre.v1.RunService",
        &[
            ("StartRun", Agent),
            ("GetRun", Agent),
            ("ListRuns", Agent),
            ("ListEvents", Agent),
            ("WatchRun", Agent),
            ("WatchRuns", Agent),
            ("CancelRun", Agent),
            ("PauseRun", Agent),
            ("GetDiff", Agent),
            ("ListRunFiles", Agent),
            ("ReadRunFile", Agent),
            ("GetRunOrg", Agent),
            ("ForecastRun", Agent),
            ("GetProjectChecks", Agent),
            // These would steer or revive a run that the owner has allowed to execute.
            ("ResumeRun", Owner),
            ("ResumeDueRuns", Owner),
            ("SendMessage", Owner),
            ("ContinueRun", Owner),
            ("ApplyRun", Owner),
            ("DiscardRun", Owner),
            ("CleanUpRuns", Owner),
        ],
    ),
    (
        "cadre.v1.ScheduleService",
        &[("ListSchedules", Agent), ("AddSchedule", Owner), ("RemoveSchedule", Owner)],
    ),
];

pub(super) fn services() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|(service, _)| *service)
}

/// The tower service that enforces the table, and leaves the [`Caller`] in the request.
#[derive(Clone)]
pub(super) struct Access<S>(pub(super) S);

impl<S> Service<Request<Body>> for Access<S>
where
    S: Service<
            Request<Body>,
            Response = Response<Body>,
            Future: Send + 'static,
            Error: Send + 'static,
        >,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let refuse = |error: Error| Ok(status::of(&error, str::to_owned).into_http());
        match admit(&request) {
            Ok(caller) => request.extensions_mut().insert(caller),
            Err(error) => return ready(refuse(error)).boxed(),
        };
        // On a task of its own, a call is not left half done when its caller hangs up.
        let task = tokio::spawn(self.0.call(request));
        task.map(move |joined| joined.unwrap_or_else(|panic| refuse(panic.into()))).boxed()
    }
}

fn admit<B>(request: &Request<B>) -> Result<Caller> {
    if request.extensions().get() != Some(&Peer::SameUser) {
        return Err(Error::Denied("This cadred serves only the user who started it.".to_owned()));
    }
    let caller = match request.headers().get(convention::CALLER) {
        None => Owner,
        Some(declared) if declared == convention::AGENT => Agent,
        Some(_) => {
            let (name, value) = (convention::CALLER, convention::AGENT);
            return Err(Error::Denied(format!(
                "The only `{name}` that cadred knows is `{value}`."
            )));
        }
    };
    let path = request.uri().path();
    match least_trusted_caller(path) {
        Some(least) if caller >= least => Ok(caller),
        Some(_) => {
            Err(Error::Denied(format!("Only the owner may call {path}; ask them to use cadrectl.")))
        }
        None => Err(Error::UnknownCall(path.to_owned())),
    }
}

fn least_trusted_caller(path: &str) -> Option<Caller> {
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    let (_, methods) = RULES.iter().find(|(name, _)| *name == service)?;
    methods.iter().find(|(name, _)| *name == method).map(|(_, least)| *least)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use prost::Message;

    use super::*;

    #[test]
    fn the_table_has_exactly_the_calls_of_the_protocol() {
        let descriptors =
            prost_types::FileDescriptorSet::decode(cadre_client::v1::DESCRIPTORS).unwrap();
        let mut defined = BTreeSet::new();
        for file in &descriptors.file {
            for service in &file.service {
                let name = format!("{}.{}", file.package(), service.name());
                defined.extend(
                    service.method.iter().map(|method| format!("{name}/{}", method.name())),
                );
            }
        }
        let ours = RULES.iter().filter(|(service, _)| !service.starts_with("grpc."));
        let declared: BTreeSet<_> = ours
            .flat_map(|(service, methods)| {
                methods.iter().map(move |(method, _)| format!("{service}/{method}"))
            })
            .collect();
        assert_eq!(declared, defined);
    }

    fn admitted(peer: Option<Peer>, declared: Option<&str>, path: &str) -> Option<Caller> {
        let mut request = Request::builder().uri(path);
        if let Some(peer) = peer {
            request = request.extension(peer);
        }
        if let Some(declared) = declared {
            request = request.header(convention::CALLER, declared);
        }
        admit(&request.body(()).unwrap()).ok()
    }

    #[test]
    fn callers_get_only_what_the_table_gives_them() {
        let (us, list) = (Some(Peer::SameUser), "/cadre.v1.ApprovalService/ListApprovals");
        let answer = "/cadre.v1.ApprovalService/AnswerApproval";
        assert_eq!(admitted(us, None, answer), Some(Owner));
        assert_eq!(admitted(us, Some("agent"), list), Some(Agent));
        assert_eq!(admitted(us, Some("agent"), answer), None);
        assert_eq!(admitted(us, Some("owner"), list), None);
        assert_eq!(admitted(us, None, "/cadre.v1.ApprovalService/Undeclared"), None);
        assert_eq!(admitted(Some(Peer::Stranger), None, list), None);
        assert_eq!(admitted(None, None, list), None);
    }
}
