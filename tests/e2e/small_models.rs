//! Small windows, and models that misbehave.

use cadre_tests::*;
use serde_json::json;

use crate::orgs::{ONE_TRY, lone_engineer};

const MODULES: usize = 9;

/// Modules of about 600 tokens, each with a bug on its last line that the check names.
fn many_bugs() -> Repo {
    let check = "for file in part_*.py; do grep -q 'READY = True' $file || { echo \"FAILED $file: not ready\"; exit 1; }; done";
    let checks = json!({ "checks": [{ "name": "tests", "command": ["sh", "-c", check] }] });
    let repo = Repo::with(&[(".cadre/checks.yaml", &checks.to_string())]);
    for part in 0..MODULES {
        let filler: String =
            (0..58).map(|line| format!("# Part {part} has a long story, line {line}.\n")).collect();
        write(repo.file(&format!("part_{part}.py")), filler + "READY = False\n");
    }
    repo.commit(&[]);
    repo
}

#[test]
fn a_job_larger_than_the_window_is_done_with_no_refusal_and_no_starving() {
    let steps = (0..MODULES).map(|part| format!("part_{part}.py"));
    let steps = steps.flat_map(|file| {
        [Reply::read(&file), Reply::edit(&file, "= False", "= True"), Reply::check("tests")]
    });
    let provider = Provider::playing(Script::engineer(steps)).enforcing(Limit::Window(4096));
    let cadre =
        Cadre::new([provider.entry("small").model("ash", json!({ "context_window": 4096 }))]);
    cadre.add_org("one-try", ONE_TRY);

    cadre.job("one-try", &many_bugs(), &[]).succeeds();

    let requests = provider.requests();
    assert_eq!((requests.len(), provider.refusals()), (3 * MODULES + 1, 0));
    for (part, before_edit) in requests.iter().skip(1).step_by(3).enumerate() {
        assert_has!(before_edit, Repo::GOAL, &format!("FAILED part_{part}.py"), "READY = False");
    }
    assert!(
        requests.iter().all(|request| request.room() >= 512),
        "a reply was left too little room"
    );
    let stable =
        |request: &Request| (request.body["messages"][0].clone(), request.body["tools"].clone());
    assert!(requests.iter().all(|request| stable(request) == stable(&requests[0])));
}

#[test]
fn a_window_that_no_one_declared_is_learned_from_one_refusal() {
    let reads = (0..MODULES).map(|part| Reply::read(&format!("part_{part}.py")));
    let provider = Provider::playing(Script::engineer(reads)).enforcing(Limit::Window(4096));
    let cadre = Cadre::new([provider.entry("small").model("ash", json!({}))]);
    cadre.add_org("reader", lone_engineer(""));

    cadre.job("reader", &many_bugs(), &[]);

    assert_eq!(cadre.last()["totals"]["calls"], MODULES + 1);
    assert_eq!(provider.refusals(), 1);
}

#[test]
fn a_reply_that_is_cut_off_is_never_written_and_is_asked_for_with_more_room() {
    let story = "Once upon a time.\n".repeat(50);
    let whole = Reply::write("story.txt", &story);
    let provider = Provider::playing(Script::engineer([whole.clone().cut_off(), whole]));
    let cadre = Cadre::using(&provider);
    cadre.add_org("writer", lone_engineer(""));
    let retry = provider.hold_call(2);
    let terminal = cadre.spawn(&["run", "writer", "A story"]);

    retry.wait_for_call();
    assert!(!cadre.workspace().join("story.txt").exists());
    retry.release();

    terminal.finish().succeeds();
    let requests = provider.requests();
    assert!(requests[1].room() > requests[0].room());
    assert_eq!(read(cadre.workspace().join("story.txt")), story);
}

#[test]
fn a_stuck_model_starts_afresh_warmer_on_another_model_and_is_then_stopped() {
    let provider = Provider::playing(Script::default().rule(|request| {
        Some(if request.tools().is_empty() {
            Reply::say("I am lost.")
        } else {
            Reply::read("nowhere.txt")
        })
    }));
    let cadre = Cadre::using(&provider);
    cadre.add_org("writer", lone_engineer(""));

    cadre.ctl(&["run", "writer", "Go"]).exits(1).says("stuck");

    let requests = provider.requests();
    let (first, fresh) = (&requests[0], &requests[2]);
    assert!(fresh.results().is_empty() && fresh.model() != first.model());
    assert!(fresh.body["temperature"].as_f64() > first.body["temperature"].as_f64());
    assert_eq!(requests.len(), 5);
    assert_eq!(cadre.last()["status"], "unapproved");
}

