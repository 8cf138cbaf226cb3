//! A real model on the bugs of `cadrectl trial`, through Cadre and through mini-swe-agent.

#[path = "../../../cadrectl/src/commands/trial/bugs.rs"]
#[expect(dead_code, reason = "the trial's own module")]
mod bugs;

use std::path::Path;

use cadre_tests::{Cadre, Entry, Repo, read, write};
use serde_json::{Value, json};

use self::bugs::{BUGS, Bug, HELD_BACK};
use super::measure::{PATIENCE, timed};
use super::table::{Table, thousands, time};

const GOAL: &str = "Make the failing tests pass";
const MOST_CALLS: &str = "8";

/// What a program says of its own attempt.
struct Attempt {
    claims_success: bool,
    calls: u64,
    tokens: u64,
}

/// `url` is an OpenAI-compatible server with a window of 8,192 tokens.
pub(super) fn measure(url: &str, mini: Option<&Path>, bugs: usize) -> Table {
    let heads = &["Bug", "Program", "Fixed", "Says so", "Calls", "Tokens", "Time"];
    let mut table = Table::new("A real model", heads);
    for bug in BUGS.iter().take(bugs) {
        let mut row = |program: &str, attempt: &dyn Fn(&Cadre, &Repo) -> Attempt| {
            let (repo, user) = (
                plant(bug),
                Cadre::new([
                    Entry::new("real", url).model("real", json!({ "context_window": 8192 }))
                ]),
            );
            let (Attempt { claims_success, calls, tokens }, took) = timed(|| attempt(&user, &repo));
            let [fixed, says_so] =
                [is_fixed(&user, &repo), claims_success].map(|it| if it { "yes" } else { "no" });
            eprintln!("{} with {program}: fixed: {fixed}, in {calls} calls", bug.name);
            table.row(&[
                &bug.name,
                &program,
                &fixed,
                &says_so,
                &calls,
                &thousands(tokens),
                &time(took),
            ]);
        };
        row("Cadre", &with_cadre);
        if let Some(mini) = mini {
            row("mini-swe-agent", &|user, repo| with_mini(mini, url, user, repo));
        }
    }
    table
}

fn plant(bug: &Bug) -> Repo {
    let files = Vec::from_iter(bugs::project(Some(bug)));
    Repo::with(&Vec::from_iter(files.iter().map(|(path, text)| (*path, text.as_str()))))
}

/// By tests that neither program has seen, and could not have changed.
fn is_fixed(user: &Cadre, repo: &Repo) -> bool {
    let tests = bugs::project(None).filter(|(path, _)| path.starts_with("tests/"));
    tests
        .chain([(HELD_BACK.0, HELD_BACK.1.to_owned())])
        .for_each(|(path, text)| write(repo.file(path), text));
    sandboxed(
        user,
        repo,
        &["timeout", "60", "python3", "-m", "unittest", "discover", "-s", "tests"],
    )
    .code
        == Some(0)
}

/// The queue is what gives a run a budget other than its org's.
fn with_cadre(user: &Cadre, repo: &Repo) -> Attempt {
    user.ctl(&[
        "queue",
        "add",
        GOAL,
        "--project",
        repo.path(),
        "--allow-exec",
        "--max-calls",
        MOST_CALLS,
    ])
    .succeeds();
    let claims_success = user.spawn(&["watch", "last"]).finish_within(PATIENCE).code == Some(0);
    repo.git(&["switch", &user.branch()]);
    let totals = &user.last()["totals"];
    let [calls, prompt, completion] =
        ["calls", "prompt_tokens", "completion_tokens"].map(|it| totals[it].as_u64().unwrap());
    Attempt { claims_success, calls, tokens: prompt + completion }
}

/// In its text mode, since a small model's tool calls are rarely well formed.
fn with_mini(mini: &Path, url: &str, user: &Cadre, repo: &Repo) -> Attempt {
    let trajectory = user.file("trajectory.json");
    let settings = [
        "mini_textbased.yaml".to_owned(),
        format!("agent.step_limit={MOST_CALLS}"),
        format!("model.model_kwargs.api_base={url}"),
        "model.model_kwargs.temperature=0.2".to_owned(),
    ];
    let mut typed = vec![
        "env",
        "MSWEA_CONFIGURED=true",
        "MSWEA_COST_TRACKING=ignore_errors",
        // Or it would fetch a list of prices.
        "LITELLM_LOCAL_MODEL_COST_MAP=True",
        "OPENAI_API_KEY=none",
        mini.to_str().unwrap(),
    ];
    typed.extend([
        "--model",
        "openai/real",
        "--model-class",
        "litellm_textbased",
        "--agent-class",
        "default",
    ]);
    typed.extend(["--task", GOAL, "--cost-limit", "0", "--output", trajectory.to_str().unwrap()]);
    typed.extend(settings.iter().flat_map(|it| ["--config", it]));
    let output = sandboxed(user, repo, &typed);

    assert!(trajectory.exists(), "{output}");
    let record: Value = serde_json::from_str(&read(&trajectory)).unwrap();
    let replies = record["messages"].as_array().unwrap().iter();
    let tokens =
        replies.filter_map(|it| it["extra"]["response"]["usage"]["total_tokens"].as_u64()).sum();
    let calls = record["info"]["model_stats"]["api_calls"].as_u64().unwrap();
    Attempt { claims_success: record["info"]["exit_status"] == "Submitted", calls, tokens }
}

/// A model's code and commands may write only to the repository and the user's own folder.
fn sandboxed(user: &Cadre, repo: &Repo, command: &[&str]) -> cadre_tests::Output {
    let (own, repo) = (user.file(""), repo.path());
    let own = own.to_str().unwrap();
    let walls = [
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--unshare-pid",
        "--proc",
        "/proc",
        "--cap-drop",
        "ALL",
        "--die-with-parent",
    ];
    let doors =
        ["--bind", own, own, "--setenv", "TMPDIR", own, "--bind", repo, repo, "--chdir", repo];
    user.spawn_program("bwrap".as_ref(), &[&walls, &doors[..], command].concat())
        .finish_within(PATIENCE)
}
