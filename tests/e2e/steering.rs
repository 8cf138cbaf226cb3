//! Reviewing a run's work, and steering one under way.

use cadre_tests::*;
use serde_json::json;

use crate::orgs::{lone_engineer, pages};

/// A finished run that has mended a repository.
fn delivered(script: Script) -> (Provider, Cadre, Repo) {
    let (provider, repo) = (Provider::playing(script), Repo::broken());
    let cadre = Cadre::using(&provider);
    cadre.job("solo", &repo, &[]).succeeds();
    (provider, cadre, repo)
}

/// A run of four calls, of which the second is in flight.
fn under_way() -> (Provider, Cadre, Hold) {
    let provider = Provider::playing(Script::engineer(pages(3)));
    let (cadre, in_flight) = (Cadre::using(&provider), provider.hold_call(2));
    cadre.add_org("writer", lone_engineer(""));
    let printed = cadre.ctl(&["run", "writer", "Three pages", "--detach"]).succeeds().stdout;
    assert_eq!(cadre.last()["id"], printed.trim());
    in_flight.wait_for_call();
    (provider, cadre, in_flight)
}

#[test]
fn diff_shows_the_work_and_apply_merges_it() {
    let (_provider, cadre, repo) = delivered(Script::fixing());
    repo.commit(&[("README.md", "Written meanwhile.\n")]);

    let diff = cadre.ctl(&["diff", "last"]).succeeds().stdout;
    assert_has!(diff, "-    return width + height", "+    return height * width");
    assert_lacks!(diff, "README.md");

    cadre.ctl(&["apply", "last"]).succeeds();
    repo.assert_fixed_on("main");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert!(repo.file("README.md").exists());
}

#[test]
fn apply_refuses_a_dirty_tree_or_a_conflict_and_changes_nothing() {
    let (_provider, cadre, repo) = delivered(Script::fixing());
    let assert_refused = |why: &str| {
        let before = repo.owners_state();
        cadre.ctl(&["apply", "last"]).exits(1).says(why);
        assert_eq!(repo.owners_state(), before);
    };

    write(repo.file("shapes.py"), Repo::CODE.replace('+', "**"));
    assert_refused("commit");
    repo.commit(&[]);
    assert_refused("conflict");
}

#[test]
fn cleanup_frees_the_worktree_and_only_discard_deletes_the_branch() {
    let (_provider, cadre, repo) = delivered(Script::fixing());
    let (branch, workspace) = (cadre.branch(), cadre.workspace());

    cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds();
    assert!(!workspace.exists());
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
    repo.assert_fixed_on(&branch);
    assert_eq!(cadre.last()["discarded"], false);

    cadre.ctl(&["discard", "last"]).succeeds();
    assert_eq!(cadre.last()["discarded"], true);
    assert_eq!(repo.git(&["branch", "--format=%(refname:short)"]), "main");
    cadre.ctl(&["apply", "last"]).exits(1).says("was discarded");
}

#[test]
fn continue_builds_on_the_same_branch() {
    let (provider, cadre, repo) =
        delivered(Script::fixing().agent("engineer", [Reply::write("CHANGES.md", "Areas.\n")]));
    let (branch, calls) = (cadre.branch(), provider.calls());

    cadre.ctl(&["continue", "last", "Also note it in the changelog"]).succeeds();

    assert_has!(provider.requests()[calls], "Also note it in the changelog", Repo::GOAL);
    assert_eq!(cadre.branch(), branch);
    assert_eq!(repo.changed_on(&branch), ["CHANGES.md", "shapes.py"]);
}

#[test]
fn say_reaches_the_next_call_once() {
    let (provider, cadre, in_flight) = under_way();

    cadre.ctl(&["say", "last", "Keep them short"]).succeeds();
    in_flight.release();

    cadre.wait_for_status("succeeded");
    let heard: Vec<_> = provider
        .requests()
        .iter()
        .map(|it| it.to_string().matches("Keep them short").count())
        .collect();
    assert_eq!(heard, [0, 0, 1, 1]);
}

#[test]
fn pause_keeps_the_call_in_flight_and_lasts_until_resume() {
    let (provider, cadre, in_flight) = under_way();

    cadre.ctl(&["pause", "last"]).succeeds();
    in_flight.release();
    cadre.wait_for_status("parked");
    cadre.ctl(&["say", "last", "Welcome back"]).succeeds();
    cadre.ctl(&["daemon", "restart"]).succeeds();
    assert_eq!(cadre.last()["wait"]["reason"], "paused");
    assert_eq!(provider.calls(), 2);

    cadre.ctl(&["resume", "last"]).succeeds();
    assert_eq!(provider.calls(), 4);
    assert_has!(provider.requests()[2], "Welcome back");
}

#[test]
fn cancel_does_not_wait_for_a_call_and_keeps_the_work() {
    let (provider, cadre, in_flight) = under_way();

    cadre.ctl(&["cancel", "last"]).succeeds();
    cadre.wait_for_status("cancelled");
    drop(in_flight);
    assert_eq!(read(cadre.workspace().join("page-1.txt")), "Page 1\n");

    cadre.ctl(&["resume", "last"]).succeeds();
    assert_eq!(provider.calls(), 5);
}

