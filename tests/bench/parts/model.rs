//! A scripted engineer with no memory. It can fix a wrong line once it sees it, and everything
//! else (what fails, where the code is, what it has done) it must find in the request. So a program
//! that drops something needed pays for it in further calls.

use cadre_tests::{Reply, Request};
use serde_json::{Value, json};

use super::project::Rule;

/// How many lines it reads from the start of a function.
const FUNCTION_LINES: u64 = 12;

pub(super) fn reply(request: &Request, wrong_rules: &[Rule]) -> Reply {
    if !request.tools().contains(&"edit_file") {
        return if request.has("\"approve\"") { Reply::approve() } else { Reply::say("Stopped.") };
    }
    let messages = request.body["messages"].as_array().unwrap();
    let last_edit = messages.iter().rposition(|it| arguments_of(it, "edit_file").next().is_some());
    let since_edit = &messages[last_edit.unwrap_or(0)..];
    let Some(report) = since_edit.iter().rev().map(text).find(|text| is_test_report(text)) else {
        return Reply::check("tests");
    };
    let named = |rule| Some((report.find(&format!("FAIL: test_{}", Rule::name(rule)))?, rule));
    match wrong_rules.iter().filter_map(named).min_by_key(|(position, _)| *position) {
        Some((_, rule)) => work_on(rule, request, messages),
        None if report.contains("FAILED") => Reply::say("I cannot tell which test fails."),
        None => Reply::say("The tests pass. The booking fee was subtracted, and is now added."),
    }
}

fn work_on(rule: &Rule, request: &Request, messages: &[Value]) -> Reply {
    let (path, definition) = (rule.path(), format!("def {}", rule.name()));
    if request.has(&rule.wrong_line()) {
        return Reply::edit(&path, &rule.wrong_line(), &rule.right_line());
    }
    if let Some(line) = line_of_hit(request, &path, &definition) {
        let lines = json!({ "path": path, "start_line": line, "end_line": line + FUNCTION_LINES });
        return Reply::call("read_file", lines);
    }
    let mut reads = messages.iter().flat_map(|message| arguments_of(message, "read_file"));
    if names_file(request, &path) && !reads.any(|read| read["path"] == path) {
        return Reply::read(&path);
    }
    Reply::call("search", json!({ "pattern": definition }))
}

/// A listing may give the whole path, or the file under its folder.
fn names_file(request: &Request, path: &str) -> bool {
    let shown = request.to_string();
    let mut words = shown.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    words.any(|word| path.rsplit('/').next() == Some(word))
}

/// The number in a search result such as `path:12: def name`.
fn line_of_hit(request: &Request, path: &str, definition: &str) -> Option<u64> {
    let lines = request.results().into_iter().flat_map(str::lines);
    let mut hits = lines.filter(|line| line.contains(definition));
    hits.find_map(|hit| hit.strip_prefix(path)?.split(':').nth(1)?.parse().ok())
}

fn is_test_report(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with("Ran ") && line.contains(" tests"))
}

fn text(message: &Value) -> &str {
    message["content"].as_str().unwrap_or_default()
}

fn arguments_of(message: &Value, tool: &str) -> impl Iterator<Item = Value> {
    let calls =
        message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["function"]);
    calls
        .filter(move |call| call["name"] == tool)
        .filter_map(|call| serde_json::from_str(call["arguments"].as_str()?).ok())
}
