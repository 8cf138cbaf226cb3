use cadre_client::{Client, v1};
use jiff::{SignedDuration, Timestamp};
use rustix::process::Signal;
use tonic::Code;

use crate::rig::*;

fn yearly() -> v1::AddScheduleRequest {
    let spec = v1::RunSpec { org: Some(v1::OrgRef::named("mine")), ..gate_spec() };
    v1::AddScheduleRequest {
        cron: "0 2 1 6 *".to_owned(),
        zone: "Europe/Oslo".to_owned(),
        spec: Some(spec),
    }
}

async fn schedules(client: &Client) -> Vec<v1::Schedule> {
    client
        .schedules()
        .list_schedules(v1::ListSchedulesRequest {})
        .await
        .unwrap()
        .into_inner()
        .schedules
}

/// Restarts the daemon as if it had been off through several firings.
async fn sleep_through_firings(rig: &mut Rig) -> Client {
    rig.signal(Signal::TERM).await;
    let store = rig.store();
    let backdate = store.write(|txn| {
        let mut schedule = txn.read().schedules()?.remove(0);
        schedule.next_at = Timestamp::now() - SignedDuration::from_hours(24 * 365 * 3);
        txn.put_schedule(&schedule)
    });
    backdate.await.unwrap();
    drop(store);
    rig.start().await
}

#[tokio::test]
async fn missed_firings_run_once_with_the_org_as_it_is_now_and_never_overlap() {
    let (mut rig, client) = Rig::started().await;
    rig.write("orgs/mine.yaml", GATE);
    let added =
        client.schedules().add_schedule(yearly()).await.unwrap().into_inner().schedule.unwrap();
    rig.write("orgs/mine.yaml", &GATE.replace("name: gate", "name: edited"));

    let client = sleep_through_firings(&mut rig).await;
    let fired = until("a firing", async || {
        schedules(&client).await.pop().filter(|it| !it.last_run_id.is_empty())
    })
    .await;
    assert_eq!(fired.next_at, added.next_at);
    assert_eq!(reaches(&client, &fired.last_run_id, v1::RunStatus::Waiting).await.org, "edited");

    let notify = r#"{desktop: false, command: [sh, -c, 'cat >> "$CADRE_HOME/told"']}"#;
    rig.write("config.yaml", &format!("settings: {{notify: {notify}}}"));
    rig.write("told", "");
    let client = sleep_through_firings(&mut rig).await;
    let skipped = until("a skip", async || {
        schedules(&client).await.pop().filter(|it| !it.last_error.is_empty())
    })
    .await;
    assert!(skipped.last_error.contains("was still waiting"), "{skipped:?}");
    until("a notification", async || rig.read("told").contains("started no run").then_some(()))
        .await;
    rig.write("config.yaml", "settings: {notify: {desktop: false, command: [/no/such/program]}}");
    let diagnosis = client.daemon().diagnose(v1::DiagnoseRequest::default()).await.unwrap();
    let diagnosis = format!("{diagnosis:?}");
    assert!(
        diagnosis.contains("was still waiting") && diagnosis.contains("/no/such/program"),
        "{diagnosis}"
    );
    assert_eq!(
        client
            .runs()
            .list_runs(v1::ListRunsRequest::default())
            .await
            .unwrap()
            .into_inner()
            .runs
            .len(),
        1
    );

    client
        .schedules()
        .remove_schedule(v1::RemoveScheduleRequest { schedule_id: added.id })
        .await
        .unwrap();
    assert_eq!(schedules(&client).await, []);
}

#[tokio::test]
async fn a_schedule_that_could_never_run_is_refused() {
    let (rig, client) = Rig::started().await;
    let add = async |request| client.schedules().add_schedule(request).await;
    assert_refused(add(yearly()).await, Code::NotFound, "no org `mine`");
    rig.write("orgs/mine.yaml", "name: mine");
    assert_refused(add(yearly()).await, Code::InvalidArgument, "mine.yaml:");
    rig.write("orgs/mine.yaml", GATE);
    let never = v1::AddScheduleRequest { cron: "0 0 31 2 *".to_owned(), ..yearly() };
    assert_refused(add(never).await, Code::InvalidArgument, "never comes");
    assert_eq!(schedules(&client).await, []);
}
