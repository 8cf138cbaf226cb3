//! Will it fit?

use cadre_tests::*;
use serde_json::{Value, json};

use crate::orgs::ONE_TRY;

/// [`Repo::broken`] with further modules.
fn project(modules: usize) -> Repo {
    let repo = Repo::broken();
    for module in 0..modules {
        let functions: String = (0..25)
            .map(|it| format!("def step_{module}_{it}(value):\n    return value + {it}\n\n\n"))
            .collect();
        write(repo.file(&format!("module_{module}.py")), functions);
    }
    repo.commit(&[]);
    repo
}

/// The engineer reads each module before it mends the bug.
fn reading_then_fixing(modules: usize) -> impl Iterator<Item = Reply> {
    let reads = (0..modules).map(|module| Reply::read(&format!("module_{module}.py")));
    reads.chain([Repo::fix(), Reply::say("Fixed.")])
}

fn tokens(tally: &Value) -> f64 {
    tally["prompt_tokens"].as_f64().unwrap() + tally["completion_tokens"].as_f64().unwrap()
}

fn forecast(cadre: &Cadre, org: &str, repo: &Repo) -> Value {
    cadre.ctl(&["forecast", org, Repo::GOAL, "--project", repo.path(), "--json"]).json()
}

#[test]
fn after_three_runs_a_project_of_another_size_is_forecast_within_half_as_much_again() {
    let (past, next) = ([2, 4, 7], 14);
    let provider = Provider::playing(Script::engineer(
        past.into_iter().chain([next]).flat_map(reading_then_fixing),
    ));
    let cadre = Cadre::using(&provider);
    cadre.add_org("one-try", ONE_TRY);
    for modules in past {
        cadre.job("one-try", &project(modules), &[]).succeeds();
    }

    let repo = project(next);
    let expected = forecast(&cadre, "one-try", &repo);
    cadre.job("one-try", &repo, &[]).succeeds();

    let cost = &cadre.last()["totals"];
    let ratio = tokens(&expected["typical"]) / tokens(cost);
    assert!((1.0 / 1.5..=1.5).contains(&ratio), "it cost {cost}, against {expected:#}");
}

#[test]
fn the_verdict_follows_the_quota_and_costs_no_call() {
    let (provider, repo) = (Provider::playing(Script::default()), Repo::broken());
    let mut cadre = Cadre::new([]);
    assert_eq!(forecast(&cadre, "solo", &repo)["verdict"], "cannot_run");

    for (limits, verdict) in [
        (json!({}), "fits_now"),
        (json!({ "rpm": 1 }), "fits_today"),
        (json!({ "rpd": 2 }), "needs_days"),
    ] {
        cadre.set_providers([provider.entry("free").model("ash", limits)]);
        assert_eq!(forecast(&cadre, "solo", &repo)["verdict"], verdict);
    }
    assert_eq!(provider.calls(), 0);
}

#[test]
fn quota_shows_how_a_models_edits_and_work_have_fared() {
    let miss = Reply::edit("shapes.py", "no such line anywhere", "x");
    let provider = Provider::playing(Script::engineer([miss, Repo::fix(), Reply::say("Fixed.")]));
    let cadre = Cadre::new([provider.entry("free").model("ash", json!({}))]);
    cadre.add_org("one-try", ONE_TRY);
    cadre.job("one-try", &Repo::broken(), &[]).succeeds();

    cadre.kill_daemon();
    cadre.ctl(&["quota"]).says("edits landed: 1 of 2, work accepted: 1 of 1");
}
