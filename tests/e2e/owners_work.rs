//! What the owner does by hand in a run's worktree stays theirs, and goes only with their consent.

use std::fs;

use cadre_tests::*;
use serde_json::json;

use crate::orgs::lone_engineer;
use crate::talk::bash;

const LINES: &str = "one\ntwo\nthree\n";

fn project() -> Repo {
    Repo::with(&[("both.txt", LINES), ("gone.txt", "Old\n"), (".gitignore", "*.log\n")])
}

/// A run that has changed two files and waits for an answer, after which it does `then`.
fn waiting(then: impl IntoIterator<Item = Reply>) -> (Provider, Cadre, Repo) {
    let work = Reply::edit("both.txt", "one", "AGENT").and(Reply::write("agents.txt", "Half\n"));
    let question = Reply::call("ask_human", json!({ "question": "Which?" }));
    let provider = Provider::playing(Script::engineer([work, question].into_iter().chain(then)));
    let (cadre, repo) = (Cadre::using(&provider), project());
    cadre.add_org("writer", lone_engineer(""));
    cadre.job("writer", &repo, &["--detach"]).succeeds();
    cadre.wait_for_status("waiting");
    (provider, cadre, repo)
}

fn ended(replies: impl IntoIterator<Item = Reply>) -> (Provider, Cadre, Repo) {
    let provider = Provider::playing(Script::engineer(replies));
    let (cadre, repo) = (Cadre::using(&provider), project());
    cadre.add_org("writer", lone_engineer(""));
    cadre.job("writer", &repo, &[]).succeeds();
    (provider, cadre, repo)
}

/// The lines that the branch's commits by hand, or else the others, add and remove.
fn changed_lines(repo: &Repo, cadre: &Cadre, by_hand: bool) -> Vec<String> {
    let range = format!("main..{}", cadre.branch());
    let mut log = vec!["log", "--reverse", "--patch", "--format=", "--grep=^Edit by hand", &range];
    log.extend((!by_hand).then_some("--invert-grep"));
    let is_change = |line: &&str| {
        line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---")
    };
    repo.git(&log).lines().filter(is_change).map(String::from).collect()
}

fn git_in_worktree(repo: &Repo, cadre: &Cadre, typed: &[&str]) -> String {
    repo.git(&[&["-C", cadre.workspace().to_str().unwrap()], typed].concat())
}

#[test]
fn edits_to_a_run_at_rest_get_a_commit_of_their_own_however_it_goes_on() {
    for (command, status) in [("approve", "succeeded"), ("cancel", "cancelled")] {
        let (provider, cadre, repo) = waiting([]);
        write(cadre.workspace().join("both.txt"), "AGENT\ntwo\nOWNER\n");
        write(cadre.workspace().join("new/mine.txt"), "Mine\n");
        fs::remove_file(cadre.workspace().join("gone.txt")).unwrap();
        cadre.kill_daemon();

        cadre.ctl(&[command, "last"]).succeeds();
        cadre.wait_for_status(status);

        assert_eq!(changed_lines(&repo, &cadre, true), ["-three", "+OWNER", "-Old", "+Mine"]);
        assert_eq!(changed_lines(&repo, &cadre, false), ["-one", "+AGENT", "+Half"]);
        let author = ["log", "--format=%an <%ae>", "--grep=^Edit by hand", &cadre.branch()];
        assert_eq!(repo.git(&author), Repo::OWNER);
        if command == "approve" {
            assert_has!(provider.requests()[2], "both.txt, gone.txt, new/mine.txt by hand");
        }
    }
}

