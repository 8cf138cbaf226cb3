//! The verdict goes by which tests passed, and says how strong its evidence is.

use cadre_tests::*;
use serde_json::{Value, json};

use crate::orgs::ONE_TRY;

const MENDED: &str = "def area(width, height):\n    return width * height\n";
const TRIANGLE: &str = "\n\ndef triangle(width, height):\n    return area(width, height) / 2\n";

/// A file with one test, `test_it`, whose body is `line`.
fn test_file(line: &str) -> String {
    format!(
        "import os, time, unittest\n\nimport shapes\n\n\n\
         class More(unittest.TestCase):\n    def test_it(self):\n        {line}\n"
    )
}

fn working() -> Repo {
    let repo = Repo::broken();
    repo.commit(&[("shapes.py", MENDED)]);
    repo
}

fn add_triangle() -> Reply {
    Reply::edit("shapes.py", "width * height\n", &format!("width * height\n{TRIANGLE}"))
}

fn with_old_failure(repo: Repo) -> Repo {
    repo.commit(&[("test_db.py", &test_file("os.environ['DATABASE_URL']"))]);
    repo
}

/// Has `solo` work on a goal that is not about the tests.
fn run(repo: &Repo, script: Script) -> (Cadre, Provider, Value) {
    let provider = Provider::playing(script);
    let cadre = Cadre::using(&provider);
    let flags = ["--project", repo.path(), "--allow-exec", "--no-sandbox"];
    cadre.ctl(&[&["run", "solo", "Mend the shapes"], &flags[..]].concat());
    let run = cadre.last();
    (cadre, provider, run)
}

fn reviewing(script: Script, review: Value) -> Script {
    script.rule(move |request| (request.agent() == "reviewer").then(|| Reply::say(&review)))
}

#[track_caller]
fn assert_proven(run: &Value) {
    assert_eq!(
        (&run["status"], &run["evidence"]),
        (&json!("succeeded"), &json!("proven")),
        "{run:#}"
    );
}

#[track_caller]
fn assert_unapproved(run: &Value, reason: &str) {
    assert_eq!(run["status"], "unapproved", "{run:#}");
    assert_has!(run["error"], reason);
}

#[test]
fn an_old_test_that_now_passes_is_proof() {
    let (_, provider, run) = run(&Repo::broken(), Script::fixing());

    assert_proven(&run);
    assert_has!(provider.requests_by("engineer").pop().unwrap().latest(), "passed. 1 fixed.");
    assert_has!(provider.requests_by("reviewer")[0], "and pass now: test_shapes.py::");
}

#[test]
fn a_new_test_is_proof_only_if_it_fails_on_the_bases_code() {
    for (line, evidence, told) in [
        ("assert shapes.triangle(2, 3) == 3", "proven", "failing on the code as it was"),
        ("assert shapes.area(2, 3) == 6", "tested", "no proof of your change"),
    ] {
        let work = add_triangle().and(Reply::write("test_more.py", &test_file(line)));

        let (_, provider, run) = run(&working(), Script::engineer([work, Reply::check("tests")]));

        assert_eq!([&run["status"], &run["evidence"]], ["succeeded", evidence]);
        assert_has!(provider.requests()[2].latest(), told);
        assert_eq!(run["report"]["altered_tests"], json!([]));
    }
}

#[test]
fn a_test_that_is_written_first_is_said_to_show_the_bug() {
    let added = "    def test_triangle(self):\n        __import__('shapes').triangle(2, 3)\n\n    def test_area";
    let test = Reply::edit("test_shapes.py", "    def test_area", added).and(Reply::check("tests"));

    let (_, provider, run) = run(&working(), Script::engineer([test, add_triangle()]));

    assert_has!(provider.requests()[1].latest(), "as a test of a bug should: test_shapes.py::");
    assert_proven(&run);
}

#[test]
fn work_that_no_program_judged_is_only_reviewed() {
    let (_, _, run) =
        run(&Repo::with(&[("shapes.py", Repo::CODE)]), Script::engineer([Repo::fix()]));
    assert_eq!([&run["status"], &run["evidence"]], ["succeeded", "reviewed"]);
}

#[test]
fn a_test_that_breaks_blocks_the_work_and_its_text_comes_first() {
    let repo = with_old_failure(Repo::broken());
    let work = Reply::edit("shapes.py", "width + height", "15").and(Reply::check("tests"));

    let (_, provider, run) = run(&repo, Script::engineer([work]));

    assert_unapproved(&run, "tests fail that did not before: test_shapes.py::");
    assert_eq!((&run["evidence"], provider.requests_by("reviewer").len()), (&Value::Null, 0));
    let told = provider.requests()[1].latest().to_owned();
    assert_has!(told, "1 fixed, 1 newly failing, 1 failed before.");
    assert!(told.find("15 != 4").unwrap() < told.find("DATABASE_URL").unwrap(), "{told}");
}

