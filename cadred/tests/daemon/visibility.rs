//! What viewers and members see of other people's runs, schedules and facts.

use std::collections::BTreeSet;

use cadre_client::Client;
use cadre_client::v1::update_team_request::Change;
use cadre_client::v1::{self, Role, RunStatus};
use http_body_util::{BodyExt, Full};
use prost::encoding;
use prost_types::field_descriptor_proto::{Label, Type};
use tonic::body::Body;
use tonic::codegen::Bytes;
use tonic::codegen::http::Request;
use tonic::transport::Channel;
use tonic::{Code, Status};
use tower::ServiceExt;

use crate::members::{change_team, member, repository, share};
use crate::rig::*;
use crate::roles::{Call, calls, connect};

const SECRET: &str = "quixotic";

async fn waiting(client: &Client, spec: v1::RunSpec) -> String {
    reaches(client, &start_run(client, spec).await, RunStatus::Waiting).await.id
}

async fn listed(client: &Client, limit: u32) -> Vec<String> {
    let runs = client
        .runs()
        .list_runs(v1::ListRunsRequest { limit, live_only: false, ..Default::default() })
        .await;
    runs.unwrap().into_inner().runs.into_iter().map(|run| run.id).collect()
}

/// The owner's runs, approvals, schedule, chat and facts, each of which holds [`SECRET`]. Returns
/// their ids.
async fn plant(owner: &Client, project: &str) -> Vec<String> {
    let team = v1::AddTeamRequest { team_id: "ops".to_owned(), ..Default::default() };
    owner.accounts().add_team(team).await.unwrap();
    let org = inline(&GATE.replace("Clerk", SECRET));
    let bare = v1::RunSpec { goal: SECRET.to_owned(), org, ..gate_spec() };
    let spec = v1::RunSpec { project: project.to_owned(), ..bare.clone() };
    let mut ids = Vec::new();
    for spec in [v1::RunSpec { team: "ops".to_owned(), ..bare.clone() }, bare, spec.clone()] {
        ids.push(waiting(owner, spec).await);
    }
    let asked = owner.approvals().list_approvals(v1::ListApprovalsRequest::default()).await;
    ids.extend(asked.unwrap().into_inner().approvals.into_iter().map(|approval| approval.id));
    let cron = "0 0 29 2 *".to_owned();
    let schedule = v1::AddScheduleRequest { spec: Some(spec), cron, ..Default::default() };
    let added = owner.schedules().add_schedule(schedule).await;
    ids.push(added.unwrap().into_inner().schedule.unwrap().id);
    let chat = v1::StartChatRequest { folder: project.into(), demo: true, ..Default::default() };
    ids.push(owner.chats().start_chat(chat).await.unwrap().into_inner().chat.unwrap().id);
    for (scope, private) in [("global", true), ("team:ops", false), ("project", false)] {
        let (text, scope, project) = (SECRET.to_owned(), scope.to_owned(), project.to_owned());
        let fact = v1::AddFactRequest { text, scope, project, private, ..Default::default() };
        ids.push(owner.memory().add_fact(fact).await.unwrap().into_inner().fact.unwrap().id);
    }
    ids
}

/// Makes a call with `id` in each field that takes one and with every flag set. Returns the code,
/// and the error or the start of the reply.
async fn probe(channel: &Channel, token: &str, call: &Call, id: &str) -> (Code, String) {
    let mut message = Vec::new();
    for field in call.fields.iter().filter(|field| field.label() != Label::Repeated) {
        let tag = field.number().unsigned_abs();
        match (field.r#type(), field.name()) {
            (Type::String, "path") => {
                encoding::string::encode(tag, &"notes.txt".into(), &mut message);
            }
            (Type::String, name) if name.ends_with("_id") => {
                encoding::string::encode(tag, &id.to_owned(), &mut message);
            }
            // A filter could only hide what the probe is looking for.
            (Type::Bool, "awaiting_review") => {}
            (Type::Bool, _) => encoding::bool::encode(tag, &true, &mut message),
            _ => {}
        }
    }
    let length = u32::try_from(message.len()).unwrap().to_be_bytes();
    let body = Body::new(Full::new(Bytes::from([&[0][..], &length, &message].concat())));
    let request = Request::post(&call.path).header("content-type", "application/grpc");
    let request = request.header("authorization", format!("Bearer {token}")).body(body).unwrap();
    let mut response = channel.clone().oneshot(request).await.unwrap();
    if let Some(status) = Status::from_header_map(response.headers()) {
        return (status.code(), status.message().to_owned());
    }
    let frame = response.frame().await.unwrap().unwrap();
    (Code::Ok, String::from_utf8_lossy(&frame.into_data().unwrap_or_default()).into_owned())
}

