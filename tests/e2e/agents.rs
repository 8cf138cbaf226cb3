//! An agent's tools, replies and budget.

use cadre_tests::*;
use serde_json::json;

use crate::orgs::{lone_engineer, pages};

#[test]
fn refused_calls_go_back_to_the_model_as_help() {
    let mistakes = [
        Reply::write("../outside.txt", "Out of bounds."),
        Reply::write(".git/config", "[core]"),
        Reply::write(".cadre/checks.yaml", "checks: []"),
        Reply::call("browse", json!({ "command": "touch made-by-a-command" })),
        Reply::check("touch made-by-a-command"),
        Reply::edit("shapes.py", "return width - height", "return 0"),
        Reply::call("read_file", json!({})),
    ];
    let provider = Provider::playing(Script::engineer([
        mistakes.into_iter().reduce(Reply::and).unwrap(),
        Repo::fix(),
    ]));
    let (cadre, repo) = (Cadre::using(&provider), Repo::broken());

    cadre.job("solo", &repo, &[]).succeeds().says("refused");

    let request = &provider.requests()[1];
    let help = ["..", ".git", ".cadre", "edit_file", "tests", "return width + height", "path"];
    assert_eq!(request.results().len(), help.len());
    for (result, help) in request.results().into_iter().zip(help) {
        assert_has!(result, "Error: ", help);
    }
    assert_eq!(repo.changed_on(&cadre.branch()), ["shapes.py"]);
    assert!(!cadre.workspace().with_file_name("outside.txt").exists());
}

#[test]
fn an_answer_that_is_not_json_gets_one_repair() {
    let script =
        Script::fixing().agent("reviewer", [Reply::say("Looks fine to me."), Reply::approve()]);
    let provider = Provider::playing(script);

    Cadre::using(&provider).job("solo", &Repo::broken(), &[]).succeeds();

    let reviews = provider.requests_by("reviewer");
    assert_eq!(reviews.len(), 2);
    assert_has!(reviews[1], "Looks fine to me.");
    assert_has!(reviews[1].latest(), "JSON");
}

#[test]
fn a_plan_that_stays_unreadable_fails_the_run_before_any_work() {
    let provider = Provider::playing(
        Script::default().agent("lead", [Reply::say("Hmm."), Reply::say("Well.")]),
    );
    let cadre = Cadre::using(&provider);

    cadre.job("project-finisher", &Repo::broken(), &[]).exits(1).says("no usable plan");

    assert_eq!(cadre.last()["status"], "failed");
    assert_eq!(provider.calls(), 2);
}

#[test]
fn a_budget_stops_a_run_and_more_calls_finish_it_from_there() {
    let provider = Provider::playing(Script::engineer(pages(4)));
    let cadre = Cadre::using(&provider);
    cadre.add_org("thrifty", lone_engineer("max_calls: 3"));

    cadre.ctl(&["run", "thrifty", "Four pages"]).exits(1).says("--add-calls");
    assert_eq!(cadre.last()["status"], "stopped");
    assert_eq!(provider.calls(), 3);

    cadre.ctl(&["resume", "last", "--add-calls", "2"]).succeeds();
    assert_eq!(provider.calls(), 5);
    assert_eq!(read(cadre.workspace().join("page-4.txt")), "Page 4\n");
}

#[test]
fn a_failing_provider_hands_the_conversation_to_another() {
    let failing = Provider::playing(Script::engineer(pages(1)).rule(|request| {
        (request.number > 1).then(|| Reply::error(503, "The server is overloaded"))
    }));
    let spare = Provider::playing(Script::default());
    let cadre = Cadre::new([
        failing.entry("first").model("ash", json!({ "priority": 1 })),
        spare.entry("spare").model("birch", json!({})),
    ]);
    cadre.add_org("writer", lone_engineer(""));

    cadre.ctl(&["run", "writer", "A page"]).succeeds().says("overloaded");

    assert_eq!(spare.calls(), 1);
    assert_has!(spare.requests()[0].latest(), "page-1.txt");
}
