//! Against other people's programs, which `tests/run --full` installs.

use std::env;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cadre_tests::*;

/// The path in a variable that `tests/run --full` sets.
pub(crate) fn part(variable: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).map(PathBuf::from);
    if path.is_none() {
        skip(&format!("{variable} is not set"));
    }
    path
}

#[test]
#[ignore = "needs grpcurl; run by tests/run --full"]
fn grpcurl_lists_and_calls_the_api_over_the_socket() {
    let Some(grpcurl) = part("CADRE_TEST_GRPCURL") else { return };
    let cadre = Cadre::new([]);
    let daemon = cadre.start_daemon();
    let status = cadre.ctl(&["daemon", "status", "--json"]).json();
    let socket = format!("unix://{}", status["socket"].as_str().unwrap());
    let call = |what| cadre.spawn_program(&grpcurl, &["-plaintext", &socket, what]).finish();

    assert_has!(call("list").succeeds().stdout, "cadre.v1.RunService", "grpc.health.v1.Health");
    assert_eq!(call("cadre.v1.DaemonService/GetStatus").json()["pid"], daemon.0);
    assert_eq!(call("grpc.health.v1.Health/Check").json()["status"], "SERVING");
}

#[test]
#[ignore = "needs cadre-ai; run by tests/run --full"]
fn python_cadres_templates_succeed_in_a_home_that_it_made() {
    let Some(prefix) = part("CADRE_TEST_PEER") else { return };
    let cadre = Cadre::new([]);
    std::fs::remove_dir_all(cadre.home()).unwrap();
    let peer = |arguments: &[&str]| {
        cadre.spawn_program(&prefix.join("bin/cadre"), arguments).finish().succeeds()
    };
    peer(&["init"]);
    peer(&["run", "decision-board", "Tea or coffee?", "--demo", "--yes"]);
    let database = std::fs::read(cadre.home().join("cadre.sqlite")).unwrap();
    let installed = files_under(prefix.join("lib"));

    for name in
        ["software-team", "decision-board", "startup-company", "research-desk", "project-finisher"]
    {
        let template = installed
            .iter()
            .find(|file| file.ends_with(format!("{name}.yaml")))
            .unwrap()
            .to_str()
            .unwrap();
        let repo = Repo::broken_with_check(&["true"]);
        let project: &[&str] =
            if name == "project-finisher" { &["--project", repo.path()] } else { &[] };
        let run = ["run", template, "A word counter", "--demo", "--yes", "--allow-exec"];
        cadre.ctl(&[&run, project].concat()).succeeds();
    }
    assert!(std::fs::read(cadre.home().join("cadre.sqlite")).unwrap() == database);
}

/// Serves the model on loopback, and adds it as a user would, with no declared window.
fn serve_llama(cadre: &Cadre, prefix: &Path, window: &str) -> Running {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let (model, template) =
        (prefix.join("model.gguf"), concat!(env!("CARGO_MANIFEST_DIR"), "/real-parts/tools.jinja"));
    let files = ["--model", model.to_str().unwrap(), "--jinja", "--chat-template-file", template];
    let serving = [
        "--host",
        "127.0.0.1",
        "--port",
        &port,
        "--ctx-size",
        window,
        "--parallel",
        "1",
        "--threads",
        "1",
    ];
    let server =
        cadre.spawn_program(&prefix.join("bin/llama-server"), &[&files[..], &serving].concat());
    server.wait_for_text("listening on");
    server.wait_for_text("model loaded");
    let url = format!("http://127.0.0.1:{port}/v1");
    cadre.ctl(&["provider", "add", "llamacpp", "--base-url", &url]).succeeds().says("model.gguf");
    server
}

#[test]
#[ignore = "needs llama.cpp; run by tests/run --full"]
fn a_real_model_server_streams_a_tool_call_and_an_overflow_is_recovered_from() {
    let Some(prefix) = part("CADRE_TEST_LLAMA") else { return };
    let cadre = Cadre::new([]);
    let server = serve_llama(&cadre, &prefix, "1280");
    cadre.add_org(
        "reader",
        "agents: [{id: reader, role: Reader, tools: [read_file], max_turns: 1, max_output_tokens: 64, temperature: 0}]
workflow: {agent: reader, task: '{goal}'}
",
    );
    let story: String =
        (0..500).map(|day| format!("On day {day} the keeper lit the lamp.\n")).collect();
    let repo = Repo::with(&[("story.txt", &story)]);

    cadre
        .ctl(&["run", "reader", "Read the file story.txt", "--project", repo.path(), "--detach"])
        .succeeds();
    let record = cadre.spawn(&["watch", "last"]).finish_within(Duration::from_mins(10));

    assert_has!(record, "read_file story.txt", "too large", "finished");
    // A fallback to whole replies, or to tools described in the prompt, would say so.
    assert_lacks!(record, "another form");
    server.wait_for_text("exceeds the available context size");
    assert_eq!(cadre.last()["status"], "succeeded");
}
