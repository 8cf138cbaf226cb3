//! Code does what needs no judgement, so that no request is spent on it.

use cadre_tests::*;

fn run(org: &str, goal: &str, repo: &Repo, script: Script) -> (Provider, Cadre, Output) {
    let provider = Provider::playing(script);
    let cadre = Cadre::using(&provider);
    let output =
        cadre.ctl(&["run", org, goal, "--project", repo.path(), "--allow-exec", "--no-sandbox"]);
    (provider, cadre, output)
}

#[test]
fn a_failing_test_costs_one_edit_and_one_review_in_either_team() {
    for org in ["solo", "project-finisher"] {
        for fix in [Repo::fix(), Repo::fix().and(Reply::check("tests"))] {
            let repo = Repo::broken();

            let (provider, cadre, output) =
                run(org, "Make the tests pass", &repo, Script::engineer([fix]));

            let output = output.succeeds().says("Changed shapes.py.");
            assert_eq!(output.stdout.matches("engineer     running check").count(), 1, "{output}");
            let agents = Vec::from_iter(provider.requests().iter().map(|it| it.agent().to_owned()));
            assert_eq!(agents, ["engineer", "reviewer"]);
            repo.assert_fixed_on(&cadre.branch());
        }
    }
}

#[test]
fn a_goal_that_asks_for_more_goes_on_after_the_tests_pass() {
    let (repo, notes) = (Repo::broken(), Reply::write("NOTES.md", "Areas multiply.\n"));

    let (provider, cadre, output) = run(
        "solo",
        "Make the tests pass and add notes",
        &repo,
        Script::engineer([Repo::fix(), notes]),
    );

    output.succeeds();
    assert_has!(provider.requests()[1].latest(), "Check tests passed. 1 fixed.");
    assert_eq!(repo.changed_on(&cadre.branch()), ["NOTES.md", "shapes.py"]);
}

#[test]
fn a_command_beside_the_fix_is_heard_before_the_task_ends() {
    let generate = Reply::call("bash", serde_json::json!({ "command": "echo $((6 * 7)) errors" }));
    let provider = Provider::playing(Script::engineer([Repo::fix().and(generate)]));
    let (cadre, repo) = (Cadre::using(&provider), Repo::broken());
    if !cadre.has_sandbox() {
        return skip("this machine has no sandbox");
    }

    cadre
        .ctl(&["run", "solo", "Make the tests pass", "--project", repo.path(), "--allow-exec"])
        .succeeds();

    assert_has!(provider.requests()[1], "You are engineer", "42 errors");
}

#[test]
fn a_builder_that_answers_a_review_is_not_cut_short() {
    let rework = [Repo::fix(), Reply::write("a.md", "A\n"), Reply::write("b.md", "B\n")];
    let script = Script::engineer(rework).agent("reviewer", [Reply::reject("Write a.md and b.md")]);
    let repo = Repo::broken();

    let (_, cadre, output) = run("solo", "Make the tests pass", &repo, script);

    output.succeeds();
    assert_eq!(repo.changed_on(&cadre.branch()), ["a.md", "b.md", "shapes.py"]);
}

#[test]
fn a_new_failure_comes_with_the_code_that_it_names() {
    let repo = Repo::broken();
    repo.commit(&[("units/metric.py", "def scale(size):\n    return size / ZERO_POINT\n")]);
    let through_scale = Reply::edit(
        "shapes.py",
        "width + height",
        "__import__('units.metric').metric.scale(width)",
    );

    let (provider, ..) =
        run("solo", "Make the tests pass", &repo, Script::engineer([through_scale]));

    assert_has!(provider.requests()[1], "newly failing", "def scale(size):");
}

#[test]
fn an_attempt_that_goes_nowhere_gives_way_to_a_clean_one_on_another_model() {
    let wrong = Reply::write("helper.py", "HELPS = False\n");
    let script = Script::default().rule(move |request| match request.agent() {
        "engineer" if request.has("Attempt 1:") => Some(Repo::fix()),
        "engineer" if request.number == 1 => Some(wrong.clone()),
        "engineer" => Some(Reply::read("shapes.py")),
        _ => None,
    });
    let repo = Repo::broken();

    let (provider, cadre, output) = run("solo", "Make the tests pass", &repo, script);

    output.succeeds().says("Start again");
    assert_eq!(repo.changed_on(&cadre.branch()), ["shapes.py"]);
    assert_has!(provider.requests_by("engineer").pop().unwrap(), "None so far.", "8 != 15");
}

#[test]
fn a_goal_of_any_length_keeps_what_it_asks() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    let log =
        String::from_iter((0..12_000).map(|n| format!("12:00:{n} DEBUG pool checked out {n}\n")));
    let goal = format!("{log}The area of a rectangle is wrong, so please mend that.\n{log}");

    cadre
        .ctl_with_input(&["run", "solo", "-", "--project", repo.path(), "--allow-exec"], &goal)
        .succeeds();

    assert_has!(provider.requests()[0], "The area of a rectangle is wrong");
}
