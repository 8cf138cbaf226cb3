//! What a member may do to runs, orgs, keys and folders.

use std::path::Path;
use std::process::Command;

use cadre_client::Client;
use cadre_client::v1::update_team_request::Change;
use cadre_client::v1::{self, Role, RunStatus};
use tonic::Code::{self, PermissionDenied};

use crate::rig::*;

pub(crate) async fn member(owner: &Client, id: &str, teams: &[&str]) -> Client {
    let secret = add_user(owner, id, Role::Member).await.secret;
    for team in teams {
        let new = v1::AddTeamRequest { team_id: (*team).to_owned(), ..Default::default() };
        owner.accounts().add_team(new).await.ok();
        change_team(owner, team, Change::AddMember(id.to_owned())).await;
    }
    holding(owner, &secret)
}

pub(crate) async fn change_team(owner: &Client, id: &str, change: Change) {
    let request = v1::UpdateTeamRequest { team_id: id.to_owned(), change: Some(change) };
    owner.accounts().update_team(request).await.unwrap();
}

async fn try_start(client: &Client, spec: v1::RunSpec) -> tonic::Result<v1::Run> {
    let started = client.runs().start_run(v1::StartRunRequest { spec: Some(spec) }).await?;
    Ok(started.into_inner().run.unwrap())
}

async fn cancel(client: &Client, id: &str) -> tonic::Result<()> {
    client.runs().cancel_run(v1::CancelRunRequest { run_id: id.to_owned() }).await.map(drop)
}

pub(crate) async fn say(client: &Client, id: &str) -> tonic::Result<v1::Run> {
    let request = v1::SendMessageRequest { run_id: id.to_owned(), text: "Hello".to_owned() };
    Ok(client.runs().send_message(request).await?.into_inner().run.unwrap())
}

pub(crate) fn repository(folder: &Path) -> String {
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("notes.txt"), "Private").unwrap();
    for step in ["init", "add .", "-c user.name=A -c user.email=a@example.com commit -m Start"] {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(folder);
        assert!(git.args(step.split(' ')).output().unwrap().status.success());
    }
    folder.display().to_string()
}

pub(crate) async fn share(owner: &Client, project: &str, shared: bool) {
    let request = v1::ShareProjectRequest { project: project.to_owned(), shared };
    owner.accounts().share_project(request).await.unwrap();
}

/// A run on a new repository in `folder`, which is shared.
async fn shared_spec(owner: &Client, folder: &Path) -> v1::RunSpec {
    let project = repository(folder);
    share(owner, &project, true).await;
    v1::RunSpec { project, ..gate_spec() }
}

#[tokio::test]
async fn a_run_belongs_to_its_starter_and_their_team() {
    let (_rig, owner) = Rig::started().await;
    let (ana, bob) = (member(&owner, "ana", &["web"]).await, member(&owner, "bob", &["ops"]).await);
    let both = member(&owner, "cy", &["web", "ops"]).await;
    let for_web = || v1::RunSpec { team: "web".to_owned(), ..gate_spec() };
    assert_refused(try_start(&bob, for_web()).await, PermissionDenied, "not in team");
    assert_refused(try_start(&both, gate_spec()).await, Code::InvalidArgument, "web or ops");

    let run = try_start(&ana, gate_spec()).await.unwrap();
    assert_eq!([&run.user, &run.team, &run.confined_by], ["ana", "web", "ana"]);
    assert_refused(cancel(&bob, &run.id).await, Code::NotFound, "No run matches");
    cancel(&both, &run.id).await.unwrap();

    let folder = tempfile::tempdir().unwrap();
    let shared = shared_spec(&owner, folder.path()).await;
    let run = try_start(&ana, shared.clone()).await.unwrap();
    reaches(&bob, &run.id, RunStatus::Waiting).await;
    let yes = v1::AnswerApprovalRequest {
        approval_id: "last".to_owned(),
        approve: true,
        ..Default::default()
    };
    assert_refused(bob.approvals().answer_approval(yes).await, PermissionDenied, "neither yours");
    assert_refused(say(&bob, &run.id).await, PermissionDenied, "neither yours");
    assert_refused(cancel(&bob, &run.id).await, PermissionDenied, "neither yours");
    cancel(&both, &run.id).await.unwrap();

    let no_ones = try_start(&owner, shared).await.unwrap();
    assert_eq!(no_ones.confined_by, "");
    assert_eq!(say(&bob, &no_ones.id).await.unwrap().confined_by, "bob");
}

#[tokio::test]
async fn a_teams_budget_holds_for_new_and_revived_runs() {
    let (_rig, owner) = Rig::started().await;
    let ana = member(&owner, "ana", &["web"]).await;
    let budget =
        v1::TeamBudget { runs_per_day: Some(2), concurrent: Some(1), tokens_per_day: None };
    change_team(&owner, "web", Change::Budget(budget)).await;

    let first = start_run(&ana, gate_spec()).await;
    assert_refused(try_start(&ana, gate_spec()).await, PermissionDenied, "at once (1)");
    cancel(&ana, &first).await.unwrap();
    let second = start_run(&ana, gate_spec()).await;
    let resume = v1::ResumeRunRequest { run_id: first, ..Default::default() };
    assert_refused(ana.runs().resume_run(resume.clone()).await, PermissionDenied, "at once (1)");
    cancel(&ana, &second).await.unwrap();
    assert_refused(try_start(&ana, gate_spec()).await, PermissionDenied, "for the day (2)");

    let folder = tempfile::tempdir().unwrap();
    let owners = start_run(&owner, shared_spec(&owner, folder.path()).await).await;
    cancel(&owner, &owners).await.unwrap();
    let more =
        v1::ContinueRunRequest { run_id: owners, goal: "More".to_owned(), ..Default::default() };
    assert_refused(ana.runs().continue_run(more).await, PermissionDenied, "for the day (2)");
    ana.runs().resume_run(resume).await.unwrap();
}

