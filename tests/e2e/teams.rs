//! Reviewers, managers, councils and builders that work side by side.

use std::path::Path;

use cadre_tests::*;
use serde_json::{Value, json};

#[test]
fn a_reviewer_is_of_another_family_and_sees_the_diff_but_not_the_builders_account() {
    let provider =
        Provider::playing(Script::engineer([Repo::fix(), Reply::say("Trust me, it is flawless.")]));
    let cadre = Cadre::using(&provider);

    cadre.job("solo", &Repo::broken(), &[]).succeeds().says("another family");

    let review = &provider.requests_by("reviewer")[0];
    assert!(
        provider.requests_by("engineer").iter().all(|request| request.model() != review.model())
    );
    assert_has!(
        review,
        "-    return width + height",
        "+    return height * width",
        "tests: passed"
    );
    assert_lacks!(review, "flawless");
    assert_eq!(review.tools(), ["read_file", "search"]);
}

#[test]
fn with_one_family_the_run_says_that_the_review_was_not_independent() {
    let provider = Provider::playing(Script::fixing());
    let cadre = Cadre::new([provider.entry("free").model("ash", json!({}))]);

    cadre.job("solo", &Repo::broken(), &[]).succeeds().says("own family");

    assert_eq!(cadre.last()["report"]["reviews"][0]["independent"], false);
}

#[test]
fn failing_work_is_not_reviewed_and_each_setback_reaches_the_builder() {
    let done = || Reply::say("Done.");
    let rounds = [done(), Repo::fix(), done(), Reply::write("NOTES.md", "Units.\n"), done()];
    let provider = Provider::playing(
        Script::engineer(rounds).agent("reviewer", [Reply::reject("Explain the units")]),
    );

    Cadre::using(&provider).job("solo", &Repo::broken(), &[]).succeeds();

    let requests = provider.requests();
    let speakers: Vec<_> = requests.iter().map(Request::agent).collect();
    assert_eq!(
        speakers,
        ["engineer", "engineer", "engineer", "reviewer", "engineer", "engineer", "reviewer"]
    );
    assert_has!(requests[1], "not accepted", "test_area");
    assert_has!(requests[4], "Explain the units");
}

#[test]
fn a_task_starts_when_its_own_dependencies_end_and_is_given_their_results() {
    let plan = Reply::plan(&[
        ("last", "dee", &["slow", "next"]),
        ("slow", "ann", &[]),
        ("quick", "bob", &[]),
        ("next", "cy", &["quick"]),
    ]);
    let sign = |request: &Request| {
        (request.agent() != "lead").then(|| Reply::say(format!("{}'s result", request.agent())))
    };
    let provider = Provider::playing(Script::default().agent("lead", [plan]).rule(sign));
    let cadre = Cadre::using(&provider);
    cadre.add_org(
        "crew",
        "agents: [{id: lead, role: Lead}, {id: ann, role: A}, {id: bob, role: B}, {id: cy, role: C}, {id: dee, role: D}]
budget: {max_parallel: 3}
workflow: {manager: lead, workers: [ann, bob, cy, dee]}
",
    );
    let slow = provider.hold(|request| request.agent() == "ann");
    let terminal = cadre.spawn(&["run", "crew", "Go"]);

    terminal.wait_for_text("task next done");
    assert!(provider.requests_by("dee").is_empty());
    slow.release();

    terminal.finish().succeeds();
    assert_has!(provider.requests_by("cy")[0], "bob's result");
    assert_has!(provider.requests_by("dee")[0], "ann's result", "cy's result");
    assert_eq!(provider.calls(), 6);
}