#[test]
fn edits_survive_the_merge_of_parallel_work() {
    let org = "agents:
  - {id: lead, role: Lead}
  - {id: ann, role: A, tools: [write_file, ask_human]}
  - {id: bob, role: B, tools: [write_file]}
workflow: {manager: lead, workers: [ann, bob]}";
    let question = Reply::call("ask_human", json!({ "question": "Which?" }));
    let script = Script::default()
        .agent("lead", [Reply::plan(&[("first", "ann", &[]), ("second", "bob", &[])])])
        .agent("ann", [Reply::write("a.txt", "A\n"), question])
        .agent("bob", [Reply::write("b.txt", "B\n")]);
    let provider = Provider::playing(script);
    let (cadre, repo) = (Cadre::using(&provider), project());
    cadre.add_org("pair", org);
    cadre.job("pair", &repo, &["--detach"]).succeeds();
    cadre.wait_for_status("waiting");
    let lanes = files_under(cadre.workspace().with_file_name("lanes"));
    write(lanes.iter().find(|file| file.ends_with("a.txt")).unwrap(), "A\nIn the lane\n");
    write(cadre.workspace().join("gone.txt"), "Old\nAt the top\n");

    cadre.ctl(&["approve", "last"]).succeeds();
    cadre.wait_for_status("succeeded");

    let mut by_hand = changed_lines(&repo, &cadre, true);
    by_hand.sort();
    assert_eq!(by_hand, ["+At the top", "+In the lane"]);
    assert_eq!(repo.changed_on(&cadre.branch()), ["a.txt", "b.txt", "gone.txt"]);
    let refusal = cadre.ctl(&["discard", "last"]).exits(1).text();
    assert_eq!(refusal.matches("  commit ").count(), 2, "{refusal}");
}

#[test]
fn a_run_that_no_one_touched_has_no_commit_by_hand() {
    let (_provider, cadre, repo) = waiting([]);
    cadre.ctl(&["approve", "last"]).succeeds();
    cadre.wait_for_status("succeeded");
    cadre.ctl(&["continue", "last", "Again"]).exits(1).says("nothing was changed");

    assert_eq!(repo.git(&["rev-list", "--count", &format!("main..{}", cadre.branch())]), "1");
}

#[test]
fn what_an_agent_overwrites_is_in_a_commit_or_set_aside() {
    let overwrite =
        Reply::edit("mine.txt", "Mine", "Its").and(Reply::edit("mine.log", "Mine", "Its"));
    let (_provider, cadre, repo) = waiting([overwrite]);
    for name in ["mine.txt", "mine.log", "untouched.log"] {
        write(cadre.workspace().join(name), "Mine\n");
    }

    cadre.ctl(&["approve", "last"]).succeeds();
    cadre.wait_for_status("succeeded");

    assert_eq!(changed_lines(&repo, &cadre, true), ["+Mine"]);
    let copies = files_under(cadre.workspace().with_file_name("yours"));
    assert_eq!(Vec::from_iter(copies.iter().map(read)), ["Mine\n"]);
    cadre.ctl(&["show", "last", "--events"]).says("The run changed your mine.log");
    cadre.ctl(&["runs", "prune", "--keep", "0", "--yes"]).says("files of yours");
    let refusal = cadre.ctl(&["discard", "last"]).exits(1).text();
    assert_has!(refusal, "untouched.log", "Edit by hand: mine.txt");
    assert_lacks!(refusal, "workspace/mine.log");
}

#[test]
fn discard_names_whatever_is_the_owners_and_needs_a_yes() {
    let (_provider, cadre, repo) = ended([Reply::write("a.txt", "A\n")]);
    let git = |typed: &[&str]| git_in_worktree(&repo, &cadre, typed);
    let assert_refused = |naming: &str| {
        cadre.ctl(&["discard", "last"]).exits(1).says(naming).says("--yes");
        assert!(cadre.workspace().exists() && cadre.last()["discarded"] == false);
    };

    for name in ["mine.txt", "mine.log", "a.txt", "target/notes.md", "mine.o", "lib/.git/HEAD"] {
        write(cadre.workspace().join(name), "Mine\n");
        let top = name.split('/').next().unwrap();
        assert_refused(&format!("workspace/{top}"));
        cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds().says(top);
        git(&["clean", "-ffdx"]);
        git(&["restore", "."]);
    }
    write(cadre.workspace().join("a.txt"), "Amended\n");
    git(&["commit", "--all", "--amend", "--no-edit"]);
    assert_refused(&git(&["rev-parse", "--short=12", "HEAD"]));
    git(&["switch", "--detach"]);
    git(&["commit", "--allow-empty", "--message", "On no branch"]);
    assert_refused("On no branch");
    fs::rename(repo.file(".git"), repo.file("moved")).unwrap();
    assert_refused("could not be checked");
    fs::rename(repo.file("moved"), repo.file(".git")).unwrap();

    cadre.ctl(&["discard", "last", "--yes"]).succeeds().says("On no branch");
    assert!(!cadre.workspace().exists());
}

