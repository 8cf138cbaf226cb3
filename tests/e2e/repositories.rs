//! Ordinary repositories, and awkward ones, with no set-up.

use std::fs;

use cadre_tests::*;
use serde_json::json;

fn fixing() -> (Provider, Cadre) {
    let provider = Provider::playing(Script::engineer([Repo::fix()]));
    let cadre = Cadre::using(&provider);
    (provider, cadre)
}

#[test]
fn with_no_checks_file_the_tests_are_found_shown_and_used() {
    let (provider, cadre) = fixing();
    let repo = Repo::with(&[("shapes.py", Repo::CODE), ("test_shapes.py", Repo::TESTS)]);

    cadre.job("solo", &repo, &[]).succeeds().says("test");

    let report = &cadre.last()["report"];
    assert_eq!(
        [&report["checks_before"][0]["passed"], &report["checks_after"][0]["passed"]],
        [false, true]
    );
    assert_has!(provider.requests()[0], "test_area");
    assert_eq!(repo.changed_on(&cadre.branch()), ["shapes.py"]);

    cadre.ctl(&["checks", "init", "--project", repo.path()]).succeeds();
    assert_has!(read(repo.file(".cadre/checks.yaml")), "{python}");
}

#[test]
fn a_check_that_cannot_start_spends_no_quota() {
    let (provider, cadre) = fixing();

    cadre
        .job("solo", &Repo::broken_with_check(&["no-such-test-runner"]), &[])
        .exits(1)
        .says("no-such-test-runner");

    assert_eq!(provider.calls(), 0);
}

#[test]
fn setup_fetches_what_the_checks_need_and_it_stays_out_of_the_commit() {
    let ((_provider, cadre), repo) = (fixing(), Repo::broken());
    let checks = json!({
        "setup": ["sh", "-c", "mkdir -p node_modules && touch node_modules/fetched"],
        "checks": [{ "name": "tests", "command": ["sh", "-c", "test -e node_modules/fetched && python3 -m unittest"] }],
    });
    repo.commit(&[(".cadre/checks.yaml", &checks.to_string()), (".gitignore", "node_modules/\n")]);

    cadre.job("solo", &repo, &[]).succeeds();

    assert_eq!(repo.changed_on(&cadre.branch()), ["shapes.py"]);
    assert!(!repo.file("node_modules").exists());
}

#[test]
fn the_owners_ignored_dependencies_are_usable_from_the_worktree() {
    let (_provider, cadre) = fixing();
    let repo = Repo::broken_with_check(&[
        "sh",
        "-c",
        "test -e node_modules/dep/index.js && python3 -m unittest",
    ]);
    repo.commit(&[
        (".gitignore", "node_modules/\n"),
        ("package.json", "{}"),
        ("node_modules/dep/index.js", ""),
    ]);

    cadre.job("solo", &repo, &[]).succeeds();

    assert_eq!(repo.changed_on(&cadre.branch()), ["shapes.py"]);
}

#[test]
fn a_sub_folder_can_be_the_project() {
    let (_provider, cadre) = fixing();
    let repo = Repo::with(&[
        ("app/shapes.py", Repo::CODE),
        ("app/test_shapes.py", Repo::TESTS),
        ("README.md", ""),
    ]);

    let project = format!("{}/app", repo.path());
    cadre
        .ctl(&["run", "solo", Repo::GOAL, "--project", &project, "--allow-exec", "--no-sandbox"])
        .succeeds();

    assert_eq!(repo.changed_on(&cadre.branch()), ["app/shapes.py"]);
    assert_eq!(cadre.last()["report"]["checks_after"][0]["passed"], true);
}

#[test]
fn a_project_inside_a_repository_is_found_and_judges_the_work() {
    for (fix, status) in [("width * height", "succeeded"), ("width - height", "unapproved")] {
        let edit = Reply::edit("api/shapes.py", "width + height", fix);
        let provider = Provider::playing(Script::engineer([edit]));
        let cadre = Cadre::using(&provider);
        cadre.add_org("one-try", crate::orgs::ONE_TRY);
        let repo = Repo::with(&[
            ("api/pyproject.toml", ""),
            ("api/shapes.py", Repo::CODE),
            ("api/test_shapes.py", Repo::TESTS),
            (".cadre/checks.yaml", "known_failures: [none]"),
        ]);

        cadre.job("one-try", &repo, &[]).says("api-unittest");

        assert_eq!(cadre.last()["status"], status);
    }
}

#[test]
fn a_checks_file_that_says_nothing_is_refused() {
    let (provider, cadre) = fixing();
    for text in ["", "# To do\n", "checks:\n", "checks: []"] {
        let repo = Repo::with(&[("shapes.py", Repo::CODE), (".cadre/checks.yaml", text)]);
        assert_has!(
            cadre.job("solo", &repo, &[]).text(),
            ".cadre/checks.yaml is empty",
            "delete it"
        );
    }
    assert_eq!(provider.calls(), 0);
}

#[test]
fn no_identity_failing_hooks_and_broken_signing_do_not_stop_a_commit() {
    let ((_provider, cadre), repo) = (fixing(), Repo::broken());
    repo.git(&["config", "--remove-section", "user"]);
    repo.git(&["config", "commit.gpgsign", "true"]);
    repo.git(&["config", "gpg.program", "false"]);
    for hook in ["pre-commit", "commit-msg", "post-checkout", "reference-transaction"] {
        repo.add_hook(hook, &format!("touch {:?}; exit 1", cadre.file("a-hook-ran")));
    }

    cadre.job("solo", &repo, &[]).succeeds();

    repo.assert_fixed_on(&cadre.branch());
    assert!(!cadre.file("a-hook-ran").exists());
}

