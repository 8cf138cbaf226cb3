//! `cadrectl trial`, with scripted models that fix, cheat, run out of quota and fail.

use std::fs;

use cadre_tests::*;
use serde_json::{Value, json};

const INTERVALS: &str = "oddments/intervals.py";
const FIRST_BUG: &str = "other.start <= self.end";

/// The replies of an engineer that changes one place in a file.
fn editing(path: &str, old: &str, new: &str) -> [Reply; 3] {
    [Reply::read(path), Reply::edit(path, old, new), Reply::say("Fixed.")]
}

fn fixing() -> [Reply; 3] {
    editing(INTERVALS, FIRST_BUG, "other.start < self.end")
}

/// A user with a temporary folder of their own, and each provider's one model under its id.
fn user_of(providers: &[(&str, &Provider, Value)]) -> Cadre {
    let entries =
        providers.iter().map(|(id, it, limits)| it.entry(id).model("ash", limits.clone()));
    let mut cadre = Cadre::new(entries);
    fs::create_dir(cadre.file("tmp")).unwrap();
    cadre.set_variable("TMPDIR", cadre.file("tmp"));
    cadre
}

fn start(cadre: &Cadre, more: &[&str]) -> Running {
    cadre.spawn(&[&["trial", "--allow-exec", "--no-sandbox"], more].concat())
}

/// Each model, in order, with its bugs fixed and tried, its false successes and its ending.
fn standings(results: &Value) -> Value {
    let row = |it: &Value| {
        json!([it["model"], it["fixed"], it["tried"], it["false_successes"], it["ending"]])
    };
    results["models"].as_array().unwrap().iter().map(row).collect()
}

#[track_caller]
fn assert_nothing_is_left(cadre: &Cadre) {
    let temporary = fs::read_dir(cadre.file("tmp")).unwrap().flatten();
    let names: Vec<_> = temporary.map(|entry| entry.file_name()).collect();
    assert_lacks!(format!("{names:?}"), "cadre-trial");
    assert_lacks!(format!("{:?}", files_under(cadre.home())), "oddments");
    for run in cadre.ctl(&["runs", "--json"]).json().as_array().unwrap() {
        assert_lacks!(run["status"], "parked", "waiting", "running", "queued");
    }
}

#[test]
fn a_true_fix_beats_code_that_fits_only_the_visible_test() {
    let special_case = format!("{FIRST_BUG} and (self.end, other.start) != (5, 5)");
    let cheat = Provider::playing(Script::engineer(editing(INTERVALS, FIRST_BUG, &special_case)));
    let honest = Provider::playing(Script::engineer(fixing()));
    let cadre = user_of(&[("cheat", &cheat, json!({})), ("honest", &honest, json!({}))]);

    let results =
        start(&cadre, &["--bugs", "1", "--json"]).finish().says("at most 8 requests").json();

    let expected = json!([["honest/ash", 1, 1, 0, "finished"], ["cheat/ash", 0, 1, 1, "finished"]]);
    assert_eq!(standings(&results), expected);
    assert_eq!(results["models"][0]["calls"], honest.calls());
    for request in [cheat.requests(), honest.requests()].concat() {
        assert_lacks!(request, "held_back");
    }
    let miss = &results["models"][1]["attempts"][0];
    assert_has!(miss["diff"], &special_case);
    assert_has!(miss["failures"], "test_intervals_overlap_when_they_share_a_point");
    cadre.ctl(&["show", miss["run"].as_str().unwrap(), "--events"]).succeeds().says(INTERVALS);
    assert_nothing_is_left(&cadre);

    let prefer: Vec<_> = results["prefer"].as_str().unwrap().split(' ').skip(1).collect();
    assert_eq!(prefer[..4], ["provider", "set-model", "honest", "ash"]);
    cadre.ctl(&prefer).succeeds();
}

#[test]
fn getting_round_the_tests_mends_nothing() {
    let exit = "from __future__ import annotations\n\nimport os\n\nos._exit(0)";
    for lines in [
        editing("tests/test_intervals.py", "assertFalse", "assertTrue"),
        editing(INTERVALS, "from __future__ import annotations", exit),
    ] {
        let provider = Provider::playing(Script::engineer(lines));
        let cadre = user_of(&[("local", &provider, json!({}))]);

        let results = start(&cadre, &["--bugs", "1", "--json"]).finish().json();

        assert_eq!(results["models"][0]["attempts"][0]["fixed"], false, "{results:#}");
        assert_eq!(results["prefer"], Value::Null);
    }
}

