//! Any workflow, killed at any point, ends as it would have and repeats only the calls in flight.
//!
//! The model here has no memory: its reply is a digest of what it was asked, so an output that is
//! lost, or given to the wrong step, changes every later one. `CADRE_TEST_SEEDS=200` tries more.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use cadre_tests::*;
use fastrand::Rng;
use serde_json::{Value, json};

const KILLS: usize = 4;

struct Designer {
    rng: Rng,
    /// Each step has agents of its own, so no two calls of a run are alike.
    agents: Vec<Value>,
}

impl Designer {
    fn org(seed: u64, max_parallel: usize) -> String {
        let mut designer = Self { rng: Rng::with_seed(seed), agents: Vec::new() };
        let steps = designer.steps(2, 3);
        let workflow =
            json!([steps, { "agent": designer.agent("talker"), "task": "Sum up: {prev}" }]);
        let budget =
            json!({ "max_calls": 1000, "max_tokens": 10_000_000, "max_parallel": max_parallel });
        format!("agents: {}\nbudget: {budget}\nworkflow: {workflow}\n", json!(designer.agents))
    }

    fn steps(&mut self, depth: usize, count: usize) -> Value {
        (0..count).map(|_| self.step(depth)).collect()
    }

    fn step(&mut self, depth: usize) -> Value {
        let task = "Carry on from: {prev}";
        match self.rng.usize(..if depth == 0 { 6 } else { 12 }) {
            0 => json!({ "agent": self.agent("talker"), "task": task }),
            1 => json!({ "agent": self.agent("writer"), "task": task }),
            2 => json!({ "approval": "Go on?" }),
            3 => {
                json!({ "builder": self.agent("writer"), "reviewers": [self.agent("reviewer")], "task": task, "max_rounds": 2 })
            }
            4 => {
                json!({ "manager": self.agent("lead"), "workers": [self.agent("writer"), self.agent("talker")], "task": task })
            }
            5 => {
                let members = [self.agent("member"), self.agent("member")];
                json!({ "members": members, "chair": self.agent("chair"), "question": task, "rounds": self.rng.u8(..2) })
            }
            6 | 7 => self.steps(depth - 1, 2),
            8 | 9 => json!({ "type": "parallel", "steps": self.steps(depth - 1, 2) }),
            _ => {
                json!({ "type": "parallel", "steps": self.steps(depth - 1, 2), "join": self.agent("talker") })
            }
        }
    }

    fn agent(&mut self, role: &str) -> String {
        let id = format!("{role}-{}", self.agents.len());
        let tools: &[&str] = if role == "writer" { &["write_file"] } else { &[] };
        self.agents.push(json!({ "id": id, "role": role, "tools": tools }));
        id
    }
}

/// A reviewer's diff may show a neighbour's work or not, as the timing falls, so it is left out.
fn digest(request: &Request) -> u64 {
    let (text, mut hasher) = (request.to_string(), DefaultHasher::new());
    text.split("## Changes").next().hash(&mut hasher);
    hasher.finish()
}

fn model(request: &Request) -> Option<Reply> {
    let (digest, agent) = (digest(request), request.agent());
    let text = request.to_string();
    Some(if request.has(r#"{"approve":"#) {
        if digest % 3 == 0 { Reply::reject("Once more") } else { Reply::approve() }
    } else if request.has(r#"{"tasks":"#) {
        let workers = text.split_once("Workers:\n")?.1.lines().take(2);
        let workers: Vec<_> =
            workers.filter_map(|line| Some(line.strip_prefix("- ")?.split_once(':')?.0)).collect();
        Reply::plan(&[
            ("one", workers[0], &[]),
            ("two", workers[0], &[]),
            ("three", workers[1], &["one", "two"]),
        ])
    } else if request.has(r#"{"options":"#) {
        Reply::say(
            json!({ "options": [{ "title": format!("{digest:x}") }, { "title": "Do nothing" }] }),
        )
    } else if request.has(r#"{"choice":"#) {
        Reply::say(
            json!({ "choice": if digest % 2 == 0 { "A" } else { "B" }, "confidence": 1, "reason": format!("{digest:x}") }),
        )
    } else if !request.tools().is_empty() && request.results().is_empty() {
        Reply::write(&format!("{agent}-{digest:x}.txt"), "Written.\n")
    } else {
        Reply::say(format!("{digest:x}"))
    })
}

#[derive(Debug, PartialEq)]
struct Outcome {
    status: Value,
    result: Value,
    calls_stored: Value,
    files: BTreeMap<String, String>,
    asked: BTreeSet<u64>,
}

/// Runs the org, with a kill when each of these calls arrives. Also gives the calls sent.
fn play(org: &str, kills: &BTreeSet<usize>, rng: &mut Rng) -> (Outcome, usize) {
    let provider = Provider::playing(Script::default().rule(model));
    let (cadre, repo) = (Cadre::using(&provider), Repo::with(&[("README.md", "A start.\n")]));
    cadre.add_org("random", org);
    let holds: Vec<_> = kills.iter().map(|&call| provider.hold_call(call)).collect();
    let mut daemon = cadre.start_daemon();
    cadre.job("random", &repo, &["--yes", "--detach"]).succeeds();
    for hold in holds {
        hold.wait_for_call();
        // Half the kills land in the call, and half in whatever its reply sets off.
        let unanswered = if rng.bool() {
            Some(hold)
        } else {
            hold.release();
            std::thread::sleep(std::time::Duration::from_millis(rng.u64(..60)));
            None
        };
        cadre.end_daemon(daemon, Signal::KILL);
        drop(unanswered);
        daemon = cadre.start_daemon();
    }
    cadre.ctl(&["watch", "last"]);

    let (run, branch) = (cadre.last(), cadre.branch());
    assert!(run["status"] == "succeeded" || run["status"] == "unapproved", "{org}\n{run:#}");
    let outcome = Outcome {
        status: run["status"].clone(),
        result: run["report"]["result"].clone(),
        calls_stored: run["totals"]["calls"].clone(),
        files: repo
            .changed_on(&branch)
            .into_iter()
            .map(|file| (file.clone(), repo.show(&branch, &file)))
            .collect(),
        asked: provider.requests().iter().map(digest).collect(),
    };
    (outcome, provider.calls())
}

fn try_seeds(first: u64, max_parallel: usize) {
    let count = std::env::var("CADRE_TEST_SEEDS").map_or(2, |count| count.parse().unwrap());
    for seed in first..first + count {
        let (org, mut rng) = (Designer::org(seed, max_parallel), Rng::with_seed(seed));
        let (undisturbed, needed) = play(&org, &BTreeSet::new(), &mut rng);
        let kills: BTreeSet<_> = rng.choose_multiple(1..=needed, KILLS).into_iter().collect();

        let (disturbed, sent) = play(&org, &kills, &mut rng);

        assert_eq!(disturbed, undisturbed, "seed {seed}, killed at calls {kills:?}:\n{org}");
        // Each level of nesting may have `max_parallel` branches in flight.
        let in_flight = max_parallel.pow(3);
        assert!(
            sent <= needed + kills.len() * in_flight,
            "seed {seed}: {sent} calls instead of {needed}"
        );
    }
}

#[test]
fn one_call_at_a_time() {
    try_seeds(0, 1);
}

#[test]
fn branches_side_by_side() {
    try_seeds(1000, 2);
}