#[test]
fn litter_and_keys_stay_out_of_commits() {
    let key = format!("gsk_{}", "Zq7Lm2Xc9Vb4".repeat(4));
    let changes = Repo::fix()
        .and(Reply::write("NOTES.md", "Areas multiply.\n"))
        .and(Reply::write("client.py", &format!("KEY = '{key}'\n")));
    let provider = Provider::playing(Script::engineer([changes, Reply::check("tests")]));
    let cadre = Cadre::using(&provider);
    let litter =
        "mkdir -p __pycache__ .pytest_cache; touch __pycache__/a.pyc .pytest_cache/v .coverage";
    let script = format!(
        "python3 -m unittest || exit; {litter}; echo {}''{} > settings.txt",
        &key[..4],
        &key[4..]
    );
    let repo = Repo::broken_with_check(&["sh", "-c", &script]);

    cadre.job("solo", &repo, &[]).exits(1).says("client.py was written but is not on the branch");

    assert_eq!(repo.changed_on(&cadre.branch()), ["NOTES.md", "shapes.py"]);
    assert_lacks!(repo.git(&["log", "--all", "--patch"]), &key);
    assert_has!(cadre.last()["report"]["kept_out"], "client.py");
}

#[test]
fn a_misnamed_checks_file_is_refused_with_its_new_name() {
    let (provider, cadre) = fixing();
    for name in
        [".cadre/checks.yml", ".cadre/Checks.yaml", ".Cadre/checks.YML", ".cadre/checks.yaml.txt"]
    {
        let repo = Repo::with(&[("shapes.py", Repo::CODE), (name, "checks: []")]);
        assert_has!(cadre.job("solo", &repo, &[]).text(), name, "rename it to .cadre/checks.yaml");
    }
    assert_eq!(provider.calls(), 0);
}

#[test]
fn an_edit_keeps_a_files_encoding_and_line_ends() {
    let ((_provider, cadre), repo) = (fixing(), Repo::broken());
    let latin = |code: &str| {
        [
            b"# coding: latin-1\r\n# Fl\xe4che\r\ndef area(width, height):\r\n    return ",
            code.as_bytes(),
        ]
        .concat()
    };
    write(repo.file("shapes.py"), latin("width + height"));
    repo.commit(&[]);

    cadre.job("solo", &repo, &[]).succeeds();

    repo.git(&["merge", "--ff-only", &cadre.branch()]);
    assert_eq!(
        fs::read(repo.file("shapes.py")).unwrap(),
        latin("height * width  # in square units")
    );
}

#[test]
fn by_default_a_check_can_neither_read_nor_write_the_owners_home() {
    let (_provider, cadre) = fixing();
    if !cadre.has_sandbox() {
        return skip("this machine has no sandbox");
    }
    let (diary, config, dropped) =
        (cadre.file("user/diary"), cadre.home().join("config.yaml"), cadre.file("user/dropped"));
    write(&diary, "Dear diary");
    let repo = Repo::broken_with_check(&[
        "sh",
        "-c",
        &format!("cat {diary:?} {config:?}; touch {dropped:?}; python3 -m unittest"),
    ]);
    let checks_said = || cadre.last()["report"]["checks_before"][0]["output"].clone();

    cadre.ctl(&["run", "solo", Repo::GOAL, "--project", repo.path(), "--allow-exec"]).succeeds();
    assert_lacks!(checks_said(), "Dear diary", "base_url");
    assert!(!dropped.exists());

    // The same check does reach them when the owner chooses to run it bare.
    cadre.job("solo", &repo, &[]);
    assert_has!(checks_said(), "Dear diary", "base_url");
    assert!(dropped.exists());
}

#[test]
fn a_container_check_gets_the_variables_that_it_names_and_no_other_check_does() {
    let (_provider, mut cadre) = fixing();
    let (engine, seen) = (cadre.file("bin/podman"), cadre.file("seen"));
    write(&engine, format!("#!/bin/sh\necho \"$@\" >>'{}'\n", seen.display()));
    std::fs::set_permissions(&engine, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    cadre.put_first_on_path(engine.parent().unwrap());
    cadre.set_variable("SHOP_REGION", "north-by-east");
    cadre.set_variable("SHOP_OTHER", "not-asked-for");
    let checks = "checks:
  - {name: tests, command: [sh, -c, 'test -z \"$SHOP_REGION\"']}
  - {name: boxed, command: [check], runner: podman, image: box, allow_unpinned: true, env: [SHOP_REGION]}
";
    let repo = Repo::broken();
    repo.commit(&[(".cadre/checks.yaml", checks)]);

    cadre.job("solo", &repo, &[]).succeeds();

    assert_has!(read(&seen), "--env=SHOP_REGION=north-by-east");
    assert_lacks!(read(&seen), "not-asked-for");
}

#[test]
fn a_checks_file_of_any_excess_is_refused_with_its_own_limit() {
    let cadre = Cadre::new([]);
    for mebibytes in [2, 9] {
        let repo = Repo::with(&[(".cadre/checks.yaml", &"#\n".repeat(mebibytes << 19))]);
        let refusal = cadre.ctl(&["checks", "init", "--print", "--project", repo.path()]).exits(1);
        assert_has!(refusal.stderr, "checks.yaml", "larger than 1 MiB");
    }
}