/// Has a council of three sit, and returns its `decision.json`.
fn council(rule: &str, votes: [&str; 3], chair: &[Value]) -> (Provider, Value) {
    let options = json!({ "options": [{ "title": "Postgres", "summary": "Big." }, { "title": "SQLite", "summary": "Small." }] });
    let mut script =
        Script::default().agent("chair", [&options].into_iter().chain(chair).map(Reply::say));
    for (member, choice) in ["ann", "bob", "cy"].into_iter().zip(votes) {
        let vote = json!({ "choice": choice, "confidence": 0.8, "reason": "It fits." });
        script = script.agent(
            member,
            [Reply::say(format!("Idea of {member}")), Reply::say("A critique"), Reply::say(vote)],
        );
    }
    let provider = Provider::playing(script);
    let cadre = Cadre::new([provider
        .entry("free")
        .model("ash", json!({}))
        .model("birch", json!({}))
        .model("cedar", json!({}))]);
    let agents = "agents: [{id: chair, role: Chair}, {id: ann, role: A}, {id: bob, role: B}, {id: cy, role: C}]";
    cadre.add_org(
        "board",
        format!(
            "{agents}\nworkflow: {{members: [ann, bob, cy], chair: chair, rounds: 1, rule: {rule}}}"
        ),
    );

    cadre.ctl(&["run", "board", "Which database?"]).succeeds();

    let folder = cadre.workspace().with_file_name("");
    let record = |name: &str| {
        read(files_under(&folder).iter().find(|file| file.ends_with(Path::new(name))).unwrap())
    };
    assert_has!(record("DECISION.md"), "## Votes");
    (provider, serde_json::from_str(&record("decision.json")).unwrap())
}

#[test]
fn a_council_proposes_blind_on_different_families_and_code_counts_the_votes() {
    let (provider, decision) = council("majority", ["B", "A", "B"], &[json!("I say that A won.")]);

    assert_eq!([&decision["winner"], &decision["decided_by"]], ["B", "vote"]);
    assert_eq!(decision["counts"], json!({ "A": 1, "B": 2 }));
    let requests = provider.requests();
    let (proposals, critique) = (&requests[..3], &requests[3]);
    assert!(proposals.iter().all(|request| !request.has("Idea")));
    assert_eq!(critique.to_string().matches("Idea").count(), 3);
    let mut models: Vec<_> = proposals.iter().map(Request::model).collect();
    models.sort_unstable();
    assert_eq!(models, ["ash", "birch", "cedar"]);
}

#[test]
fn the_chair_decides_when_the_rule_is_not_met() {
    let (_, decision) = council(
        "unanimous",
        ["B", "A", "B"],
        &[json!({ "choice": "B", "reason": "Most want it." })],
    );

    assert_eq!([&decision["winner"], &decision["decided_by"]], ["B", "chair"]);
}

#[test]
fn parallel_builders_work_apart_and_a_conflict_goes_back_to_one_of_them() {
    let add = |name: &str| {
        [
            Reply::edit("crew.txt", "nobody", name).and(Reply::write(&format!("{name}.txt"), name)),
            Reply::say("Done."),
        ]
    };
    let resolve = |request: &Request| {
        let is_asked = request.has("These files conflict") && request.results().is_empty();
        is_asked.then(|| Reply::write("crew.txt", "ann and bob\n"))
    };
    let provider = Provider::playing(
        Script::default().agent("ann", add("ann")).agent("bob", add("bob")).rule(resolve),
    );
    let cadre = Cadre::using(&provider);
    cadre.add_org(
        "pair",
        "agents:
  - {id: ann, role: A, tools: [write_file, edit_file]}
  - {id: bob, role: B, tools: [write_file, edit_file]}
workflow:
  type: parallel
  steps: [{builder: ann, task: Sign on, checks: [all]}, {builder: bob, task: Sign on, checks: [all]}]
",
    );
    let check = format!("cat crew.txt >> {:?}", cadre.file("checked"));
    let checks =
        json!({ "checks": [{ "name": "tests", "command": ["sh", "-c", check] }] }).to_string();
    let repo = Repo::with(&[("crew.txt", "nobody\n"), (".cadre/checks.yaml", &checks)]);
    let have_edited = ["ann", "bob"].map(|id| {
        provider.hold(move |request| request.agent() == id && !request.results().is_empty())
    });
    let terminal = cadre.start_job("pair", &repo, &[]);

    have_edited.iter().for_each(Hold::wait_for_call);
    have_edited.into_iter().for_each(Hold::release);

    terminal.finish().succeeds();
    let branch = cadre.branch();
    assert!(
        provider
            .requests()
            .iter()
            .flat_map(Request::results)
            .all(|result| !result.starts_with("Error"))
    );
    assert_eq!(repo.changed_on(&branch), ["ann.txt", "bob.txt", "crew.txt"]);
    assert_eq!(repo.show(&branch, "crew.txt"), "ann and bob");
    assert_eq!(read(cadre.file("checked")).lines().last(), Some("ann and bob"));
    assert_eq!(
        repo.git(&["branch", "--list"]).lines().count(),
        2,
        "a lane's branch was left behind"
    );
}