#[tokio::test]
async fn a_member_reaches_only_shared_repositories() {
    let ((_rig, owner), folder) = (Rig::started().await, tempfile::tempdir().unwrap());
    let ana = member(&owner, "ana", &["web"]).await;
    let [shared, private, nested] =
        ["shop", "shop-private", "shop/nested"].map(|name| repository(&folder.path().join(name)));
    std::os::unix::fs::symlink(&private, format!("{shared}/link")).unwrap();
    share(&owner, &shared, true).await;
    let on = |it: &str| v1::RunSpec { project: it.to_owned(), allow_dirty: true, ..gate_spec() };

    try_start(&ana, on(&shared)).await.unwrap();
    let ways_out = ["link", "../shop-private", "missing"].map(|way| format!("{shared}/{way}"));
    for project in ways_out.into_iter().chain([private.clone(), nested]) {
        assert_refused(try_start(&ana, on(&project)).await, PermissionDenied, "shared");
        let forecast = v1::ForecastRunRequest { spec: Some(on(&project)) };
        assert_refused(ana.runs().forecast_run(forecast).await, PermissionDenied, "shared");
        let checks = v1::GetProjectChecksRequest { project: project.clone(), environment: None };
        assert_refused(ana.runs().get_project_checks(checks).await, PermissionDenied, "shared");
        let facts =
            v1::ListFactsRequest { scope: "project".to_owned(), project, approved_only: false };
        assert_refused(ana.memory().list_facts(facts).await, PermissionDenied, "shared");
    }

    let run_id = start_run(&owner, v1::RunSpec { team: "web".to_owned(), ..on(&private) }).await;
    reaches(&ana, &run_id, RunStatus::Waiting).await;
    assert_refused(say(&ana, &run_id).await, PermissionDenied, "shared");
    let listed =
        ana.runs().list_run_files(v1::ListRunFilesRequest { run_id: run_id.clone() }).await;
    assert_eq!(listed.unwrap().into_inner().files, []);
    let diff = ana.runs().get_diff(v1::GetDiffRequest { run_id: run_id.clone() }).await;
    assert_refused(diff, PermissionDenied, "shared");
    let file = v1::ReadRunFileRequest { run_id, path: "notes.txt".to_owned(), artifact: false };
    assert_refused(ana.runs().read_run_file(file.clone()).await, PermissionDenied, "shared");
    owner.runs().read_run_file(file).await.unwrap();
}

#[tokio::test]
async fn a_member_writes_only_their_own_orgs_and_those_run_confined() {
    let (rig, owner) = Rig::started().await;
    let (ana, bob) = (member(&owner, "ana", &[]).await, member(&owner, "bob", &[]).await);
    let save = async |client: &Client, name: &str| {
        let request = v1::SaveOrgRequest {
            name: name.to_owned(),
            source: GATE.to_owned(),
            ..Default::default()
        };
        client.orgs().save_org(request).await
    };
    let delete = async |client: &Client, name: &str| {
        client
            .orgs()
            .delete_org(v1::DeleteOrgRequest { name: name.to_owned(), version: None })
            .await
    };
    let confined_by = async |org| {
        let spec = v1::RunSpec { org: Some(org), no_sandbox: true, ..gate_spec() };
        try_start(&owner, spec).await.unwrap().confined_by
    };
    rig.write("orgs/nightly.yaml", GATE);
    save(&ana, "mine").await.unwrap();
    save(&ana, "mine").await.unwrap();
    for taken in ["nightly", "project-finisher", "mine"] {
        assert_refused(save(&bob, taken).await, PermissionDenied, "another name");
        assert_refused(delete(&bob, taken).await, PermissionDenied, "not bob's");
    }
    save(&bob, "brief").await.unwrap();
    delete(&bob, "brief").await.unwrap();
    rig.write("orgs/brief.yaml", GATE);
    assert_eq!(confined_by(v1::OrgRef::named("brief")).await, "");

    let by_path = v1::OrgRef::from_argument(rig.path("orgs/mine.yaml").to_str().unwrap());
    assert_eq!(confined_by(by_path.unwrap()).await, "ana");
    assert_eq!(confined_by(v1::OrgRef::named("mine")).await, "ana");
    save(&owner, "mine").await.unwrap();
    assert_eq!(confined_by(v1::OrgRef::named("mine")).await, "");
    assert_refused(save(&ana, "mine").await, PermissionDenied, "another name");
}

#[tokio::test]
async fn a_members_keys_and_variables_are_dropped() {
    let (mut rig, owner) = Rig::started().await;
    rig.write("config.yaml", &(Server::start().await.provider_yaml() + QUIET));
    let ana = member(&owner, "ana", &[]).await;
    let environment = environment(&[("CADRE_KEY_MOCK", KEY), ("JAVA_HOME", "/home/owner/private")]);
    let id = start_run(&ana, v1::RunSpec { environment: environment.clone(), ..gate_spec() }).await;
    let listed = ana.providers().list_providers(v1::ListProvidersRequest { environment }).await;
    let key = listed.unwrap().into_inner().providers.remove(0).key.unwrap();
    assert_eq!(key.source(), v1::KeySource::Missing);

    owner.stop_daemon().await.unwrap();
    rig.exit().await;
    let stored = rig.store().read_blocking(|reader| reader.request(&id)).unwrap();
    assert_eq!(stored.env.keys().collect::<Vec<_>>(), ["HOME", "PATH"]);
}
