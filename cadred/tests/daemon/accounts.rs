//! Tokens, users and the audit log.

use cadre_client::Client;
use cadre_client::v1::update_user_request::Change;
use cadre_client::v1::{self, Role};
use tonic::Code;

use crate::rig::*;

async fn whose(client: &Client, secret: &str) -> Result<String, Code> {
    let asked = holding(client, secret).accounts().get_caller(v1::GetCallerRequest {}).await;
    asked.map(|reply| reply.into_inner().user.unwrap().id).map_err(|status| status.code())
}

async fn update(owner: &Client, id: &str, change: Change) -> tonic::Result<()> {
    let request = v1::UpdateUserRequest { user_id: id.to_owned(), change: Some(change) };
    owner.accounts().update_user(request).await.map(drop)
}

async fn revoke(owner: &Client, token_id: String) {
    owner.accounts().revoke_token(v1::RevokeTokenRequest { token_id }).await.unwrap();
}

#[tokio::test]
async fn tokens_and_the_log_outlast_the_daemon_and_no_secret_is_kept() {
    let (mut rig, owner) = Rig::started().await;
    let ana = add_user(&owner, "ana", Role::Member).await;
    let bob = add_user(&owner, "bob", Role::Member).await;
    let run = start_run(&holding(&owner, &ana.secret), gate_spec()).await;
    revoke(&owner, bob.token_id).await;
    owner.stop_daemon().await.unwrap();
    rig.exit().await;
    assert!(!rig.any_file_holds(&ana.secret));

    let owner = rig.start().await;
    assert_eq!(whose(&owner, &ana.secret).await.unwrap(), "ana");
    assert_eq!(whose(&owner, &bob.secret).await, Err(Code::Unauthenticated));
    let log = owner.accounts().list_audit_entries(v1::ListAuditEntriesRequest { limit: 3 }).await;
    let log = log.unwrap().into_inner().entries;
    let told: Vec<_> = log.iter().map(|it| (it.seq, &*it.actor, &*it.action)).collect();
    assert_eq!(
        told,
        [(6, "system", "token.revoked"), (5, "ana", "run.started"), (4, "system", "token.created")]
    );
    assert_eq!(log[1].target, run);
}

#[tokio::test]
async fn an_open_stream_ends_when_its_holder_is_revoked_disabled_or_demoted() {
    let (_rig, owner) = Rig::started().await;
    let demoted = Change::Role(Role::Viewer.into());
    for (id, change) in [("a", None), ("b", Some(Change::Disabled(true))), ("c", Some(demoted))] {
        let token = add_user(&owner, id, Role::Member).await;
        let watching =
            holding(&owner, &token.secret).runs().watch_runs(v1::WatchRunsRequest {}).await;
        let mut stream = watching.unwrap().into_inner();
        assert!(stream.message().await.unwrap().is_some());
        match change {
            Some(change) => update(&owner, id, change).await.unwrap(),
            None => revoke(&owner, token.token_id).await,
        }
        let next = tokio::time::timeout(PATIENCE, stream.message()).await.unwrap();
        assert_refused(next, Code::Unauthenticated, "no longer");
    }
}

#[tokio::test]
async fn the_token_file_is_the_owners_until_it_is_revoked() {
    const SECRET: &str = "a-long-enough-token";
    let (rig, owner) = Rig::started().await;
    rig.write("token", "");
    assert_eq!(whose(&owner, "").await, Err(Code::Unauthenticated));
    rig.write("token", &format!("{SECRET}\n"));
    assert_eq!(whose(&owner, SECRET).await.unwrap(), "owner");
    revoke(&owner, "bootstrap".to_owned()).await;
    assert_eq!(whose(&owner, SECRET).await, Err(Code::Unauthenticated));
}

#[tokio::test]
async fn the_last_admin_stays_and_ids_are_checked() {
    let (_rig, owner) = Rig::started().await;
    for change in [Change::Disabled(true), Change::Role(Role::Member.into())] {
        let refused = update(&owner, "owner", change).await;
        assert_refused(refused, Code::FailedPrecondition, "last enabled admin");
    }
    add_user(&owner, "ana", Role::Admin).await;
    update(&owner, "owner", Change::Disabled(true)).await.unwrap();
    let refused = update(&owner, "ana", Change::Disabled(true)).await;
    assert_refused(refused, Code::FailedPrecondition, "last enabled admin");

    for id in ["", "Ana", "-a", "a/b", "system", "ana", &"a".repeat(33)] {
        let request = v1::AddUserRequest { user_id: id.to_owned(), ..Default::default() };
        assert!(owner.accounts().add_user(request).await.is_err(), "{id}");
    }
}
