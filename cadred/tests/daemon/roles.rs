//! Every call against every kind of caller.

use std::collections::BTreeSet;

use cadre_client::v1::{self, Role};
use hyper_util::rt::TokioIo;
use prost::Message;
use tonic::body::Body;
use tonic::codegen::http::Request;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};
use tower::ServiceExt;

use crate::rig::*;

/// Who may make which calls, besides the owner.
const TABLE: [(&str, &str); 9] = [
    (
        "agent viewer member admin",
        "GetVersion GetStatus SelectVariables ListApprovals ListFacts GetFact ListOrgs GetOrg \
         ValidateOrg GetOrgSchema ListPresets GetQuota GetUsage GetRun ListRuns ListEvents WatchRun \
         WatchRuns GetDiff ListRunFiles ReadRunFile GetRunOrg ForecastRun GetProjectChecks \
         ListSchedules ListQueue",
    ),
    ("viewer member admin", "GetCaller ListSharedProjects ListProviders DiscoverModels"),
    ("agent admin", "LocateCode"),
    ("agent member admin", "StartRun CancelRun PauseRun AddToQueue"),
    ("member admin", "UpdateRun MarkRunReviewed GetPermissionNeeded"),
    ("admin", "MoveInQueue"),
    (
        "member admin",
        "ResumeRun SendMessage ContinueRun AcceptRun AnswerApproval AddFact RemoveFact CreateOrg \
         SaveOrg DeleteOrg",
    ),
    (
        "admin",
        "Diagnose ListUsers ListTokens ListTeams ListAuditEntries AddProvider \
         AddProvidersFromEnvironment SetProviderKey TestProvider RefreshModels SetModel \
         ReplaceModels RemoveProvider ResumeDueRuns ApplyRun DiscardRun CleanUpRuns PruneRuns \
         GetApplyTarget RunProjectChecks AddSchedule \
         RemoveSchedule StartChat GetChat ListChats AttachChat SendChatMessage InterruptChat \
         UndoChatTurn RedoChatTurn GetChatDiff ConfigureChat DescribeChat DeleteChat ListChatEvents",
    ),
    (
        "",
        "Shutdown CreateBackup AddUser UpdateUser CreateToken RevokeToken AddTeam UpdateTeam \
         ShareProject",
    ),
];

#[tokio::test]
async fn each_call_is_open_to_exactly_those_whom_the_table_names() {
    let (rig, owner) = Rig::started().await;
    let mut callers = vec![("agent".to_owned(), ("cadre-caller", "agent".to_owned()))];
    for role in [Role::Viewer, Role::Member, Role::Admin] {
        let secret = add_user(&owner, &role.word(), role).await.secret;
        callers.push((role.word(), ("authorization", format!("Bearer {secret}"))));
    }
    let (channel, mut seen) = (connect(&rig).await, BTreeSet::new());

    for Call { path, method, .. } in calls() {
        let row = TABLE.iter().find(|(_, methods)| methods.split(' ').any(|it| it == method));
        let (allowed, _) = row.unwrap_or_else(|| panic!("add {method} to the table"));
        assert_eq!(knock(&channel, &path, ("from", "owner")).await, ADMITTED, "{path}");
        for (who, (name, value)) in &callers {
            let expected = if allowed.contains(who) { ADMITTED } else { Code::PermissionDenied };
            assert_eq!(knock(&channel, &path, (name, value)).await, expected, "{who} on {path}");
        }
        for wrong in ["Bearer 0123456789abcdef", "Bearer", "Basic abc", ""] {
            let code = knock(&channel, &path, ("authorization", wrong)).await;
            assert_eq!(code, Code::Unauthenticated, "{wrong:?} on {path}");
        }
        seen.insert(method);
    }
    let listed = TABLE.iter().flat_map(|(_, methods)| methods.split(' ')).map(String::from);
    assert_eq!(seen, listed.collect());
}

/// What tonic answers when a call that was let in has no message. Its handler never runs.
const ADMITTED: Code = Code::Internal;

async fn knock(channel: &Channel, path: &str, (name, value): (&str, &str)) -> Code {
    let request = Request::post(path).header("content-type", "application/grpc");
    let request = request.header(name, value).body(Body::empty()).unwrap();
    let response = channel.clone().oneshot(request).await.unwrap();
    Status::from_header_map(response.headers()).unwrap().code()
}

pub(crate) struct Call {
    pub(crate) path: String,
    pub(crate) method: String,
    /// Those of its request.
    pub(crate) fields: Vec<prost_types::FieldDescriptorProto>,
}

/// Each call in the protocol.
pub(crate) fn calls() -> Vec<Call> {
    let files = prost_types::FileDescriptorSet::decode(v1::DESCRIPTORS).unwrap().file;
    let fields_of = |name: &str| {
        let mut messages = files.iter().flat_map(|file| &file.message_type);
        messages.find(|it| name == format!(".cadre.v1.{}", it.name())).unwrap().field.clone()
    };
    let services = files.iter().flat_map(|file| &file.service);
    let calls = services.flat_map(|service| {
        service.method.iter().map(|method| Call {
            path: format!("/cadre.v1.{}/{}", service.name(), method.name()),
            method: method.name().to_owned(),
            fields: fields_of(method.input_type()),
        })
    });
    calls.collect()
}

pub(crate) async fn connect(rig: &Rig) -> Channel {
    let socket = rig.home.socket();
    let connector = tower::service_fn(move |_| {
        let socket = socket.clone();
        async { tokio::net::UnixStream::connect(socket).await.map(TokioIo::new) }
    });
    Endpoint::from_static("http://localhost").connect_with_connector(connector).await.unwrap()
}