#[test]
fn an_endpoint_that_refuses_tools_is_spoken_to_in_json_from_then_on() {
    let call =
        json!({ "tool": "write_file", "arguments": { "path": "hello.txt", "content": "Hello\n" } });
    let script = Script::engineer([Reply::say(call), Reply::say(json!({ "answer": "Written." }))]);
    let refuse = |request: &Request| {
        (!request.tools().is_empty()).then(|| Reply::error(400, "ash does not support tools"))
    };
    let provider = Provider::playing(script.rule(refuse));
    let cadre = Cadre::new([provider.entry("plain").model("ash", json!({}))]);
    cadre.add_org("writer", lone_engineer(""));

    cadre.ctl(&["run", "writer", "Greet"]).succeeds();

    let offered: Vec<_> =
        provider.requests().iter().map(|request| !request.tools().is_empty()).collect();
    assert_eq!(offered, [true, false, false]);
    assert_eq!(read(cadre.workspace().join("hello.txt")), "Hello\n");
    assert_eq!(cadre.last()["report"]["result"], "Written.");
}

#[test]
fn a_call_written_as_text_is_understood_with_no_further_call() {
    let call = json!({ "name": "write_file", "arguments": { "file_path": "hello.txt", "content": "Hello\n" } });
    let provider = Provider::playing(Script::engineer([Reply::say(format!(
        "<think>Easy.</think><tool_call>{call}</tool_call>"
    ))]));
    let cadre = Cadre::using(&provider);
    cadre.add_org("writer", lone_engineer(""));

    cadre.ctl(&["run", "writer", "Greet"]).succeeds();

    assert_eq!(read(cadre.workspace().join("hello.txt")), "Hello\n");
    assert_eq!(provider.calls(), 2);
}

#[test]
fn a_model_that_flounders_with_tools_is_asked_for_the_function_and_its_litter_is_taken_back() {
    let function = |sign| {
        Reply::say(format!(
            "It adds.\n```python\ndef area(width, height):\n    return width {sign} height\n```"
        ))
    };
    let litter = || Reply::edit("shapes.py", "def area(", "# Hmm\ndef area(");
    let floundering = [
        vec![Reply::say("The test is wrong.")],
        vec![litter(), Reply::edit("test_shapes.py", "15", "8")],
    ];
    for replies in floundering {
        let before = replies.len();
        let mut rewrites = [function('-'), function('*')].into_iter();
        let script = Script::engineer(replies)
            .rule(move |asked| asked.has("in a code block").then(|| rewrites.next())?);
        let (provider, repo) = (Provider::playing(script), Repo::broken());
        let cadre = Cadre::using(&provider);

        cadre
            .ctl(&["run", "solo", "Make the tests pass", "--project", repo.path(), "--allow-exec"])
            .succeeds();

        assert_eq!(repo.show(&cadre.branch(), "shapes.py"), Repo::CODE.replace('+', "*").trim());
        let requests = provider.requests();
        assert_eq!(requests.len(), before + 3);
        for asked in &requests[before..before + 2] {
            assert_has!(asked, Repo::CODE.trim(), "8 != 15");
            assert!(asked.tools().is_empty() && asked.tokens() < 400, "{asked}");
        }
    }
}

#[test]
fn a_model_that_looks_round_keeps_its_tools_and_its_edits() {
    let notes = (1..4)
        .map(|line| Reply::edit("shapes.py", "def area(", &format!("# Note {line}\ndef area(")));
    let replies = [Reply::read("test_shapes.py")].into_iter().chain(notes).chain([Repo::fix()]);
    let (provider, repo) = (Provider::playing(Script::engineer(replies)), Repo::broken());
    let cadre = Cadre::using(&provider);

    cadre
        .ctl(&["run", "solo", "Make the tests pass", "--project", repo.path(), "--allow-exec"])
        .succeeds();

    assert_has!(repo.show(&cadre.branch(), "shapes.py"), "# Note 1", "height * width");
}

#[test]
fn edits_that_get_further_within_one_test_are_kept() {
    let code = String::from_iter((1..5).map(|n| format!("def rule{n}():\n    return -{n}\n\n\n")));
    let asserts = String::from_iter(
        (1..5).map(|n| format!("        self.assertEqual(shapes.rule{n}(), {n})\n")),
    );
    let repo = Repo::broken();
    let test = format!(
        "import unittest\n\nimport shapes\n\n\nclass All(unittest.TestCase):\n    def test_all(self):\n{asserts}"
    );
    repo.commit(&[("shapes.py", &code), ("test_shapes.py", &test)]);
    let provider = Provider::playing(Script::engineer(
        (1..5).map(|n| Reply::edit("shapes.py", &format!("-{n}"), &n.to_string())),
    ));

    Cadre::using(&provider)
        .ctl(&["run", "solo", "Make the tests pass", "--project", repo.path(), "--allow-exec"])
        .succeeds();

    assert_eq!(provider.calls(), 5);
}
