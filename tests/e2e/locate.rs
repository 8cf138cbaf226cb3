//! The code that agents and people are shown without asking for it.

use cadre_tests::*;
use serde_json::json;

use crate::orgs::lone_engineer;

const GOAL: &str = "Refunds are rounded down, and lose a cent";
const WRONG: &str = "return int(amount)";

/// Far more code about cents than a small window holds, and one function about refunds.
fn shop() -> Repo {
    let repo =
        Repo::with(&[("shop/money.py", &format!("def round_refund(amount):\n    {WRONG}\n"))]);
    for file in 0..6 {
        let function =
            |n| format!("def fee_{file}_{n}(cents):\n    return cents * {n} + {file}\n\n");
        write(
            repo.file(&format!("shop/fees{file}.py")),
            (0..100).map(function).collect::<String>(),
        );
    }
    repo.commit(&[]);
    repo
}

fn requests_for(goal: &str, model: serde_json::Value, replies: Vec<Reply>) -> Vec<Request> {
    let provider = Provider::playing(Script::engineer(replies));
    let cadre = Cadre::new([provider.entry("free").model("ash", model)]);
    cadre.add_org("lone", lone_engineer(""));
    cadre.ctl_with_input(&["run", "lone", "-", "--project", shop().path()], goal);
    provider.requests()
}

#[test]
fn a_builder_is_shown_as_much_code_as_suits_its_model_and_edits_at_once() {
    let few_requests = json!({ "context_window": 200_000, "rpd": 20 });
    for (model, sizes) in
        [(json!({ "context_window": 8000 }), 500..4500), (few_requests, 7000..50_000)]
    {
        let edit = Reply::edit("shop/money.py", WRONG, "return round(amount)");
        let requests = requests_for(GOAL, model, vec![edit]);
        assert_has!(requests[0], "[shop/money.py, whole]", WRONG);
        assert!(sizes.contains(&requests[0].tokens()), "{}", requests[0].tokens());
        assert_lacks!(requests[1].latest(), "Error");
        assert_eq!(requests[0].body["messages"][1], requests[1].body["messages"][1]);
    }
}

#[test]
fn a_goal_too_long_for_the_window_is_cut_and_still_finds_its_code() {
    let log: String = (0..2500).map(|n| format!("12:00 INFO served request {n}\n")).collect();
    let goal =
        format!("From the log\n{log}We think that refunds are rounded down by mistake.\n{log}");
    let requests = requests_for(&goal, json!({ "context_window": 4096 }), Vec::new());
    assert_has!(requests[0], "refunds are rounded down", "lines cut", WRONG);
}

#[test]
fn a_search_in_plain_words_is_ranked_and_a_regex_is_exact() {
    let searches = [
        json!({ "pattern": "where refunds get rounded" }),
        json!({ "pattern": "where refunds get rounded", "glob": "fees*.py" }),
        json!({ "pattern": "round_refunds" }),
    ];
    let searches = searches.map(|arguments| Reply::call("search", arguments));
    let requests = requests_for("Look around", json!({}), searches.into());
    assert_has!(requests[1].latest(), "closest code", WRONG);
    assert_has!(requests[2].latest(), "No matches");
    assert_has!(requests[3].latest(), "No matches");
}

#[test]
fn a_chat_is_shown_code_only_when_asked_about_it() {
    let (repo, provider) = (shop(), Provider::playing(Script::default()));
    let cadre = Cadre::using(&provider);
    for message in ["What is a good name for a cat?", "What does round_refund do?"] {
        let mut ask = cadre.command(&binary("cadrectl"), &["ask", message]);
        assert!(ask.current_dir(repo.path()).output().unwrap().status.success());
    }
    assert_eq!(Vec::from_iter(provider.requests().iter().map(|it| it.has(WRONG))), [false, true]);
}

#[test]
fn locate_shows_people_the_same_code_and_needs_no_provider() {
    let (repo, cadre) = (shop(), Cadre::new([]));
    let locate = |more: &[&str]| cadre.ctl(&[&["locate", "--project", repo.path()], more].concat());
    let best = json!({
        "path": "shop/money.py", "first_line": 1, "last_line": 2, "symbol": "round_refund",
        "text": format!("def round_refund(amount):\n    {WRONG}\n"),
    });
    assert_eq!(locate(&[GOAL, "--json"]).succeeds().json()[0], best);
    locate(&[GOAL]).succeeds().says("shop/money.py:1  round_refund");
    locate(&["zebra"]).succeeds().says("No file has");
    locate(&[" "]).says("is empty");
    let elsewhere = cadre.file("nowhere");
    cadre.ctl(&["locate", GOAL, "--project", elsewhere.to_str().unwrap()]).exits(1).says("nowhere");
}

#[test]
fn of_two_like_files_the_one_that_changed_lately_leads() {
    let code = "def refund():\n    return 1\n";
    let repo = Repo::with(&[("app/east.py", code), ("app/west.py", "")]);
    repo.commit(&[("app/west.py", code)]);
    let folder = repo.file("app");
    let typed = ["locate", "refund", "--json", "--project", folder.to_str().unwrap()];
    assert_eq!(Cadre::new([]).ctl(&typed).succeeds().json()[0]["path"], "west.py");
}
