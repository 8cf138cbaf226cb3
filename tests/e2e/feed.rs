//! `cadrectl ls`, as a tool reads it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use cadre_tests::*;
use serde_json::{Value, json};

use crate::clients::Python;
use crate::orgs::{lone_engineer, pages};

const GATED: &str = "agents: [{id: engineer, role: Secret role, tools: [ask_human]}]
workflow: [{approval: 'Secret gate'}, {agent: engineer, task: 'Secret task'}]
";

/// Stops the watcher, and gives its lines after checking their numbers and their schema.
fn lines_of(cadre: &Cadre, watcher: Running) -> Vec<Value> {
    watcher.signal(Signal::INT);
    let printed = watcher.finish().succeeds();
    assert_eq!(printed.stderr, "");
    assert_lacks!(printed.stdout, "Secret", "null");
    if let Some(python) = Python::find() {
        write(cadre.file("lines"), &printed.stdout);
        let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/state-feed.schema.json");
        python.spawn(cadre, "check_feed.py", &[schema, "lines"]).finish().succeeds();
    }
    let lines: Vec<Value> = printed.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert!(lines.iter().zip(1..).all(|(line, seq)| line["seq"] == seq));
    lines
}

fn ls(cadre: &Cadre) -> Value {
    cadre.ctl(&["ls", "--json"]).json()
}

#[test]
fn a_watcher_follows_a_run_from_before_the_daemon_starts_and_across_a_restart() {
    let question = Reply::call("ask_human", json!({ "question": "Secret question" }));
    let provider = Provider::playing(Script::engineer([question, Reply::say("Secret reply")]));
    let cadre = Cadre::using(&provider);
    cadre.add_org("gated", GATED);
    let at_rest = ls(&cadre);
    let watcher = cadre.spawn(&["ls", "--json", "--watch"]);
    watcher.wait_for_text(r#""reason":"start""#);
    cadre.ctl(&["daemon", "status"]).exits(1);

    cadre.ctl(&["run", "gated", "Secret goal", "--detach"]).succeeds();
    watcher.wait_for_text(r#""role":"workflow","state":"waiting","waiting_for":"approval""#);
    cadre.ctl(&["ls"]).succeeds().says("needs approval");
    cadre.kill_daemon();
    watcher.wait_for_text(r#""type":"team_stopped""#);
    let hold = provider.hold_call(1);
    cadre.ctl(&["approve", "last"]).succeeds();
    watcher.wait_for_text(r#""role":"engineer","state":"working""#);
    hold.release();
    watcher.wait_for_text(r#""role":"engineer","state":"waiting","waiting_for":"question""#);
    let asking = ls(&cadre);

    let lines = lines_of(&cadre, watcher);
    assert_eq!(lines[0]["status"], at_rest);
    let daemon = lines.iter().filter(|line| line["type"] == "orchestrator");
    assert!(daemon.map(|line| &line["orchestrator"]["running"]).eq(&[true, false, true]));
    let engineer = lines.iter().rfind(|line| line["member"]["role"] == "engineer").unwrap();
    assert_eq!(engineer["member"], asking["running"][0]["members"][0]);
    assert_eq!(engineer["member"]["approval"], cadre.wait_for_approval()["id"]);
}

#[test]
fn a_parked_run_is_idle_with_its_reason_and_its_project_is_watched() {
    let provider = Provider::playing(Script::engineer(pages(3)));
    let cadre = Cadre::new([provider.entry("free").model("ash", json!({ "rpd": 2 }))]);
    let repo = Repo::with(&[("notes.txt", "Hello\n")]);
    cadre.add_org("writer", lone_engineer(""));
    cadre.job("writer", &repo, &[]).exits(75);
    let watcher = cadre.spawn(&["ls", "--json", "--watch"]);
    watcher.wait_for_text(r#""state":"idle","parked_for":"daily_quota","parked_until":"#);

    let path = repo.path().to_owned();
    drop(repo);
    watcher.wait_for_text(r#""type":"project_state""#);
    cadre.add_org("second", GATED);
    watcher.wait_for_text(r#""second":[{"name":"second-engineer","role":"engineer"}]"#);
    cadre.ctl(&["cancel", "last"]).succeeds();
    watcher.wait_for_text(r#""type":"team_stopped""#);

    let lines = lines_of(&cadre, watcher);
    let stopped = lines.iter().find(|line| line["type"] == "team_stopped").unwrap();
    assert_eq!((&stopped["outcome"], stopped.get("evidence")), (&json!("cancelled"), None));
    let name = &lines[0]["status"]["running"][0]["project"];
    let moved = lines.iter().find(|line| line["type"] == "project_state").unwrap();
    assert_eq!(
        moved["project_info"],
        json!({ "name": name, "state": "missing", "path": path, "cloned": false })
    );
}

#[test]
fn homes_come_and_go() {
    let mut cadre = Cadre::new([]);
    let (first, second, away) = (cadre.home(), cadre.file("second"), cadre.file("away"));
    cadre.set_variable("CADRE_HOME", &second);
    assert_eq!(cadre.ctl(&["ls", "--json"]).exits(1).says("no Cadre home").stdout, "");
    assert_eq!(cadre.ctl(&["ls", "--json", "--all"]).json()["cadreis"], json!([]));
    assert!(!second.exists());
    let watcher = cadre.spawn(&["ls", "--json", "--watch", "--all"]);
    watcher.wait_for_text(r#""reason":"start""#);

    cadre.set_variable("CADRE_HOME", &first);
    cadre.start_daemon();
    watcher.wait_for_text(r#""reason":"crews_changed""#);
    cadre.ctl(&["daemon", "stop"]).succeeds();
    fs::rename(&first, &away).unwrap();
    watcher.wait_for_text(r#""reason":"crew_gone""#);
    fs::rename(&away, &first).unwrap();
    watcher.wait_for_text(r#""reason":"crew_back""#);
    let lines = lines_of(&cadre, watcher);
    let gone = lines.iter().find(|line| line["reason"] == "crew_gone").unwrap();
    assert_eq!(gone["status"]["cadreis"][0]["cadrei"]["missing"], true);

    cadre.set_variable("CADRE_HOME", &second);
    fs::create_dir(&second).unwrap();
    fs::remove_dir_all(&first).unwrap();
    assert_eq!(
        ls(&cadre)["other_cadreis"],
        json!([{ "name": "home", "path": first, "running": 0, "missing": true }])
    );
    cadre.start_daemon();
    assert_eq!(ls(&cadre).get("other_cadreis"), None);
}

#[test]
fn a_jump_of_the_clock_reads_as_waking() {
    let clock = Clock::at("2031-03-03T12:00Z");
    let cadre = Cadre::new([]).on(&clock);
    let watcher = cadre.spawn(&["ls", "--json", "--watch"]);
    watcher.wait_for_text(r#""reason":"start""#);
    clock.set("2031-03-03T20:00Z");
    watcher.wait_for_text(r#""reason":"woke""#);
}

#[test]
fn closing_its_output_ends_a_watcher_quietly() {
    let cadre = Cadre::new([]);
    let mut command = cadre.command(&binary("cadrectl"), &["ls", "--json", "--watch"]);
    let mut watcher = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(watcher.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let ended = watcher.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
}
