//! What a daemon that is left on does: schedules, notifications and reloading its config.

use cadre_tests::*;
use serde_json::{Value, json};

use crate::orgs::{lone_engineer, pages};

fn runs(cadre: &Cadre) -> usize {
    cadre.ctl(&["runs", "--json"]).json().as_array().unwrap().len()
}

#[test]
fn a_schedule_keeps_local_time_runs_a_missed_firing_once_and_never_overlaps() {
    let (clock, provider) = (Clock::at("2031-03-28T12:00Z"), Provider::playing(Script::default()));
    let cadre = Cadre::using(&provider).on(&clock);
    cadre.add_org("nightly", lone_engineer("max_days: 30"));
    let schedules = || cadre.ctl(&["schedule", "list", "--json"]).json();
    let first_run = provider.hold_call(1);

    cadre
        .ctl(&["schedule", "add", "0 4 * * *", "nightly", "Tidy up", "--zone", "Europe/Berlin"])
        .succeeds();
    assert_eq!(schedules()[0]["next_at"], "2031-03-29T03:00:00Z");

    // Three firings pass, and summer time begins.
    clock.set("2031-03-31T12:00Z");
    first_run.wait_for_call();
    wait_until("the next firing to be set", || schedules()[0]["next_at"] == "2031-04-01T02:00:00Z");
    assert_has!(provider.requests()[0], "Tidy up");

    clock.set("2031-04-01T12:00Z");
    wait_until("a firing to be passed over", || {
        schedules()[0]["next_at"] == "2031-04-02T02:00:00Z"
    });
    assert_eq!(runs(&cadre), 1);
    first_run.release();
    cadre.wait_for_status("succeeded");

    cadre.ctl(&["schedule", "remove", schedules()[0]["id"].as_str().unwrap()]).succeeds();
    assert_eq!(schedules(), json!([]));
}

#[test]
fn a_command_is_told_when_a_run_parks_needs_a_person_and_ends() {
    let ask = Reply::call("ask_human", json!({ "question": "Is that enough?" }));
    let provider = Provider::playing(Script::engineer(pages(1).chain([ask])));
    let mut cadre = Cadre::new([provider.entry("free").model("ash", json!({ "rpd": 1 }))]);
    let inbox = cadre.file("inbox");
    cadre.set_setting(
        "notify",
        json!({ "desktop": false, "command": ["sh", "-c", format!("cat >> {inbox:?}")] }),
    );
    cadre.add_org("writer", lone_engineer(""));
    let wait_for_notes =
        |count| wait_until("a notification", || read(&inbox).matches('\n').count() >= count);

    cadre.ctl(&["run", "writer", "Go"]).exits(75);
    wait_for_notes(1);
    cadre.ctl(&["provider", "set-model", "free", "ash", "--rpd", "100"]).succeeds();
    wait_for_notes(2);
    cadre.ctl(&["approve", "last"]).succeeds();
    wait_for_notes(3);

    let notes: Vec<Value> =
        read(&inbox).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        notes.iter().map(|note| &note["status"]).collect::<Vec<_>>(),
        ["parked", "waiting", "succeeded"]
    );
    assert_eq!(notes[0]["run"], cadre.last()["id"]);
    assert_has!(notes[1]["text"], "Is that enough?", "cadrectl approve");
}

#[test]
fn an_edited_config_applies_at_once_and_a_broken_one_leaves_the_last_in_force() {
    let provider = Provider::playing(Script::default());
    let mut cadre = Cadre::new([provider.entry("free").model("ash", json!({}))]);
    cadre.add_org("writer", lone_engineer(""));
    cadre.ctl(&["run", "writer", "Go"]).succeeds();
    let daemon = cadre.daemon();

    cadre.set_providers([provider.entry("free").model("birch", json!({}))]);
    cadre.ctl(&["run", "writer", "Go"]).succeeds();

    write(cadre.home().join("config.yaml"), "providers: [{id: free\n");
    cadre.ctl(&["run", "writer", "Go"]).succeeds();

    assert_eq!(
        provider.requests().iter().map(Request::model).collect::<Vec<_>>(),
        ["ash", "birch", "birch"]
    );
    assert_has!(cadre.ctl(&["daemon", "status", "--json"]).json()["config_error"], "config.yaml");
    cadre.ctl(&["doctor"]).says("config.yaml");
    assert_eq!(cadre.daemon(), daemon);
}