#[tokio::test]
async fn no_call_tells_a_guest_of_what_is_not_theirs_or_changes_it() {
    let ((rig, owner), folder) = (Rig::started().await, tempfile::tempdir().unwrap());
    let project = repository(&folder.path().join(SECRET));
    let (ids, channel) = (plant(&owner, &project).await, connect(&rig).await);
    let all_runs =
        async || owner.runs().list_runs(v1::ListRunsRequest::default()).await.unwrap().into_inner();
    let before = all_runs().await;
    let viewer = add_user(&owner, "vi", Role::Viewer).await.secret;
    let member = add_user(&owner, "mo", Role::Member).await.secret;

    for token in [&viewer, &member] {
        for call in calls() {
            let (for_no_such_id, _) = probe(&channel, token, &call, "no-such-id").await;
            for id in ids.iter().map(String::as_str).chain(["last", "-", "2", ""]) {
                let (code, said) = probe(&channel, token, &call, id).await;
                let mut hidden = ids.iter().map(String::as_str).chain([SECRET]);
                let told = hidden.find(|word| *word != id && said.contains(word));
                assert_eq!(told, None, "{} with {id:?}: {said}", call.method);
                assert!(code == for_no_such_id || id.is_empty(), "{} with {id:?}", call.method);
            }
        }
    }
    let status = status(&holding(&owner, &viewer)).await;
    assert_eq!((status.waiting_runs, status.schedules, status.next_due_at), (0, 0, None));
    assert_eq!(all_runs().await, before);

    // The same probes do find what may be seen.
    share(&owner, &project, true).await;
    let mut telling = BTreeSet::new();
    for call in calls() {
        for id in [ids[2].as_str(), ids.last().unwrap()] {
            if probe(&channel, &viewer, &call, id).await.1.contains(SECRET) {
                telling.insert(call.method.clone());
            }
        }
    }
    let expected = "GetRun GetRunOrg ListRuns ListEvents WatchRuns ListApprovals ListSchedules \
                    ListFacts GetFact";
    assert!(expected.split(' ').all(|method| telling.contains(method)), "{telling:?}");
}

#[tokio::test]
async fn limits_fragments_and_last_count_only_what_is_seen() {
    let ((_rig, owner), folder) = (Rig::started().await, tempfile::tempdir().unwrap());
    let (ana, bob) = (member(&owner, "ana", &["web"]).await, member(&owner, "bob", &[]).await);
    let project = repository(folder.path());
    share(&owner, &project, true).await;
    let shared = waiting(&owner, v1::RunSpec { project, ..gate_spec() }).await;
    let teams = waiting(&owner, v1::RunSpec { team: "web".to_owned(), ..gate_spec() }).await;
    let bobs = waiting(&bob, gate_spec()).await;
    waiting(&owner, gate_spec()).await;

    assert_eq!(listed(&ana, 2).await, [teams.as_str(), &shared]);
    assert_eq!(listed(&bob, 9).await, [bobs.as_str(), &shared]);
    let get = async |id: &str| ana.runs().get_run(v1::GetRunRequest { run_id: id.into() }).await;
    assert_eq!(get("last").await.unwrap().into_inner().run.unwrap().id, teams);
    assert_refused(get("-").await, Code::InvalidArgument, "matches 2 runs");
}

#[tokio::test]
async fn open_streams_follow_changes_to_teams_and_sharing() {
    let ((_rig, owner), folder) = (Rig::started().await, tempfile::tempdir().unwrap());
    let (ana, project) = (member(&owner, "ana", &["web"]).await, repository(folder.path()));
    let teams = waiting(&owner, v1::RunSpec { team: "web".to_owned(), ..gate_spec() }).await;
    let on_project = waiting(&owner, v1::RunSpec { project: project.clone(), ..gate_spec() }).await;
    let request = v1::WatchRunRequest { run_id: teams.clone(), after_seq: 0 };
    let mut events = ana.runs().watch_run(request).await.unwrap().into_inner();
    let mut board = ana.runs().watch_runs(v1::WatchRunsRequest {}).await.unwrap().into_inner();
    let mut next_list = async || loop {
        let news = board.message().await.unwrap().unwrap();
        if news.complete {
            break news.runs.into_iter().map(|it| it.run.unwrap().id).collect::<Vec<_>>();
        }
    };

    assert_eq!(next_list().await, [teams.as_str()]);
    share(&owner, &project, true).await;
    assert_eq!(next_list().await, [teams.as_str(), &on_project]);
    change_team(&owner, "web", Change::RemoveMember("ana".to_owned())).await;
    assert_eq!(next_list().await, [on_project.as_str()]);

    let message = v1::SendMessageRequest { run_id: teams, text: SECRET.to_owned() };
    owner.runs().send_message(message).await.unwrap();
    let ending = loop {
        match events.message().await {
            Ok(event) => assert!(!format!("{:?}", event.unwrap()).contains(SECRET)),
            Err(status) => break status.code(),
        }
    };
    assert_eq!(ending, Code::NotFound);
}
