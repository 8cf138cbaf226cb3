//! The MCP bridge, as the official SDK's client sees it.

use cadre_tests::*;
use serde_json::{Value, json};

use crate::clients::Python;
use crate::orgs::{ONE_TRY, lone_engineer};

/// The SDK's names for the newest protocol that both sides have, and for that of 2025.
const NEWEST: &str = "auto";
const OF_2025: &str = "legacy";

fn session(python: &Python, cadre: &Cadre, mode: &str, calls: &Value, roots: &[&str]) -> Running {
    let (cadrectl, calls) = (binary("cadrectl"), calls.to_string());
    python.spawn(
        cadre,
        "mcp_client.py",
        &[&[cadrectl.to_str().unwrap(), mode, &calls], roots].concat(),
    )
}

fn results<const N: usize>(session: Running) -> [Value; N] {
    session.finish().json()["results"].as_array().unwrap().clone().try_into().unwrap()
}

#[test]
fn an_assistant_runs_a_job_and_only_the_owner_lets_its_checks_run() {
    let Some(python) = Python::find() else { return };
    let provider = Provider::playing(Script::fixing());
    let (mut cadre, repo) = (Cadre::using(&provider), Repo::broken());
    cadre.add_org("mender", ONE_TRY);
    cadre.set_variable("CLAUDE_PROJECT_DIR", repo.path());
    let (job, last) = (json!({ "org": "mender", "goal": Repo::GOAL }), json!({ "run_id": "last" }));

    let calls = json!([
        ["cadre_list_orgs", {}],
        ["cadre_forecast", job],
        ["cadre_start_run", job],
        ["cadre_wait_for_run", last]
    ]);
    let [orgs, forecast, started, waiting] = results(session(&python, &cadre, NEWEST, &calls, &[]));
    assert_eq!(orgs["data"]["orgs"][0], json!({ "name": "mender", "agents": ["engineer"] }));
    assert_eq!(forecast["data"]["verdict"], "fits_now");
    assert_eq!(started["data"]["branch"], cadre.branch());
    let asked = &waiting["data"]["approvals"][0];
    assert_eq!((&waiting["data"]["status"], &asked["kind"]), (&json!("waiting"), &json!("exec")));

    let hold = provider.hold_call(provider.calls() + 1);
    let command: Vec<_> = asked["owner_types"].as_str().unwrap().split(' ').collect();
    cadre.ctl(&command[1..]).succeeds();
    hold.wait_for_call();
    let calls = json!([
        ["cadre_wait_for_run", last],
        ["cadre_run_diff", last],
        ["cadre_run_report", last],
        ["cadre_usage", {}]
    ]);
    let assistant = session(&python, &cadre, NEWEST, &calls, &[]);
    assistant.wait_for_text("progress: running");
    hold.release();

    let [ended, diff, report, usage] = results(assistant);
    assert_eq!(ended["data"]["status"], "succeeded");
    assert_eq!(ended["data"]["checks"], json!([{ "name": "tests", "passed": true }]));
    assert_has!(ended["progress"], "check tests passed");
    assert!(
        ended["progress"].as_array().unwrap().is_sorted_by(|a, b| a[0].as_f64() < b[0].as_f64())
    );
    assert_has!(diff["text"], "+    return height * width");
    assert_has!(report["text"], "shapes.py");
    let models = usage["data"]["models"].as_array().unwrap();
    assert_eq!(
        models.iter().map(|model| model["calls"].as_u64().unwrap()).sum::<u64>(),
        provider.calls() as u64
    );
}

#[test]
fn a_host_of_2025_gives_its_root_times_out_and_cancels() {
    let Some(python) = Python::find() else { return };
    let provider = Provider::playing(Script::default());
    let (cadre, repo) = (Cadre::using(&provider), Repo::with(&[("notes.txt", "Hello\n")]));
    cadre.add_org("writer", lone_engineer(""));
    let _holds = [provider.hold_call(1), provider.hold_call(2)];
    let last = json!({ "run_id": "last" });
    let calls = json!([
        ["cadre_start_run", { "org": "writer", "goal": "Write", "project": "" }],
        ["cadre_start_run", { "org": "writer", "goal": "Write" }],
        ["cadre_wait_for_run", { "run_id": "last", "timeout_seconds": 1 }],
        ["cadre_run_report", last],
        ["cadre_cancel_run", last],
    ]);

    let [fresh, rooted, waited, report, cancelled] =
        results(session(&python, &cadre, OF_2025, &calls, &[repo.path()]));

    assert_eq!(fresh["data"].get("project"), None);
    assert_eq!(rooted["data"]["project"], repo.path());
    assert_eq!(waited["failed"], false);
    assert_has!(report["text"], "has no report");
    assert_eq!(cancelled["data"]["status"], "cancelled");
}

