//! Taking a run's work: its commits, a squash, its branch in the owner's checkout, and a folder.

use cadre_tests::*;
use serde_json::json;

use crate::queue::{add, creating, project, reaches, show, user};

#[test]
fn commits_are_written_in_the_repositorys_own_style_at_no_cost() {
    let (repo, provider) = (Repo::broken(), Provider::playing(Script::engineer([Repo::fix()])));
    for subject in ["feat(shapes): add areas", "chore: tidy up"] {
        repo.git(&["commit", "--allow-empty", "--message", subject]);
    }
    let cadre = Cadre::using(&provider);

    cadre
        .ctl(&["run", "solo", "Make the tests pass", "--project", repo.path(), "--allow-exec"])
        .succeeds();

    let message = repo.git(&["log", "-1", "--format=%B", &cadre.branch()]);
    assert!(message.starts_with("fix(shapes): correct area in shapes.py\n\n"), "{message}");
    assert_has!(message, "\n- shapes.py: area\n", "\n\nCadre-Run: ");
    assert_eq!(provider.calls(), 2);
}

#[test]
fn a_squash_is_one_commit_and_is_remembered() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    let id = add(&cadre, &repo, "a.txt", &[]);
    assert_eq!(reaches(&cadre, &id, "succeeded")["applied"], false);
    repo.commit(&[("own.txt", "Mine\n")]);

    cadre.ctl(&["apply", &id, "--squash", "-m", "Add a\n\nFor Ann."]).succeeds().says("to main in");

    assert_eq!(
        repo.git(&["log", "-1", "--format=%p %B"]).split_once(' ').unwrap().1,
        "Add a\n\nFor Ann."
    );
    assert_eq!(
        (&show(&cadre, &id)["applied"], &show(&cadre, &id)["applied_to"]),
        (&json!(true), &json!("main"))
    );
    // What the owner then does to it is not undone, and only the further work comes.
    repo.commit(&[("a.txt", "Reworded\n")]);
    cadre.ctl(&["apply", &id]).succeeds().says("already");
    cadre.ctl(&["continue", &id, "Create b.txt"]).succeeds();
    assert_eq!(show(&cadre, &id)["applied"], false);
    cadre.ctl(&["apply", &id, "--squash"]).succeeds();
    assert_eq!(repo.git(&["show", "--format=%s", "--name-only"]), "Create b.txt\n\nb.txt");
    assert_eq!(read(repo.file("a.txt")), "Reworded\n");
}

#[test]
fn a_job_is_applied_only_after_the_one_that_it_builds_on() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    let first = add(&cadre, &repo, "a.txt", &[]);
    let second = add(&cadre, &repo, "b.txt", &["--after", &first]);
    reaches(&cadre, &second, "succeeded");

    cadre.ctl(&["apply", &second]).exits(1).says(&format!("`cadrectl apply {first}` first"));
    for id in [&first, &second] {
        cadre.ctl(&["apply", id, "--squash"]).succeeds();
    }

    assert_eq!(repo.git(&["log", "--format=%s"]), "Create b.txt\nCreate a.txt\nWork by the owner");
}

#[test]
fn the_owner_can_switch_to_an_ended_runs_branch_and_the_run_builds_on_what_they_commit() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    let id = add(&cadre, &repo, "a.txt", &[]);
    let (workspace, branch) =
        (reaches(&cadre, &id, "succeeded")["workspace"].clone(), cadre.branch());

    repo.git(&["switch", &branch]);
    repo.commit(&[("a.txt", "Mine\n"), ("own.txt", "Mine\n")]);
    for typed in [&["continue", &id, "Create b.txt"][..], &["apply", &id]] {
        cadre.ctl(typed).exits(1).says("switch to another branch");
    }
    assert_eq!(
        (&show(&cadre, &id)["status"], &show(&cadre, &id)["applied"]),
        (&json!("succeeded"), &json!(false))
    );
    repo.git(&["switch", "main"]);
    cadre.ctl(&["continue", &id, "Create b.txt"]).succeeds();
    // And so in the run's own worktree, which is on no branch by now.
    repo.git(&["-C", workspace.as_str().unwrap(), "commit", "--allow-empty", "--message", "There"]);
    cadre.ctl(&["apply", &id]).succeeds();

    assert_eq!(repo.git(&["log", "-2", "--format=%s"]), "There\nCreate b.txt");
    assert_eq!(
        ["a.txt", "own.txt", "b.txt"].map(|it| read(repo.file(it))),
        ["Mine\n", "Mine\n", "b.txt\n"]
    );
}

