//! Checks queue for the machine's cores.

use std::num::NonZero;

use cadre_tests::*;

use crate::orgs::ONE_TRY;

/// A daemon whose checks each note their start, and then do `pastime` until the file `go` exists.
fn crowd(pastime: &str) -> (Provider, Cadre, Repo) {
    let provider = Provider::playing(Script::default());
    let cadre = Cadre::using(&provider);
    cadre.add_org("one-try", ONE_TRY);
    let (starts, go) = (cadre.file("starts"), cadre.file("go"));
    let script = format!("echo start >> {starts:?}; until [ -e {go:?} ]; do {pastime}; done");
    (provider, cadre, Repo::broken_with_check(&["sh", "-c", &script]))
}

fn start(cadre: &Cadre, repo: &Repo) -> String {
    cadre.job("one-try", repo, &["--detach"]).succeeds().stdout.trim().to_owned()
}

fn starts(cadre: &Cadre) -> usize {
    read(cadre.file("starts")).lines().count()
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

#[test]
fn a_check_waits_for_a_busy_machine_and_can_be_paused_or_cancelled_meanwhile() {
    let (_provider, cadre, repo) = crowd(":");
    for started in 1..=cores() {
        start(&cadre, &repo);
        wait_until("a check to take a core", || starts(&cadre) == started);
    }

    let waiting = start(&cadre, &repo);
    cadre.wait_for_status("running");
    cadre.ctl(&["pause", &waiting]).succeeds();
    cadre.wait_for_status("parked");
    cadre.ctl(&["resume", &waiting, "--detach"]).succeeds();
    cadre.wait_for_status("running");
    cadre.ctl(&["cancel", &waiting]).succeeds();
    assert_eq!(starts(&cadre), cores());

    cadre.ctl(&["resume", &waiting, "--detach"]).succeeds();
    write(cadre.file("go"), "");
    wait_until("the last check to start", || starts(&cadre) > cores());
}

#[test]
fn checks_that_sleep_hold_no_one_up() {
    let (_provider, cadre, repo) = crowd("sleep 0.2");
    (0..=cores()).for_each(|_| drop(start(&cadre, &repo)));

    wait_until("all of them to start", || starts(&cadre) == cores() + 1);
    write(cadre.file("go"), "");
}
