use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::*;
use crate::testing::{assistant, request, result};

fn python(directory: &Path, arguments: &[&str]) -> (bool, String) {
    let program = if cfg!(windows) { "python" } else { "python3" };
    let output =
        Command::new(program).arg("-B").args(arguments).current_dir(directory).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
}

fn write(root: &Path, path: &str, content: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), content).unwrap();
}

fn perform(root: &Path, call: &ToolCall) -> String {
    let argument = |name: &str| call.arguments[name].as_str().unwrap();
    let read = || fs::read_to_string(root.join(argument("path"))).unwrap();
    match call.name.as_str() {
        "list_files" => {
            return fs::read_dir(root)
                .unwrap()
                .map(|entry| format!("{:?}\n", entry.unwrap().file_name()))
                .collect();
        }
        "read_file" => return read(),
        "run_check" => return python(root, &["-m", "unittest"]).1,
        "edit_file" => {
            write(root, argument("path"), &read().replace(argument("old"), argument("new")));
        }
        _ => write(root, argument("path"), argument("content")),
    }
    "Done.".to_owned()
}

/// Plays the agent loop, showing only the latest `memory` exchanges. Returns the tools called and the answer.
fn work(root: &Path, opening: &str, memory: usize) -> (Vec<String>, String) {
    let (mut exchanges, mut tools): (Vec<Vec<Message>>, _) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        let mut request = request(opening);
        request.messages.extend(exchanges[exchanges.len().saturating_sub(memory)..].concat());
        let reply = decide(&request);
        assert!(reply.text.starts_with(MARK), "{}", reply.text);
        if reply.calls.is_empty() {
            return (tools, reply.text);
        }
        tools.extend(reply.calls.iter().map(|call| call.name.clone()));
        let results = reply.calls.iter().map(|call| result(&call.id, &perform(root, call)));
        exchanges.push(
            [assistant("demo", "", reply.calls.clone())].into_iter().chain(results).collect(),
        );
    }
    panic!("no answer after {tools:?}");
}

fn demo_project() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    DEMO_PROJECT.iter().for_each(|(path, content)| write(root.path(), path, content));
    root
}

#[test]
fn fixes_the_demo_project_however_little_it_is_shown() {
    let steps =
        ["run_check", "read_file", "edit_file", "run_check", "read_file", "edit_file", "run_check"];
    for memory in [1, usize::MAX] {
        let root = demo_project();
        assert!(python(root.path(), &["-m", "unittest"]).1.contains("failures=2"));
        let (tools, answer) =
            work(root.path(), "Task:\nMake the tests pass\n\n## Map\nsplitbill/money.py", memory);
        assert_eq!(tools, steps);
        assert!(answer.contains("The tests pass"));
        assert!(python(root.path(), &["-m", "unittest"]).0);
    }
}

#[test]
fn looks_around_when_it_is_given_no_map() {
    let root = demo_project();
    assert_eq!(
        work(root.path(), "Task:\nMake the tests pass", usize::MAX).0[..2],
        ["list_files", "run_check"]
    );
    assert!(python(root.path(), &["-m", "unittest"]).0);
}

#[test]
fn admits_a_failure_that_it_cannot_fix() {
    let root = demo_project();
    write(root.path(), "splitbill/split.py", "def shares(total, people):\n    return []\n");
    assert!(work(root.path(), "Task:\nFix splitbill", usize::MAX).1.contains("do not pass"));
}

#[test]
fn writes_the_files_that_the_task_names() {
    let root = tempfile::tempdir().unwrap();
    let task = "Task:\nWrite `app.py`, test_app.py and data/x.json, e.g. in Node.js. Not ../up.md, *.py or \
                https://example.com/a.html.\n\n## Notes\nother.md";
    assert_eq!(work(root.path(), task, usize::MAX).0, ["write_file"; 3]);
    assert!(python(root.path(), &["app.py"]).0);
    assert!(python(root.path(), &["-m", "json.tool", "data/x.json"]).0);
    let (passed, report) = python(root.path(), &["-m", "unittest"]);
    assert!(passed && report.contains("Ran 1 test"), "{report}");
}

#[test]
fn writes_one_file_when_none_is_named_and_only_once() {
    let root = tempfile::tempdir().unwrap();
    work(root.path(), "Task:\nBuild a clock", usize::MAX);
    assert!(fs::read_to_string(root.path().join("DEMO.md")).unwrap().starts_with(MARK));

    let mut later = request("Task:\nBuild a clock");
    later.messages.push(Message::User("## Earlier\n- changed: DEMO.md".to_owned()));
    assert_eq!(decide(&later).calls, []);
}

#[test]
fn fills_a_reply_schema() {
    let task = json!({"properties": {"id": {}, "title": {}, "who": {"enum": ["ann", "bo"]}, "after": {"type": "array"}}});
    let schema = json!({"type": "object", "properties": {
        "approve": {"type": "boolean"},
        "confidence": {"type": "number", "minimum": 0, "maximum": 0.5},
        "rounds": {"type": "integer", "default": 3},
        "tasks": {"type": "array", "minItems": 2, "items": task},
    }});
    let reply = decide(&ChatRequest {
        reply_schema: Some(schema),
        ..request("Task:\nPlan this:\nShip it")
    });
    let expected = json!({"approve": true, "confidence": 0.5, "rounds": 3, "tasks": [
        {"id": "demo-1", "title": "[demo] Ship it", "who": "ann", "after": []},
        {"id": "demo-2", "title": "[demo] Ship it (2)", "who": "ann", "after": []},
    ]});
    assert_eq!((reply.text, reply.calls), (expected.to_string(), Vec::new()));
}