#[test]
fn a_program_from_nothing_is_judged_by_its_own_tests_and_taken_out_with_its_history() {
    let tests = Reply::write("tests/test_shapes.py", Repo::TESTS)
        .and(Reply::write("tests/__init__.py", ""));
    let script = Script::engineer([
        Reply::write("shapes.py", Repo::CODE).and(tests),
        Reply::say("Done."),
        Repo::fix(),
    ])
    .agent("product", [Reply::write("SPEC.md", "Areas.\n")])
    .agent("writer", [Reply::write("README.md", "Areas.\n")]);
    let provider = Provider::playing(script);
    let cadre = Cadre::using(&provider);

    cadre
        .ctl(&["run", "software-team", "A library of areas", "--allow-exec"])
        .succeeds()
        .says("succeeded (tested)");

    assert_has!(provider.requests_by("engineer")[2], "test_area");
    write(cadre.file("taken/own.txt"), "Mine\n");
    cadre.ctl(&["apply", "last", "--into", "taken"]).exits(1).says("not an empty folder");
    cadre.ctl(&["apply", "last", "--into", "areas"]).succeeds();
    let git = |typed: &[&str]| {
        cadre
            .spawn_program("git".as_ref(), &[&["-C", "areas"], typed].concat())
            .finish()
            .succeeds()
            .stdout
    };
    assert_eq!(
        git(&["ls-files"]),
        "README.md\nSPEC.md\nshapes.py\ntests/__init__.py\ntests/test_shapes.py\n"
    );
    assert_eq!(
        (git(&["log", "--format=%s"]).lines().count(), git(&["status", "--short"])),
        (5, String::new())
    );
    assert_eq!(cadre.last()["applied"], true);
}

#[test]
fn a_job_has_the_work_that_it_builds_on_wherever_the_owner_has_put_that() {
    let ways: [fn(&Cadre, &Repo, &str); 3] = [
        |cadre, repo, id| {
            repo.git(&["switch", "--create", "trial"]);
            cadre.ctl(&["apply", id, "--squash"]).succeeds();
            repo.git(&["switch", "main"]);
        },
        |cadre, _, id| {
            cadre.ctl(&["apply", id, "--squash"]).succeeds();
            cadre.ctl(&["discard", id]).succeeds();
        },
        |cadre, repo, id| {
            repo.git(&["merge", &format!("cadre/{id}")]);
            repo.git(&["branch", "--delete", &format!("cadre/{id}")]);
            cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds().says("Freed 1 worktree");
        },
    ];
    for take in ways {
        let provider = Provider::playing(creating());
        let (cadre, repo) = (user(Cadre::using(&provider)), project());
        let first = add(&cadre, &repo, "a.txt", &[]);
        reaches(&cadre, &first, "succeeded");
        take(&cadre, &repo, &first);

        reaches(&cadre, &add(&cadre, &repo, "b.txt", &["--after", &first]), "succeeded");

        assert_eq!(
            (repo.show(&cadre.branch(), "a.txt"), &show(&cadre, &first)["applied"]),
            ("a.txt".to_owned(), &json!(true))
        );
    }
}

#[test]
fn the_owners_rebase_is_not_taken_for_the_teams_work() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    let id = add(&cadre, &repo, "a.txt", &[]);
    reaches(&cadre, &id, "succeeded");
    repo.commit(&[("own.txt", "Mine\n")]);
    repo.git(&["rebase", "main", &cadre.branch()]);
    repo.git(&["switch", "main"]);

    cadre.ctl(&["continue", &id, "Think again"]).exits(1).says("nothing was changed");
}

#[test]
fn work_from_nothing_cannot_drop_its_tests_or_leave_them_unrun() {
    let failing =
        Reply::write("shapes.py", Repo::CODE).and(Reply::write("test_shapes.py", Repo::TESTS));
    for (replies, why) in [
        (
            vec![
                failing,
                Reply::say("Done."),
                Reply::call("bash", json!({ "command": "rm test_shapes.py" })),
            ],
            "are gone",
        ),
        (
            vec![Reply::write("app.test.js", "throw new Error();\n")],
            "nothing would run the tests in app.test.js",
        ),
    ] {
        let provider = Provider::playing(Script::engineer(replies));

        Cadre::using(&provider)
            .ctl(&["run", "software-team", "Areas", "--allow-exec"])
            .exits(1)
            .says(why);
    }
}
