//! A key goes to its provider, and nowhere else.

use cadre_tests::*;
use serde_json::json;

use crate::orgs::lone_engineer;

/// Shaped like no vendor's key, so only knowing it can keep it out.
const KEY: &str = "planted-4f1c-marmalade-9b27";

#[test]
fn a_planted_key_reaches_no_file_event_log_or_other_provider() {
    let echoes = [
        Reply::error(503, &format!("Overloaded while serving {KEY}")),
        Reply::write("notes.txt", &format!("My key is {KEY}\n")),
        Reply::check("tests"),
        Repo::fix(),
        Reply::say(format!("Fixed, using {KEY}.")),
    ];
    let (own, other) =
        (Provider::playing(Script::engineer(echoes)), Provider::playing(Script::default()));
    let mut cadre = Cadre::new([
        own.entry("own").keyed().model("ash", json!({})),
        other.entry("other").keyed().model("birch", json!({})),
    ]);
    cadre.set_variable("CADRE_KEY_OWN", KEY);
    cadre.set_variable("CADRE_KEY_OTHER", "the-other-providers-key");
    cadre.set_variable("CADRE_LOG", "trace");
    cadre.set_variable("LANG", KEY);
    cadre.add_org(
        "pair",
        "agents:
  - {id: engineer, role: Engineer, model: own/ash, tools: [write_file, edit_file, run_check]}
  - {id: reviewer, role: Reviewer, model: other/birch}
workflow:
  - {builder: engineer, task: '{goal}', checks: [all], reviewers: [reviewer]}
  - {agent: reviewer, task: 'Sum up: {prev}'}
",
    );
    let script = format!("env > {:?}; python3 -m unittest", cadre.file("seen-by-checks"));
    let repo = Repo::broken_with_check(&["sh", "-c", &script]);

    let output = cadre.job("pair", &repo, &[]).succeeds();

    assert!(
        own.requests().iter().all(|request| request.headers.contains(&format!("Bearer {KEY}")))
    );
    assert_has!(other.requests()[1], "Fixed, using");
    for request in other.requests() {
        assert_lacks!(format!("{}{}", request.headers, request.body), KEY);
    }
    let reports: [&[&str]; 3] =
        [&["show", "last", "--events", "--json"], &["provider", "list"], &["daemon", "logs"]];
    for printed in reports.map(|command| cadre.ctl(command).succeeds()).into_iter().chain([output])
    {
        assert_lacks!(printed, KEY);
    }
    assert_lacks!(repo.git(&["log", "--all", "--patch"]), KEY);
    assert_has!(read(cadre.file("seen-by-checks")), "PATH=");
    for file in files_under(cadre.file("")) {
        assert!(!read(&file).contains(KEY), "the key is in {}", file.display());
    }
}

#[test]
fn a_rejected_key_fails_the_run_after_one_call_and_says_what_to_type() {
    let refusal =
        |_: &Request| Some(Reply::error(401, &format!("Incorrect API key provided: {KEY}")));
    let provider = Provider::playing(Script::default().rule(refusal));
    let mut cadre = Cadre::new([provider.entry("own").keyed().model("ash", json!({}))]);
    cadre.set_variable("CADRE_KEY_OWN", KEY);
    cadre.add_org("writer", lone_engineer(""));

    let output = cadre.ctl(&["run", "writer", "Go"]).exits(1).says("cadrectl provider key own");

    assert_lacks!(output, KEY);
    assert_eq!(cadre.last()["status"], "failed");
    assert_eq!(provider.calls(), 1);
}

#[test]
fn with_no_keychain_a_pasted_key_is_never_written_and_the_way_out_is_named() {
    let provider = Provider::playing(Script::default());
    let cadre = Cadre::new([]);

    let add =
        ["provider", "add", "groq", "--base-url", &provider.url(), "--model", "ash", "--key-stdin"];
    let output = cadre.ctl_with_input(&add, KEY).says("GROQ_API_KEY");

    assert_lacks!(output, KEY);
    assert!(files_under(cadre.home()).iter().all(|file| !read(file).contains(KEY)));
}

#[test]
fn a_private_run_uses_only_providers_that_do_not_train_or_fails_before_any_call() {
    let (nosy, discreet) =
        (Provider::playing(Script::default()), Provider::playing(Script::default()));
    let nosy_entry = nosy
        .entry("nosy")
        .keyed()
        .set("trains_on_free_data", "yes")
        .model("ash", json!({ "priority": 1 }));
    let mut cadre = Cadre::new([nosy_entry.clone()]);
    cadre.set_variable("CADRE_KEY_NOSY", KEY);
    cadre.add_org("writer", lone_engineer(""));

    cadre.ctl(&["run", "writer", "A secret", "--private"]).exits(1).says("nosy");

    cadre.set_providers([nosy_entry, discreet.entry("discreet").model("birch", json!({}))]);
    cadre.ctl(&["run", "writer", "A secret", "--private"]).succeeds().says("nosy");
    assert_eq!((nosy.calls(), discreet.calls()), (0, 1));
}
