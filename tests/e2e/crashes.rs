//! However the daemon ends, the run goes on by itself and nothing stored is paid for twice.

use std::path::PathBuf;

use cadre_tests::*;

use crate::orgs::lone_engineer;

/// A broken repository whose check, once the bug is mended, starts a child and waits to be let go.
struct SlowCheck {
    repo: Repo,
    starts: PathBuf,
    go: PathBuf,
}

impl SlowCheck {
    fn new(cadre: &Cadre) -> Self {
        let (starts, go) = (cadre.file("starts"), cadre.file("go"));
        let script = format!(
            "python3 -m unittest || exit; (echo start >> {starts:?}; until [ -e {go:?} ]; do sleep 0.05; done) & wait"
        );
        Self { repo: Repo::broken_with_check(&["sh", "-c", &script]), starts, go }
    }

    fn wait_for_start(&self, number: usize) {
        wait_until("the check to start", || read(&self.starts).lines().count() >= number);
    }

    fn let_go(&self) {
        write(&self.go, "");
    }
}

#[test]
fn a_kill_during_a_call_repeats_only_that_call_and_the_terminal_reconnects() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    let in_flight = provider.hold_call(4);
    let terminal = cadre.start_job("project-finisher", &repo, &[]);
    in_flight.wait_for_call();

    cadre.kill_daemon();
    drop(in_flight);

    let output = terminal.finish().succeeds().says("lost the daemon");
    repo.assert_fixed_on(&cadre.branch());
    let requests = provider.requests();
    assert_eq!(requests.len(), 7);
    assert_eq!(requests[3].body, requests[4].body);
    assert_eq!(cadre.last()["totals"]["calls"], 6);
    assert_eq!(output.stdout.matches("edit_file shapes.py").count(), 1, "{output}");
}

#[test]
fn a_kill_among_edits_neither_loses_nor_repeats_one() {
    // Each edit could be made again, and the file is large so that they take a while.
    let start = format!("END\n{}", "ballast\n".repeat(20_000));
    let edits = (1..=16).map(|number| Reply::edit("list.txt", "END", &format!("{number}\nEND")));
    let provider = Provider::playing(Script::engineer(edits.reduce(Reply::and)));
    let (cadre, repo) = (Cadre::using(&provider), Repo::with(&[("list.txt", &start)]));
    cadre.add_org("lister", lone_engineer(""));
    let (first, last) = (provider.hold_call(1), provider.hold_call(2));
    let terminal = cadre.start_job("lister", &repo, &[]);
    first.wait_for_call();
    let (daemon, file) = (cadre.daemon(), cadre.workspace().join("list.txt"));

    first.release();
    wait_until("the first edit", || {
        file.metadata().is_ok_and(|file| file.len() > start.len() as u64)
    });
    cadre.end_daemon(daemon, Signal::KILL);
    last.release();

    terminal.finish().succeeds();
    let numbers: String = (1..=16).map(|number| format!("{number}\n")).collect();
    let delivered = repo.show(&cadre.branch(), "list.txt");
    assert!(delivered == (numbers + &start).trim(), "it begins {delivered:.80}");
    assert_eq!(repo.changed_on(&cadre.branch()), ["list.txt"]);
    let record = &cadre.ctl(&["quota", "--json"]).json()[1]["track_record"];
    assert_eq!([&record["edits"], &record["edits_landed"]], [16, 16]);
    assert_eq!(cadre.last()["totals"]["calls"], 2);
}

#[test]
fn a_kill_during_a_check_runs_it_again_and_repeats_no_call() {
    let provider = Provider::playing(Script::fixing());
    let cadre = Cadre::using(&provider);
    let check = SlowCheck::new(&cadre);
    let terminal = cadre.start_job("solo", &check.repo, &[]);
    check.wait_for_start(1);
    let orphans = processes_in(&cadre.workspace());

    cadre.kill_daemon();
    check.wait_for_start(2);
    wait_until("the first check to end", || !orphans.iter().any(|process| process.is_alive()));
    check.let_go();

    terminal.finish().succeeds();
    check.repo.assert_fixed_on(&cadre.branch());
    assert_eq!(provider.calls(), 5);
}

#[test]
fn sigterm_takes_a_checks_whole_process_tree_and_the_next_start_carries_on() {
    let provider = Provider::playing(Script::fixing());
    let cadre = Cadre::using(&provider);
    let check = SlowCheck::new(&cadre);
    cadre.job("solo", &check.repo, &["--detach"]).succeeds();
    check.wait_for_start(1);
    let workspace = cadre.workspace();
    assert!(processes_in(&workspace).len() >= 2);

    cadre.end_daemon(cadre.daemon(), Signal::TERM);

    wait_until("the check's processes to end", || processes_in(&workspace).is_empty());
    check.let_go();
    cadre.start_daemon();
    cadre.wait_for_status("succeeded");
    assert_eq!(provider.calls(), 5);
}

#[test]
fn ctrl_c_detaches_and_says_how_to_cancel() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    let in_flight = provider.hold_call(2);
    let terminal = cadre.start_job("solo", &repo, &[]);
    terminal.wait_for_text("read_file");

    terminal.signal(Signal::INT);

    terminal.finish().exits(1).says("cadrectl cancel");
    in_flight.release();
    cadre.ctl(&["watch", "last"]).succeeds().says("read_file");
    assert_eq!(provider.calls(), 5);
}

#[test]
fn closing_the_terminal_leaves_the_run_going() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    let in_flight = provider.hold_call(2);
    let terminal = cadre.start_job("solo", &repo, &[]);
    in_flight.wait_for_call();

    terminal.signal(Signal::HUP);
    terminal.finish();
    in_flight.release();

    cadre.wait_for_status("succeeded");
    assert_eq!(provider.calls(), 5);
}