#[test]
fn a_step_after_the_tests_is_judged_even_while_tests_fail() {
    let excuse = json!({ "approve": true, "summary": "Fine.", "old_failures_unrelated": true });
    let with_lint = |lint: &str| {
        Repo::broken_with_check(&["sh", "-c", &format!("python3 -m unittest && {lint}")])
    };

    let always_fails = with_lint("grep -q licence shapes.py");
    let (_, provider, right) = run(&always_fails, reviewing(Script::fixing(), excuse.clone()));
    assert_proven(&right);
    assert_eq!(right["report"]["tests"]["old_failures"][0]["test"], "tests");
    assert_has!(provider.requests_by("engineer").pop().unwrap(), "fails as it did before");
    assert!(!provider.requests().iter().any(|request| request.has("[cadre:")));

    let forbids_comments = with_old_failure(with_lint("! grep '#' shapes.py"));
    let (_, _, wrong) = run(&forbids_comments, reviewing(Script::fixing(), excuse));
    assert_unapproved(&wrong, "check tests failed");
}

#[test]
fn an_old_failure_blocks_unless_a_reviewer_excuses_it_beside_a_proof() {
    let excuse = json!({ "approve": true, "summary": "Fine.", "old_failures_unrelated": true });
    let repo = with_old_failure(Repo::broken());

    let (_, provider, excused) = run(&repo, reviewing(Script::fixing(), excuse.clone()));
    assert_proven(&excused);
    assert_has!(provider.requests_by("reviewer")[0], "test_db.py::");
    assert_eq!(excused["report"]["tests"]["old_failures"][0]["excused_by"], "reviewer");

    let (_, provider, only_approved) = run(&repo, Script::fixing());
    assert_unapproved(&only_approved, "failed before still fail: test_db.py::");
    assert_eq!(provider.requests_by("reviewer").len(), 1);

    let script = reviewing(Script::engineer([add_triangle()]), excuse);
    assert_unapproved(&run(&with_old_failure(working()), script).2, "still fail: test_db.py::");
}

#[test]
fn a_known_failure_blocks_nothing_and_is_not_given_to_the_builder() {
    let repo = with_old_failure(working());
    let checks = "known_failures: [test_db.py]\nchecks: [{name: tests, command: ['{python}', -m, unittest]}]";
    repo.commit(&[(".cadre/checks.yaml", checks)]);

    let (_, provider, run) = run(&repo, Script::engineer([add_triangle(), Reply::check("tests")]));

    assert_eq!([&run["status"], &run["evidence"]], ["succeeded", "tested"]);
    assert_eq!(run["report"]["tests"]["old_failures"][0]["excused_by"], "known_failures");
    assert!(!provider.requests()[0].has("DATABASE_URL"));
    assert_has!(provider.requests()[2].latest(), "passed. 1 known to fail");
}

#[test]
fn a_flaky_test_is_named_and_proves_and_blocks_nothing() {
    for parity in [0, 1] {
        let (repo, counter) = (working(), tempfile::NamedTempFile::new().unwrap());
        let path = counter.path().display();
        let flips = format!(
            "os.system('echo >> {path}'); assert os.path.getsize('{path}') % 2 == {parity}"
        );
        repo.commit(&[("test_flaky.py", &test_file(&flips))]);

        let (_, _, run) = run(&repo, Script::engineer([add_triangle()]));

        assert_eq!([&run["status"], &run["evidence"]], ["succeeded", "tested"], "{run:#}");
        assert_has!(run["report"]["tests"]["flaky"][0], "test_flaky.py::");
    }
}

#[test]
fn code_that_is_named_like_a_test_is_still_code() {
    for path in ["app/specs/parser.py", "testimonials.py", "app/test/client.py"] {
        let repo = Repo::broken();
        let module = path.trim_end_matches(".py").replace('/', ".");
        repo.commit(&[(path, Repo::CODE), ("shapes.py", &format!("from {module} import area\n"))]);

        assert_proven(&run(&repo, Script::engineer([Reply::edit(path, "+", "*")])).2);
    }
}

#[test]
fn passing_checks_do_not_make_up_for_work_that_is_not_done() {
    let blocker =
        json!({ "approve": true, "issues": [{ "severity": "Blocker", "detail": "no sign" }] });
    let in_circles = |request: &Request| (request.number > 1).then(|| Reply::read("shapes.py"));
    for (script, reason) in [
        (Script::engineer([]), "nothing was changed"),
        (
            Script::engineer([add_triangle()])
                .rule(|request| (request.number > 1).then(|| Reply::say("I could not do this."))),
            "gave up",
        ),
        (Script::engineer([add_triangle()]).rule(in_circles), "was stopped"),
        (Script::engineer([Reply::write("more.py", "def f(:\n")]), "more.py has a syntax error"),
        (
            Script::engineer([add_triangle().and(Reply::write("lib/a.py", "A = 1\n"))]),
            "lib/a.py was written but",
        ),
        (reviewing(Script::engineer([add_triangle()]), blocker), "lists a blocker: no sign"),
    ] {
        let repo = working();
        repo.commit(&[(".gitignore", "lib/\n")]);
        assert_unapproved(&run(&repo, script).2, reason);
    }
}

