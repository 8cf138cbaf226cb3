use cadre_client::{Identity, v1};
use tonic::Code;

use crate::rig::*;

#[tokio::test]
async fn an_agent_may_start_a_run_but_grant_it_nothing() {
    let (_rig, owner) = Rig::started().await;
    let agent = owner.clone().with_identity(Identity::Agent);
    for spec in [
        v1::RunSpec { exec: v1::ExecPolicy::Allowed.into(), ..gate_spec() },
        v1::RunSpec { exec: v1::ExecPolicy::ContainerOnly.into(), ..gate_spec() },
        v1::RunSpec { no_sandbox: true, ..gate_spec() },
        v1::RunSpec { auto_approve: true, ..gate_spec() },
        v1::RunSpec { allow_test_changes: true, ..gate_spec() },
    ] {
        let started = agent.runs().start_run(v1::StartRunRequest { spec: Some(spec) }).await;
        assert_refused(started, Code::PermissionDenied, "Only the owner");
    }

    let id = start_run(&agent, gate_spec()).await;
    reaches(&agent, &id, v1::RunStatus::Waiting).await;
    let yes = v1::AnswerApprovalRequest {
        approval_id: "last".to_owned(),
        approve: true,
        ..Default::default()
    };
    assert_refused(
        agent.approvals().answer_approval(yes.clone()).await,
        Code::PermissionDenied,
        "Only the owner",
    );
    owner.approvals().answer_approval(yes).await.unwrap();
    reaches(&agent, &id, v1::RunStatus::Succeeded).await;
}