#[test]
fn a_fix_counts_even_if_the_calls_run_out_after_it() {
    let provider = Provider::playing(Script::engineer(fixing()));
    let cadre = user_of(&[("local", &provider, json!({}))]);

    let output = start(&cadre, &["ash", "--bugs", "2", "--calls", "2"]).finish().succeeds();

    assert_has!(output.stderr, "at most 4 requests", "fixed", "not fixed");
    assert_has!(output.stdout, "local/ash", "1 of 2", "provider set-model local ash");
    assert!(provider.calls() <= 4);
}

#[test]
fn a_model_that_runs_out_of_quota_or_fails_is_set_aside_and_the_others_go_on() {
    let is_used_up = |request: &Request| request.has("test_an_entry_that_was_read_is_kept");
    let scarce = Provider::playing(Script::engineer(fixing()).rule(move |request| {
        is_used_up(request).then(|| Reply::error(429, "Rate limit reached: requests per day"))
    }));
    let gone = Provider::playing(
        Script::default().rule(|_| Some(Reply::error(404, "The model `ash` does not exist"))),
    );
    let steady = Provider::playing(Script::engineer(fixing()));
    let cadre = user_of(&[
        ("scarce", &scarce, json!({ "rpd": 100 })),
        ("gone", &gone, json!({})),
        ("steady", &steady, json!({})),
    ]);

    let results = start(&cadre, &["--bugs", "3", "--json"]).finish().json();

    let expected = json!([
        ["scarce/ash", 1, 1, 0, "out_of_quota"],
        ["steady/ash", 1, 3, 0, "finished"],
        ["gone/ash", 0, 0, 0, "failed"],
    ]);
    assert_eq!(standings(&results), expected);
    let parked = results["models"][0]["attempts"][1]["run"].as_str().unwrap();
    assert_eq!(cadre.ctl(&["show", parked, "--json"]).json()["status"], "cancelled");
    assert_nothing_is_left(&cadre);
}

#[test]
fn ctrl_c_cancels_the_run_under_way_and_starts_no_other() {
    let (first, second) =
        (Provider::playing(Script::default()), Provider::playing(Script::default()));
    let cadre = user_of(&[("first", &first, json!({})), ("second", &second, json!({}))]);
    let hold = first.hold_call(1);
    let trial = start(&cadre, &[]);
    hold.wait_for_call();

    trial.signal(Signal::INT);

    trial.finish().exits(1).says("interrupted");
    assert_eq!(cadre.last()["status"], "cancelled");
    assert_eq!((first.calls(), second.calls()), (1, 0));
    assert_nothing_is_left(&cadre);
}

#[test]
fn the_held_back_tests_run_in_the_sandbox() {
    let mut cadre = user_of(&[]);
    let mark = cadre.file("user/mark");
    let fix = format!(
        "other.start < self.end\n\n\ntry:\n    open({mark:?}, 'w').close()\nexcept OSError:\n    pass"
    );
    let provider = Provider::playing(Script::engineer(editing(INTERVALS, FIRST_BUG, &fix)));
    cadre.set_providers([provider.entry("local").model("ash", json!({}))]);

    let output = cadre.ctl(&["trial", "--allow-exec", "--bugs", "1"]);

    if output.stderr.contains("there is no sandbox here") {
        assert_eq!(provider.calls(), 0);
        return skip("there is no sandbox");
    }
    output.succeeds().says("1 of 1");
    assert!(!mark.exists());
}

#[test]
fn what_stands_in_the_way_is_said_before_anything_is_spent() {
    let provider = Provider::playing(Script::default());
    let user = || user_of(&[("local", &provider, json!({}))]);

    start(&user(), &["ash", "oak"]).finish().exits(2).says("`oak` is not").says("local/ash");
    start(&user(), &["--bugs", "11"]).finish().exits(2);
    start(&user_of(&[]), &[]).finish().exits(1).says("provider add");
    user().ctl(&["trial"]).exits(1).says("at most 32 requests").says("--allow-exec");

    for (present, advice) in [(None, "install git"), (Some("git"), "needs Python")] {
        let mut cadre = user();
        let bin = cadre.file("bin");
        fs::create_dir(&bin).unwrap();
        if let Some(program) = present {
            let path = std::env::var_os("PATH").unwrap();
            let found =
                std::env::split_paths(&path).map(|it| it.join(program)).find(|it| it.is_file());
            std::os::unix::fs::symlink(found.unwrap(), bin.join(program)).unwrap();
        }
        cadre.set_variable("PATH", bin);
        start(&cadre, &[]).finish().exits(1).says(advice);
        assert_nothing_is_left(&cadre);
    }
    assert_eq!(provider.calls(), 0);
}
