use cadre_store::{
    Approval, ApprovalKind, ApprovalState, Event, EventKind, Origin, RunRequest, Status,
};

use super::*;

fn origin(step: &str, agent: &str) -> Origin {
    Origin { step: step.to_owned(), agent: agent.to_owned() }
}

fn calling() -> EventKind {
    EventKind::Calling { provider: "groq".to_owned(), model: "big".to_owned() }
}

fn approval(kind: ApprovalKind, state: ApprovalState) -> EventKind {
    EventKind::Approval(Approval {
        always: false,
        id: "a1".to_owned(),
        run: String::new(),
        from_chat: false,
        origin: Origin::default(),
        kind,
        prompt: String::new(),
        state,
        answer: String::new(),
        asked_at: Timestamp::UNIX_EPOCH,
        answered_at: None,
    })
}

/// The agent `coder` after these events, which come a second apart.
fn coder_after(events: &[(&str, EventKind)]) -> (Doing, i64) {
    let mut agents = Agents::new(vec![("coder".to_owned(), String::new())], Timestamp::UNIX_EPOCH);
    for (seq, (step, kind)) in (1..).zip(events) {
        let at = Timestamp::from_second(seq as i64).unwrap();
        agents.observe(Event { seq, at, origin: origin(step, "coder"), kind: kind.clone() });
    }
    let coder = agents.shown().1.remove(0);
    (coder.doing, coder.since.as_second())
}

#[test]
fn an_agent_works_until_the_last_of_its_tasks_ends() {
    let finished = EventKind::AgentFinished { answer: String::new() };
    let (task, state) = (String::new(), cadre_store::TaskState::Failed);
    let failed = EventKind::TaskEnded { task, state, detail: String::new() };
    let events = [
        ("w/t1", calling()),
        ("w/t10/build", calling()),
        ("w/t1", finished),
        ("w/t10/@not-done", failed),
    ];
    assert_eq!(coder_after(&events[..3]), (Doing::Calling, 1));
    assert_eq!(coder_after(&events), (Doing::Nothing, 4));
}

#[test]
fn a_question_outlasts_parking_and_a_proposed_fact_is_no_question() {
    let (kind, pending) = (ApprovalKind::Question, ApprovalState::Pending);
    let events = [
        ("w", calling()),
        ("w/@question-1", approval(kind, pending)),
        ("", EventKind::Status { status: Status::Parked, wait: None, error: None, evidence: None }),
        ("w/@question-1", approval(kind, ApprovalState::Approved)),
        ("w/@fact", approval(ApprovalKind::Memory, pending)),
    ];
    assert_eq!(coder_after(&events[..3]), (Doing::Asking { approval: "a1".to_owned(), kind }, 2));
    assert_eq!(coder_after(&events), (Doing::Nothing, 4));
}

async fn put(store: &Store, id: String, status: Status) {
    let written = store.write(move |txn| {
        if txn.read().run(&id).is_err() {
            let run = Run { id: id.clone(), created_at: Timestamp::now(), ..Run::default() };
            txn.create_run(&run, &RunRequest::default())?;
        }
        txn.update_run(&id, |run| run.set_status(status))
    });
    written.await.unwrap();
}

fn told(news: &News) -> Vec<(&str, Status)> {
    news.runs.iter().map(|activity| (activity.run.id.as_str(), activity.run.status)).collect()
}

#[tokio::test]
async fn a_watcher_that_falls_behind_costs_nothing_and_catches_up() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("store")).unwrap();
    let mut board = Board::new(store.clone());
    for (id, status) in
        [("old", Status::Failed), ("quiet", Status::Parked), ("busy", Status::Queued)]
    {
        put(&store, id.to_owned(), status).await;
    }
    let first = board.news(None).unwrap();
    assert_eq!(
        (told(&first), first.complete),
        (vec![("quiet", Status::Parked), ("busy", Status::Queued)], true)
    );

    put(&store, "busy".to_owned(), Status::Running).await;
    put(&store, "busy".to_owned(), Status::Succeeded).await;
    let second = board.news(Some(first.version)).unwrap();
    assert_eq!((told(&second), second.complete), (vec![("busy", Status::Succeeded)], false));

    // More than the store's channel of hints holds.
    futures_util::future::join_all((0..400).map(|n| put(&store, n.to_string(), Status::Cancelled)))
        .await;
    let third = board.news(Some(second.version)).unwrap();
    assert!(third.complete && told(&third).contains(&("quiet", Status::Parked)));
    assert_eq!(board.entries.len(), ENDINGS_KEPT + 1);
    assert!(board.news(Some(third.version)).unwrap().runs.is_empty());
}
