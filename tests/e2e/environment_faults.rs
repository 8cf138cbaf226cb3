//! Checks that fail because of where they run, and `cadrectl checks run`, which shows that.

use cadre_tests::*;
use serde_json::{Value, json};

fn fixing() -> (Provider, Cadre) {
    let provider = Provider::playing(Script::engineer([Repo::fix()]));
    let cadre = Cadre::using(&provider);
    (provider, cadre)
}

fn checks_run(cadre: &Cadre, repo: &Repo) -> Value {
    let ran = cadre.ctl(&["checks", "run", "--project", repo.path(), "--no-sandbox", "--json"]);
    serde_json::from_str(&ran.exits(1).stdout).unwrap()
}

#[test]
fn a_missing_runner_spends_no_call_and_resume_tries_again() {
    let (provider, mut cadre) = fixing();
    let bin = cadre.file("bin");
    std::fs::create_dir(&bin).unwrap();
    cadre.put_first_on_path(&bin);
    let repo = Repo::broken_with_check(&["sh", "-c", "nose2 -m unittest"]);

    cadre.job("solo", &repo, &[]).exits(1).says("nose2 is not installed").says("cadrectl resume");
    assert_eq!(provider.calls(), 0);

    write(bin.join("nose2"), "#!/bin/sh\nexec python3 \"$@\"\n");
    cadre.spawn_program("chmod".as_ref(), &["+x", "bin/nose2"]).finish().succeeds();
    cadre.ctl(&["resume", "last"]).succeeds();
}

#[test]
fn an_ignored_file_is_named_by_a_run_and_by_checks_run_alike() {
    let (provider, cadre) = fixing();
    let repo = Repo::broken_with_check(&["sh", "-c", "cat local.ini && python3 -m unittest"]);
    repo.commit(&[(".gitignore", "*.ini\n"), ("local.ini", "")]);

    cadre.job("solo", &repo, &[]).exits(1).says("git add -f local.ini");

    let check = &checks_run(&cadre, &repo)["checks"][0];
    assert_has!(check["fault"], "local.ini, which git ignores");
    assert_eq!((&check["stops_runs"], provider.calls()), (&json!(true), 0));
}

#[test]
fn a_module_that_is_still_to_be_written_is_no_fault() {
    let code = "def area(width, height):\n    return width * height\n";
    let provider = Provider::playing(Script::engineer([Reply::write("shapes.py", code)]));

    Cadre::using(&provider)
        .job("solo", &Repo::with(&[("test_shapes.py", Repo::TESTS)]), &[])
        .succeeds();
}

#[test]
fn checks_run_needs_no_provider_sees_only_the_commit_and_leaves_nothing() {
    let (cadre, repo) = (Cadre::new([]), Repo::broken());
    write(repo.file("shapes.py"), Repo::CODE.replace('+', "*"));
    let before = (repo.owners_state(), repo.git(&["branch"]), repo.git(&["worktree", "list"]));

    let ran = checks_run(&cadre, &repo);
    let text = cadre.ctl(&["checks", "run", "--project", repo.path(), "--no-sandbox"]);

    text.exits(1).says("test_area");
    assert_eq!([&ran["passed"], &ran["checks"][0]["fault"]], [&json!(false), &Value::Null]);
    let tests = ran["checks"][0]["tests"].as_array().unwrap();
    assert_eq!(Vec::from_iter(tests.iter().map(|it| &it["outcome"])), ["failed", "passed"]);
    assert_has!(tests[0]["id"], "test_area");
    assert_eq!(
        before,
        (repo.owners_state(), repo.git(&["branch"]), repo.git(&["worktree", "list"]))
    );
    assert_eq!(cadre.ctl(&["runs", "--json"]).json(), json!([]));
    let left = |folder| std::fs::read_dir(cadre.home().join(folder)).map_or(0, Iterator::count);
    assert_eq!(["runs", "cache/builds"].map(left), [0, 0]);
}