#[test]
fn discard_does_not_ask_about_the_runs_own_work_or_what_has_a_copy() {
    let (_provider, cadre, repo) = waiting([]);
    cadre.ctl(&["cancel", "last"]).succeeds();
    cadre.ctl(&["discard", "last"]).succeeds();
    assert_eq!(repo.git(&["branch", "--format=%(refname:short)"]), "main");

    let (_provider, cadre, repo) =
        ended([Reply::write("agents.log", "Ignored\n").and(Reply::write("agents.txt", "Kept\n"))]);
    git_in_worktree(&repo, &cadre, &["commit", "--allow-empty", "--message", "Mine"]);
    cadre.ctl(&["apply", "last"]).succeeds();
    for top in [cadre.workspace(), repo.path().into()] {
        write(top.join("copied.log"), "In both\n");
    }
    cadre.ctl(&["discard", "last"]).succeeds();
}

#[test]
fn apply_never_brings_back_a_purged_commit() {
    let edit = || [Reply::edit("both.txt", "one", "AGENT")];
    let has_secret = |repo: &Repo| repo.git(&["log", "--patch", "main"]).contains("hunter2");

    let provider = Provider::playing(Script::engineer(edit()));
    let (cadre, repo) = (Cadre::using(&provider), project());
    repo.commit(&[("secret.txt", "hunter2\n")]);
    cadre.add_org("writer", lone_engineer(""));
    cadre.job("writer", &repo, &[]).succeeds();
    repo.git(&["reset", "--hard", "HEAD~"]);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    cadre.ctl(&["apply", "last"]).succeeds();
    assert!(!has_secret(&repo) && read(repo.file("both.txt")).contains("AGENT"));

    for update in [&["rebase", "main"][..], &["merge", "--no-edit", "main"]] {
        let (_provider, cadre, repo) = ended(edit());
        repo.commit(&[("secret.txt", "hunter2\n")]);
        git_in_worktree(&repo, &cadre, update);
        repo.git(&["reset", "--hard", "HEAD~"]);
        cadre.ctl(&["apply", "last"]).exits(1).says("you have dropped from main");
        assert!(!has_secret(&repo));
    }
}

#[test]
fn apply_can_be_taken_back_and_repeated_and_says_which_hooks_did_not_run() {
    let (_provider, cadre, repo) = ended([Reply::write("a.txt", "A\n")]);
    let apply = || {
        let said = cadre.ctl(&["apply", "last"]).succeeds().text();
        repo.git(&["reset", "--hard", "HEAD~"]);
        said
    };

    assert_lacks!(apply(), "hooks");
    repo.add_hook("pre-commit", "exit 1");
    assert_has!(apply(), "hooks were not run on this work: pre-commit.");
    repo.add_hook("../../.husky/commit-msg", "exit 1");
    repo.git(&["config", "core.hooksPath", ".husky"]);
    assert_has!(apply(), "hooks were not run on this work: commit-msg.");
}

#[test]
fn a_file_that_is_moved_to_an_ignored_path_stays_on_the_branch() {
    let org = "agents: [{id: engineer, role: Engineer, tools: [bash]}]
workflow: {agent: engineer, task: '{goal}'}";
    let cases = [
        ("mv gone.txt gone.log", "gone.log"),
        ("cat gone.txt > gone.log; rm gone.txt; date > other.log", "gone.log"),
        ("cat gone.txt > copy.log; mv gone.txt moved.txt", "moved.txt"),
    ];
    for (line, arrival) in cases {
        let provider = Provider::playing(Script::engineer([bash(line)]));
        let (cadre, repo) = (Cadre::using(&provider), project());
        cadre.add_org("shell", org);

        cadre.job("shell", &repo, &[]).succeeds();

        let files = repo.git(&["ls-tree", "-r", "--name-only", &cadre.branch()]);
        assert_eq!(files, format!(".gitignore\nboth.txt\n{arrival}"), "{line}");
    }
}