#[test]
fn the_tools_are_python_cadre_s_and_more_and_bad_calls_say_why() {
    let Some(python) = Python::find() else { return };
    let cadre = Cadre::new([]);
    cadre.ctl(&["memory", "add", "Tabs are four wide"]).succeeds();
    cadre.ctl(&["memory", "add", "The launch is in May", "--private"]).succeeds();
    let calls = json!([
        ["cadre_memory_list", { "scope": "global" }],
        ["cadre_start_run", { "org": "solo", "goal": "Go", "allow_exec": true }],
        ["cadre_start_run", { "org": "soloo", "goal": "Go" }],
        ["cadre_run_status", { "run_id": "nothing" }],
        ["cadre_usage", { "days": 31 }],
    ]);

    let seen = session(&python, &cadre, NEWEST, &calls, &[]).finish().json();

    let job = ["org", "goal", "project", "allow_dirty"];
    let tools = json!({
        "cadre_list_orgs": [], "cadre_forecast": job, "cadre_start_run": job,
        "cadre_queue_job": ["goal", "org", "project", "after", "allow_dirty"],
        "cadre_locate": ["text", "project", "tokens"],
        "cadre_run_status": ["run_id"], "cadre_usage": ["days"], "cadre_memory_list": ["scope"],
        "cadre_wait_for_run": ["run_id", "timeout_seconds"], "cadre_cancel_run": ["run_id"],
        "cadre_run_diff": ["run_id", "offset"], "cadre_run_report": ["run_id", "offset"],
    });
    assert_eq!(seen["tools"], tools);
    let (facts, refusals) = seen["results"].as_array().unwrap().split_first().unwrap();
    assert_has!(facts["text"], "Tabs are four wide");
    assert_lacks!(facts, "launch");
    for (refusal, cause) in refusals.iter().zip(["allow_exec", "`solo`", "nothing", "1 to 30"]) {
        assert_eq!(refusal["failed"], true);
        assert_has!(refusal["text"], cause);
    }
}

#[test]
fn each_host_s_snippet_names_this_program_and_this_home() {
    let cadre = Cadre::new([]);
    for host in ["claude-code", "vscode", "cursor", "windsurf", "antigravity"] {
        let snippet = cadre.ctl(&["mcp", "config", host]).json();
        let server = &snippet[if host == "vscode" { "servers" } else { "mcpServers" }]["cadre"];
        assert_eq!(
            (&server["command"], &server["args"]),
            (&json!(binary("cadrectl")), &json!(["mcp"]))
        );
        assert_eq!(server["env"]["CADRE_HOME"], json!(cadre.home()));
    }
    cadre.ctl(&["mcp", "config", "notepad"]).exits(2).says("claude-code");
}

#[test]
fn a_host_can_add_to_the_queue_but_its_jobs_still_ask_before_running_code() {
    let Some(python) = Python::find() else { return };
    let provider = Provider::playing(Script::fixing());
    let (cadre, repo) = (Cadre::using(&provider), Repo::broken());
    let job = json!(["cadre_queue_job", { "goal": Repo::GOAL, "project": repo.path() }]);
    let calls = json!([job, job, ["cadre_wait_for_run", { "run_id": "last" }]]);

    let [added, again, waiting] = results(session(&python, &cadre, NEWEST, &calls, &[]));

    assert_eq!(
        (&added["data"]["org"], &added["data"]["run_id"]),
        (&json!("solo"), &again["data"]["run_id"])
    );
    assert_eq!((&waiting["data"]["approvals"][0]["kind"], provider.calls()), (&json!("exec"), 0));
}
