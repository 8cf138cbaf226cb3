//! Work that is cut short is neither lost nor taken for another's.

use cadre_tests::*;
use serde_json::json;

use crate::talk::bash;

const SHELL: &str = "agents: [{id: engineer, role: Engineer, tools: [bash]}]
checks: [{name: moved, command: [test, -f, figures.py]}]
workflow: [{builder: engineer, task: '{goal}', checks: [moved], max_rounds: 1}]";

/// A run whose command has renamed one file, added to another, and made a third.
fn in_mid_command() -> (Provider, Cadre, Repo) {
    let line = "mv shapes.py figures.py; echo more >> notes.txt; touch ready; sleep 600";
    let provider = Provider::playing(Script::engineer([bash(line)]));
    let (cadre, repo) =
        (Cadre::using(&provider), Repo::with(&[("shapes.py", ""), ("notes.txt", "")]));
    cadre.add_org("shell", SHELL);
    cadre.job("shell", &repo, &["--detach"]).succeeds();
    wait_until("the command to be under way", || cadre.workspace().join("ready").exists());
    (provider, cadre, repo)
}

#[test]
fn what_a_command_changed_is_delivered_after_a_crash_or_a_cancel() {
    for status in ["succeeded", "cancelled"] {
        let (_provider, cadre, repo) = in_mid_command();

        match status {
            "cancelled" => drop(cadre.ctl(&["cancel", "last"]).succeeds()),
            _ => cadre.kill_daemon(),
        }

        cadre.wait_for_status(status);
        let delivered = repo.git(&["ls-tree", "-r", "--name-only", &cadre.branch()]);
        assert_eq!(delivered, "figures.py\nnotes.txt\nready", "{status}");
        assert_eq!(repo.show(&cadre.branch(), "notes.txt"), "more", "{status}");
    }
}

const ONE_AT_A_TIME: &str = "agents:
  - {id: lead, role: Lead, model: free/ash}
  - {id: ann, role: A, model: free/birch, tools: [write_file, ask_human]}
  - {id: bob, role: B, model: free/ash, tools: [write_file]}
budget: {max_parallel: 1}
workflow: {manager: lead, workers: [ann, bob]}";

fn two_tasks(ann: impl IntoIterator<Item = Reply>) -> (Provider, Cadre) {
    let plan = Reply::plan(&[("first", "ann", &[]), ("second", "bob", &[])]);
    let script = Script::default().agent("lead", [plan]).agent("bob", [Reply::write("b.txt", "b")]);
    let provider = Provider::playing(script.agent("ann", ann));
    let cadre =
        Cadre::new([provider.entry("free").model("ash", json!({})).model("birch", json!({}))]);
    cadre.add_org("pair", ONE_AT_A_TIME);
    (provider, cadre)
}

/// The files of each commit, oldest first.
fn commits(repo: &Repo, cadre: &Cadre) -> Vec<String> {
    let ids = repo.git(&["rev-list", "--reverse", &format!("main..{}", cadre.branch())]);
    ids.lines().map(|id| repo.git(&["show", "--name-only", "--format=", id])).collect()
}

#[test]
fn a_task_that_waits_keeps_the_folder_that_it_shares() {
    let question = Reply::call("ask_human", json!({ "question": "Which?" }));
    let (provider, cadre) =
        two_tasks([Reply::write("a.txt", "half"), question, Reply::write("a.txt", "whole")]);
    let repo = Repo::with(&[("a.txt", "")]);
    cadre.job("pair", &repo, &["--detach"]).succeeds();

    cadre.wait_for_status("waiting");
    assert_eq!(provider.requests_by("bob").len(), 0);
    cadre.ctl(&["approve", "last"]).succeeds();

    cadre.wait_for_status("succeeded");
    assert_eq!(commits(&repo, &cadre), ["a.txt", "b.txt"]);
}

#[test]
fn a_task_that_loses_its_model_commits_what_it_has_done() {
    let gone = std::iter::repeat_n(Reply::error(404, "The model does not exist"), 9);
    let (_provider, cadre) = two_tasks([Reply::write("a.txt", "half")].into_iter().chain(gone));
    let repo = Repo::with(&[("a.txt", "")]);

    cadre.job("pair", &repo, &[]).exits(1);

    assert_eq!(cadre.last()["status"], "unapproved");
    assert_eq!(commits(&repo, &cadre), ["a.txt", "b.txt"]);
}

#[test]
fn no_record_replaces_a_file_that_an_agent_wrote() {
    let (_provider, cadre) = two_tasks([Reply::write("REPORT.md", "Ann's own\n")]);

    cadre.ctl(&["run", "pair", "Report"]).succeeds();

    assert_eq!(read(cadre.workspace().join("REPORT.md")), "Ann's own\n");
    assert_has!(read(cadre.workspace().join("plan.json")), "second");
}

#[test]
fn a_message_that_comes_too_late_is_reported_and_not_kept_for_the_next_goal() {
    let provider = Provider::playing(Script::engineer([
        Reply::write("z", "z"),
        Reply::say("Done."),
        Reply::write("y", "y"),
    ]));
    let (cadre, repo) = (Cadre::using(&provider), Repo::with(&[("a", "")]));
    let (checking, go_on) = (cadre.file("checking"), cadre.file("go-on"));
    let check = format!(
        "test \"${{PWD##*/}}\" != judging || until test -f {go_on:?}; do touch {checking:?}; sleep 0.05; done"
    );
    let org = format!(
        "agents: [{{id: engineer, role: Engineer, tools: [write_file]}}]
checks: [{{name: slow, command: [sh, -c, {check:?}]}}]
workflow: [{{builder: engineer, task: '{{goal}}', checks: [slow]}}]"
    );
    cadre.add_org("slow", org);
    let terminal = cadre.start_job("slow", &repo, &[]);
    wait_until("the last checks", || checking.exists());

    cadre.ctl(&["say", "last", "Leave z alone"]).succeeds();
    write(&go_on, "");

    terminal.finish().succeeds().says("No agent heard your last message");
    assert_lacks!(
        cadre.ctl(&["continue", "last", "Rewrite z"]).succeeds().text(),
        "No agent heard"
    );
    assert!(provider.requests().iter().all(|request| !request.has("Leave z alone")));
}