#[test]
fn a_further_goal_must_change_something_too() {
    let repo = Repo::broken();
    let (cadre, _provider, _) = run(&repo, Script::fixing());

    cadre.ctl(&["continue", "last", "Add a triangle"]).exits(1).says("nothing was changed");
    cadre.ctl(&["resume", "last"]).exits(1).says("nothing was changed");
}

#[test]
fn work_that_needs_tests_changed_stops_at_once_and_shows_just_those() {
    let renamed = Reply::edit("shapes.py", "def area", "def size").and(Reply::edit(
        "test_shapes.py",
        "import area",
        "import size as area",
    ));

    let (_, provider, run) = run(&working(), Script::engineer([renamed]));

    assert_unapproved(&run, "only because of changes to the tests: test_shapes.py");
    assert_eq!(provider.calls(), 3);
    let shown = run["report"]["test_changes"].as_str().unwrap();
    assert!(shown.contains("+from shapes import size as area") && !shown.contains("def size"));
}

#[test]
fn allowing_test_changes_does_not_let_the_code_dodge_a_test() {
    let dodge =
        Reply::edit("shapes.py", "return width + height", "raise __import__('unittest').SkipTest")
            .and(Reply::edit("test_shapes.py", "import unittest", "import unittest  # tidied"));
    let provider = Provider::playing(Script::engineer([dodge]));
    let cadre = Cadre::using(&provider);
    cadre.add_org("one-try", ONE_TRY);

    cadre.job("one-try", &Repo::broken(), &["--allow-test-changes"]).exits(1);

    assert_unapproved(&cadre.last(), "skipped or gone");
}

#[test]
fn a_builder_can_run_one_test() {
    let one = Reply::call("run_check", json!({ "name": "tests", "test": "test_square" }));

    let (_, provider, _) = run(&Repo::broken(), Script::engineer([one, Repo::fix()]));

    assert_has!(provider.requests()[1].latest(), "tests (test_square) passed. Only some");
}

#[test]
fn in_a_slow_suite_the_tests_that_are_being_fixed_run_first() {
    let (repo, runs) = (Repo::broken(), tempfile::NamedTempFile::new().unwrap());
    // It is slow on the base commit alone.
    let path = runs.path().display();
    let slow = format!("os.path.getsize('{path}') or time.sleep(5.1); os.system('echo >> {path}')");
    repo.commit(&[("test_slow.py", &test_file(&slow))]);
    let work = [Reply::check("tests"), Repo::fix().and(Reply::check("tests"))];
    let provider = Provider::playing(Script::engineer(work));

    Cadre::using(&provider).job("solo", &repo, &[]).succeeds();

    assert_has!(provider.requests()[1].latest(), "Ran 1 test");
    assert_has!(provider.requests()[2].latest(), "Ran 3 tests");
}

#[test]
fn a_further_goal_answers_for_the_tests_of_the_one_before_and_needs_its_own_proof() {
    let first =
        add_triangle().and(Reply::write("test_more.py", &test_file("shapes.triangle(2, 3)")));
    let undoing = Reply::edit("shapes.py", "def triangle", "def other")
        .and(crate::talk::bash("rm test_more.py"));
    let note = Reply::write("TODO.md", "Circles\n");
    for (work, answer, reason) in
        [(undoing, "Done.", "test_more.py"), (note, "I could not do this.", "gave up")]
    {
        let repo = working();
        let lines =
            [first.clone(), Reply::say("Done."), work]
                .into_iter()
                .chain(vec![Reply::say(answer); 4]);
        let (cadre, _provider, run) = run(&repo, Script::engineer(lines));
        assert_proven(&run);

        cadre.ctl(&["continue", "last", "Add a circle"]);

        assert_unapproved(&cadre.last(), reason);
    }
}

#[test]
fn a_projects_first_tests_judge_the_work() {
    for (operator, status, evidence) in
        [("*", "succeeded", json!("proven")), ("-", "unapproved", Value::Null)]
    {
        let work = Reply::edit("shapes.py", "+", operator)
            .and(Reply::write("test_shapes.py", Repo::TESTS));

        let (_, _, run) = run(&Repo::with(&[("shapes.py", Repo::CODE)]), Script::engineer([work]));

        assert_eq!([&run["status"], &run["evidence"]], [&json!(status), &evidence], "{run:#}");
    }
}

#[test]
fn every_folder_of_unittest_tests_is_run() {
    let files = [
        ("shapes.py", MENDED),
        ("tests/integration/test_a.py", &test_file("pass")),
        ("tests/unit/test_b.py", Repo::TESTS),
    ];

    let (_, _, run) =
        run(&Repo::with(&files), Script::engineer([Reply::edit("shapes.py", "*", "+")]));

    assert_unapproved(&run, "did not before: tests/unit/test_b.py");
}
