#![allow(clippy::unwrap_used)]

use cadre_store::*;
use futures_util::future::join_all;
use tempfile::TempDir;

fn open(folder: &TempDir) -> Store {
    Store::open(&folder.path().join("store")).unwrap()
}

async fn create(store: &Store, id: &str) {
    let run = Run { id: id.to_owned(), ..Run::default() };
    store.write(move |txn| txn.create_run(&run, &RunRequest::default())).await.unwrap();
}

fn notice(text: impl ToString) -> EventKind {
    EventKind::Notice { text: text.to_string() }
}

fn ids(runs: Vec<Run>) -> Vec<String> {
    runs.into_iter().map(|run| run.id).collect()
}

#[tokio::test]
async fn events_are_numbered_per_run_in_the_order_they_were_queued() {
    let folder = TempDir::new().unwrap();
    let store = open(&folder);
    create(&store, "a").await;
    create(&store, "ab").await;
    let writes = (0..100).map(|n| {
        let run = ["a", "ab"][n % 2];
        store.write(move |txn| txn.add_event(run, Origin::default(), notice(n)))
    });
    assert!(join_all(writes).await.iter().all(Result::is_ok));

    let events = store.read(|read| read.events("a", 1, usize::MAX)).await.unwrap();
    let seen: Vec<_> = events.into_iter().map(|event| (event.seq, event.kind)).collect();
    assert_eq!(seen, (0..50).map(|n| (n + 2, notice(2 * n))).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_failed_write_is_taken_back_and_spares_those_that_share_its_commit() {
    let folder = TempDir::new().unwrap();
    let store = open(&folder);
    create(&store, "a").await;
    let (release, held) = std::sync::mpsc::channel();
    let hold = store.write(move |_| Ok(held.recv()));
    let before = store.write(|txn| txn.put_step("a", "1", &"kept"));
    let failing = store.write(|txn| {
        txn.put_step("a", "1", &"overwritten")?;
        txn.put_step("a", "2", &"added")?;
        txn.update_run("missing", |_| ())
    });
    let panicking = store.write::<()>(|txn| {
        txn.put_step("a", "2", &"added")?;
        panic!("on purpose")
    });
    release.send(()).unwrap();

    assert!(hold.await.is_ok() && before.await.is_ok());
    assert!(matches!(failing.await, Err(Error::Missing { .. })));
    assert!(panicking.await.is_err());
    let steps = store.read(|read| Ok((read.step("a", "1")?, read.step::<String>("a", "2")?)));
    assert_eq!(steps.await.unwrap(), (Some("kept".to_owned()), None));
}

#[tokio::test]
async fn a_change_of_status_is_logged_indexed_and_announced() {
    let folder = TempDir::new().unwrap();
    let store = open(&folder);
    create(&store, "a").await;
    create(&store, "b").await;
    let mut changes = store.changes();
    store.write(|txn| txn.update_run("a", |run| run.set_status(Status::Failed))).await.unwrap();

    assert_eq!(&*changes.recv().await.unwrap(), "a");
    assert_eq!(ids(store.read(|read| read.open_runs()).await.unwrap()), ["b"]);
    let last = store.read(|read| read.events("a", 1, 9)).await.unwrap().remove(0);
    assert_eq!(
        last.kind,
        EventKind::Status { status: Status::Failed, wait: None, error: None, evidence: None }
    );
}

#[tokio::test]
async fn runs_keep_their_order_of_creation_and_are_found_by_fragment_after_reopening() {
    let folder = TempDir::new().unwrap();
    let store = open(&folder);
    for id in ["2030-aa", "2020-ab", "2025-cc"] {
        create(&store, id).await;
    }
    drop(store);

    let store = open(&folder);
    assert_eq!(ids(store.read(|read| read.runs(2)).await.unwrap()), ["2025-cc", "2020-ab"]);
    let matching = |fragment| store.read_blocking(|read| read.run_ids_matching(fragment)).unwrap();
    assert_eq!(matching("last"), ["2025-cc"]);
    assert_eq!(matching("-a"), ["2020-ab", "2030-aa"]);
    assert!(matching("zz").is_empty());
}