#[test]
fn control_codes_from_models_files_and_checks_never_reach_the_terminal() {
    let noise = "\u{1b}]0;a title\u{7}\u{1b}[2J\u{9b}31m";
    let changes = Repo::fix().and(Reply::write("noise.txt", noise)).and(Reply::read(noise));
    let verdict = Reply::say(json!({ "approve": true, "summary": format!("Fine{noise}") }));
    let script = Script::engineer([changes, Reply::say(format!("Mended{noise}"))])
        .agent("reviewer", [verdict]);
    let provider = Provider::playing(script);
    let cadre = Cadre::using(&provider);
    let repo = Repo::broken_with_check(&[
        "sh",
        "-c",
        r"printf 'FAILED \033[2J\007\n'; python3 -m unittest",
    ]);

    let run = cadre.job("solo", &repo, &[]).succeeds().says("Mended");

    let views: [&[&str]; 4] = [
        &["show", "last", "--events"],
        &["show", "last", "--markdown"],
        &["watch", "last"],
        &["show", "last", "--json"],
    ];
    for output in views.map(|view| cadre.ctl(view).succeeds()).into_iter().chain([run]) {
        assert_lacks!(output.text(), '\u{1b}', '\u{7}', '\u{9b}');
    }
}

/// A run on a repository that has made its fix, and whose next call is in flight.
fn half_way(script: Script) -> (Provider, Cadre, Repo, Hold) {
    let (provider, repo) = (Provider::playing(script), Repo::broken());
    let (cadre, in_flight) = (Cadre::using(&provider), provider.hold_call(2));
    cadre.job("solo", &repo, &["--detach"]).succeeds();
    in_flight.wait_for_call();
    (provider, cadre, repo, in_flight)
}

#[test]
fn say_during_the_last_call_is_still_heard() {
    let (provider, cadre, _repo, in_flight) = half_way(Script::engineer([Repo::fix()]));

    cadre.ctl(&["say", "last", "Mind the units"]).succeeds();
    in_flight.release();

    cadre.wait_for_status("succeeded");
    assert_has!(provider.requests_by("engineer")[2], "Mind the units");
}

#[test]
fn unfinished_work_shows_in_the_diff_and_reaches_the_branch_when_the_run_is_cancelled() {
    let (_provider, cadre, repo, _in_flight) = half_way(Script::engineer([Repo::fix()]));

    cadre.ctl(&["diff", "last"]).succeeds().says("+    return height * width");
    cadre.ctl(&["cancel", "last"]).succeeds();

    repo.assert_fixed_on(&cadre.branch());
}

#[test]
fn a_new_goal_takes_over_from_a_cancelled_one() {
    let (provider, cadre, _repo, in_flight) = half_way(Script::engineer([Repo::fix()]));
    cadre.ctl(&["cancel", "last"]).succeeds();
    in_flight.release();

    cadre.ctl(&["continue", "last", "Only tidy up"]).succeeds();

    assert!(provider.requests()[2..].iter().all(|request| request.has("Only tidy up")));
}

#[test]
fn an_agent_is_told_when_its_edits_went_with_its_worktree() {
    let script = Script::engineer([Repo::fix(), Reply::read("shapes.py"), Repo::fix()]);
    let (provider, cadre, repo, in_flight) = half_way(script);
    cadre.ctl(&["pause", "last"]).succeeds();
    in_flight.release();
    cadre.wait_for_status("parked");
    std::fs::remove_dir_all(cadre.workspace()).unwrap();

    cadre.ctl(&["resume", "last"]).succeeds();

    assert_has!(provider.requests()[2].latest(), "no longer hold what you wrote: shapes.py");
    repo.assert_fixed_on(&cadre.branch());
}

#[test]
fn continue_leaves_alone_a_branch_that_the_owner_has_checked_out_and_restores_a_deleted_one() {
    let more = Script::fixing().agent("engineer", [Reply::write("CHANGES.md", "Areas.\n")]);
    let (_provider, cadre, repo) = delivered(more);
    let branch = cadre.branch();
    cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds();
    repo.git(&["switch", &branch]);
    let before = repo.owners_state();

    cadre.ctl(&["continue", "last", "Note it"]).exits(1).says("is checked out in");
    assert_eq!(repo.owners_state(), before);

    repo.git(&["switch", "main"]);
    repo.git(&["branch", "-D", &branch]);
    cadre.ctl(&["continue", "last", "Note it"]).succeeds();
    assert_eq!(repo.changed_on(&branch), ["CHANGES.md", "shapes.py"]);
}

#[test]
fn plan_is_refused_for_an_org_that_makes_none() {
    let provider = Provider::playing(Script::fixing());

    Cadre::using(&provider).job("solo", &Repo::broken(), &["--plan"]).says("no manager step");

    assert_eq!(provider.calls(), 0);
}
