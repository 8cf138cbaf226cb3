//! `cadrectl update`: the owner's later commits, merged into a run's branch and judged again.

use cadre_tests::*;

use crate::queue::{add, creating, project, reaches, show, user};

const OWNERS: &str = "def area(width, height):\n    return abs(width + height)\n";
const BOTH: &str = "def area(width, height):\n    return abs(height * width)\n";

/// A run of `solo` that has mended [`Repo::broken`] in two calls, and whose team goes on as in `script`.
fn mended(script: impl FnOnce(Script) -> Script) -> (Provider, Cadre, Repo) {
    let first = Script::engineer([Repo::fix()]).agent("reviewer", [Reply::approve()]);
    let (provider, repo) = (Provider::playing(script(first)), Repo::broken());
    let cadre = Cadre::using(&provider);
    let typed = [
        "run",
        "solo",
        "Make the tests pass",
        "--project",
        repo.path(),
        "--allow-exec",
        "--no-sandbox",
    ];
    cadre.ctl(&typed).succeeds();
    (provider, cadre, repo)
}

#[test]
fn a_clean_merge_is_judged_on_the_new_base_with_no_call() {
    let (provider, cadre, repo) = mended(|script| script);
    cadre.ctl(&["update", "last"]).succeeds().says("nothing to merge from main");
    // That the owner drops a test is not the run's doing.
    repo.commit(&[("test_shapes.py", &Repo::TESTS.replace("test_square", "square"))]);

    cadre.ctl(&["update", "last"]).succeeds().says("succeeded (proven)");

    assert_eq!(cadre.last()["project"]["base"], repo.git(&["rev-parse", "main"]));
    assert_eq!(
        (provider.calls(), repo.changed_on(&cadre.branch())),
        (2, vec!["shapes.py".to_owned()])
    );
    cadre.ctl(&["discard", "last"]).succeeds();
}

#[test]
fn a_conflict_is_resolved_and_reviewed() {
    let (provider, cadre, repo) =
        mended(|it| it.agent("engineer", [Reply::write("shapes.py", BOTH)]));
    repo.commit(&[("shapes.py", OWNERS)]);
    cadre.ctl(&["apply", "last"]).exits(1).says("cadrectl update");
    let before = repo.owners_state();

    cadre.ctl(&["update", "last"]).succeeds().says("succeeded (proven)");

    assert_eq!(repo.owners_state(), before);
    let requests = provider.requests();
    assert_has!(requests[2], "latest commits of main", "<<<<<<<", "abs(width + height)");
    assert_has!(requests[3], "You are reviewer", "+    return abs(height * width)");
    cadre.ctl(&["apply", "last"]).succeeds().says("Fast-forwarded");
    assert_eq!(read(repo.file("shapes.py")), BOTH);
}

#[test]
fn a_conflict_that_is_left_leaves_the_branch_as_it_was_and_can_be_tried_again() {
    let tries = [Reply::say("No."), Reply::say("No."), Reply::write("shapes.py", BOTH)];
    let (_provider, cadre, repo) = mended(|script| script.agent("engineer", tries));
    let tip = repo.git(&["rev-parse", &cadre.branch()]);
    repo.commit(&[("shapes.py", OWNERS)]);

    cadre
        .ctl(&["update", "last"])
        .exits(1)
        .says("did not resolve the conflicts with main in shapes.py");

    assert_eq!(repo.git(&["rev-parse", &cadre.branch()]), tip);
    cadre.ctl(&["update", "last"]).succeeds();
}

#[test]
fn what_a_merge_breaks_is_repaired_or_the_run_no_longer_succeeds() {
    let more = "import unittest\n\nfrom shapes import area\n\n\nclass More(unittest.TestCase):\n    \
                def test_sign(self):\n        self.assertEqual(area(-2, -2) * area(-1, 2), 8)\n";
    for (repairs, exit) in [(vec![Reply::write("shapes.py", BOTH)], 0), (Vec::new(), 1)] {
        let (_provider, cadre, repo) = mended(|script| {
            script.agent("engineer", repairs).agent("reviewer", [Reply::approve()])
        });
        repo.commit(&[("test_more.py", more)]);

        cadre.ctl(&["update", "last"]).exits(exit).says("test_sign");
    }
}

#[test]
fn a_merge_does_not_overrule_a_reviewer() {
    let script = Script::engineer([Repo::fix()])
        .rule(|it| (it.agent() == "reviewer").then(|| Reply::reject("Too clever")));
    let (provider, repo) = (Provider::playing(script), Repo::broken());
    let cadre = Cadre::using(&provider);
    cadre.job("solo", &repo, &[]).exits(1);
    let calls = provider.calls();
    repo.commit(&[("notes.txt", "Mine\n")]);

    cadre.ctl(&["update", "last"]).exits(1).says("Too clever");

    assert_eq!(
        (provider.calls(), repo.show(&cadre.branch(), "notes.txt")),
        (calls, "Mine".to_owned())
    );
}

#[test]
fn an_update_never_claims_commits_whose_changes_it_drops() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    repo.git(&["switch", "--create", "feature"]);
    repo.commit(&[("wip.txt", "Mine\n")]);
    let id = add(&cadre, &repo, "a.txt", &[]);
    reaches(&cadre, &id, "succeeded");
    repo.git(&["switch", "main"]);

    cadre.ctl(&["update", &id]).succeeds().says("now one commit");
    cadre.ctl(&["apply", &id]).succeeds();

    assert_eq!(repo.git(&["log", "--format=%s"]), "Create a.txt\nWork by the owner");
    repo.git(&["merge", "feature"]);
    assert_eq!(read(repo.file("wip.txt")), "Mine\n");
    cadre.ctl(&["update", &id]).succeeds().says("nothing to merge");
    assert_eq!(show(&cadre, &id)["applied"], true);
}

#[test]
fn a_job_is_updated_with_the_work_that_it_builds_on() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    let first = add(&cadre, &repo, "a.txt", &[]);
    let second = add(&cadre, &repo, "b.txt", &["--after", &first]);
    reaches(&cadre, &second, "succeeded");
    repo.commit(&[("own.txt", "Mine\n")]);
    let hold = provider.hold_call(provider.calls() + 1);
    cadre.ctl(&["continue", &first, "Create more.txt", "-d"]).succeeds();

    cadre.ctl(&["update", &second]).exits(1).says("once that has ended");
    hold.release();
    reaches(&cadre, &first, "succeeded");
    for command in ["update", "apply"] {
        for id in [&first, &second] {
            cadre.ctl(&[command, id]).succeeds();
        }
    }

    assert_has!(repo.git(&["ls-files"]), "a.txt", "b.txt", "more.txt", "own.txt");
}
