//! The tools and the forms of arguments that models bring from their training.

use super::*;
use crate::testing::tool;

const PATCH: &str =
    "*** Begin Patch\n*** Update File: a.py\n@@\n-f(path={\"k\": 1})\n+f(path='é')\n*** End Patch";

fn builder() -> ChatRequest {
    let mut request = request("Go");
    request.tools.push(tool("bash shell container.exec", "command timeout?"));
    request.tools.push(tool("outline", "path symbol?"));
    request.unlisted_tools =
        vec![tool("apply_patch patch", "path? input"), tool("blocked give_up", "reason")];
    request
}

fn sent(name: &str, arguments: &str) -> Reply {
    understand(draft(name, arguments), &builder(), false)
}

fn patched() -> Value {
    json!([["apply_patch", {"input": PATCH}]])
}

#[test]
fn a_tools_own_name_wins_over_an_alias() {
    let request = ChatRequest {
        tools: vec![tool("search grep blocked Find-Text", "pattern"), tool("grep", "pattern")],
        unlisted_tools: vec![tool("blocked search stop", "reason")],
        ..ChatRequest::default()
    };
    for (name, meant) in [
        ("Grep", "grep"),
        ("search", "search"),
        ("blocked", "blocked"),
        ("functions.find_text", "search"),
        ("STOP", "blocked"),
        ("rg", "rg"),
    ] {
        assert_eq!(understand(draft(name, "{}"), &request, false).calls[0].name, meant, "{name}");
    }
}

#[test]
fn an_unlisted_tool_is_understood_like_any_other() {
    let expected = json!([["blocked", {"reason": "No key."}]]);
    assert_gives(&sent("functions.giveUp", r#"{"why": "No key."}"#), &expected, "native");
    for text in [
        r#"{"name": "blocked", "arguments": {"message": "No key."}}"#,
        r#"<tool_call>{"name": "give_up", "arguments": {"explanation": "No key."}}</tool_call>"#,
        r#"blocked("No key.")"#,
    ] {
        for request in [builder(), ChatRequest { tools: Vec::new(), ..builder() }] {
            assert_gives(&understand(Draft::of_text(text), &request, false), &expected, text);
            assert_gives(&salvage(Draft::of_text(text), &request).unwrap(), &expected, text);
        }
    }
    let invalid = Draft::of_text(r#"{"name": "blocked", "arguments": {}}"#);
    assert_eq!(salvage(invalid, &builder()), None);
}

#[test]
fn a_patch_is_read_however_it_is_wrapped() {
    let quoted = json!(PATCH).to_string();
    let keyed = ["input", "patch", "diff", "patchText", "content", "text"]
        .map(|key| json!({key: PATCH}).to_string());
    let others = [PATCH.to_owned(), quoted.clone(), format!("{PATCH}<|call|>")];
    for arguments in keyed.iter().chain(&others) {
        assert_gives(&sent("apply_patch", arguments), &patched(), arguments);
    }
    for text in [
        r#"{"name": "apply_patch", "arguments": RAW}"#,
        r#"{"name": "apply_patch", "arguments": QUOTED}"#,
        r#"{"name": "apply_patch", "input": QUOTED}"#,
        r#"{"name": "container.exec", "arguments": {"cmd": ["apply_patch", QUOTED]}}"#,
        "<function=apply_patch>RAW</function>",
        "<tool_call>apply_patch\nRAW\n</tool_call>",
        "<|channel|>commentary to=functions.apply_patch<|message|>RAW<|call|>",
        "<|channel|>commentary to=functions.apply_patch<|message|>RAW",
    ] {
        let text = text.replace("RAW", PATCH).replace("QUOTED", &quoted);
        assert_gives(&salvage(Draft::of_text(&text), &builder()).expect(&text), &patched(), &text);
    }
}

#[test]
fn arguments_have_other_names_and_places() {
    for key in ["function", "name", "class", "method", "identifier"] {
        let reply = sent("outline", &json!({"path": "a", key: "f"}).to_string());
        assert_gives(&reply, &json!([["outline", {"path": "a", "symbol": "f"}]]), key);
    }
    let text = r#"{"tool": "apply_patch", "input": "@@", "path": "a"}"#;
    let reply = understand(Draft::of_text(text), &builder(), false);
    assert_gives(&reply, &json!([["apply_patch", {"input": "@@", "path": "a"}]]), text);
}

#[test]
fn plain_text_is_the_one_required_string() {
    const DIFF: &str = "--- a/x\n+++ b/x\n@@\n-f(path=1)\n+f(path=2)\n \n";
    const BLOCK: &str = "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE";
    for (name, written, key, value) in [
        ("bash", "pytest -q\n", "command", "pytest -q"),
        ("bash", "CI=1 pytest a.py::b", "command", "CI=1 pytest a.py::b"),
        ("bash", "```sh\nls\n```", "command", "ls"),
        ("read_file", "src/a.py", "path", "src/a.py"),
        ("search", "1.10", "pattern", "1.10"),
        ("blocked", "I can't: there is no key.", "reason", "I can't: there is no key."),
        ("apply_patch", DIFF, "input", DIFF),
        ("apply_patch", BLOCK, "input", BLOCK),
    ] {
        let expected = json!([[name, {key: value}]]);
        assert_gives(&sent(name, written), &expected, written);
        let harmony = format!("<|channel|>commentary to={name}<|message|>{written}<|call|>");
        assert_gives(&understand(Draft::of_text(&harmony), &builder(), false), &expected, &harmony);
    }
}

#[test]
fn a_broken_notation_is_not_plain_text() {
    for (name, written) in [
        ("bash", r#"{"command" "ls"}"#),
        ("bash", r#"command": "ls"}"#),
        ("bash", r#"json {"cmd": "ls"}"#),
        ("bash", "command=ls"),
        ("bash", "cmd: ls"),
        ("bash", "bash(command='ls')"),
        ("bash", "<command>ls"),
        ("write_file", PATCH),
        ("list_files", "src dir"),
        ("dance", "a waltz"),
    ] {
        let reply = sent(name, written);
        assert!(
            reply.calls.is_empty() && matches!(reply.flaw, Some(Flaw::Garbled(_))),
            "{written}"
        );
    }
}

#[test]
fn plain_text_that_was_cut_off_is_never_run() {
    let (mut labelled, mut counted) = (draft("bash", "rm -r build"), draft("bash", "rm -r build"));
    labelled.finish_reason = "length".to_owned();
    counted.usage = Some(Usage { completion_tokens: 1000, reported: true, ..Usage::default() });
    for draft in [labelled, counted] {
        let reply = understand(draft, &builder(), false);
        assert_eq!((reply.calls, reply.flaw), (Vec::new(), Some(Flaw::CutOff)));
    }
    for (end, _) in PATCH.char_indices().skip("*** Begin Patch".len()) {
        let half = &PATCH[..end];
        assert_eq!(sent("apply_patch", half).flaw, Some(Flaw::CutOff), "{half}");
        for text in [
            format!(r#"{{"name": "apply_patch", "arguments": {half}}}"#),
            format!("<|channel|>commentary to=apply_patch<|message|>{half}"),
        ] {
            assert_eq!(salvage(Draft::of_text(&text), &builder()), None, "{text}");
        }
    }
}

#[test]
fn a_list_of_words_becomes_a_command_line() {
    for (command, line) in [
        (json!(["bash", "-lc", "pytest -q | tail"]), "pytest -q | tail"),
        (json!(["/bin/sh", "-c", "ls"]), "ls"),
        (json!(["ls", "-R"]), "ls -R"),
        (json!(["ls -R"]), "ls -R"),
        (json!(["head", "-n", 5, "a b"]), "head -n 5 'a b'"),
        (json!(["echo", "$HOME; ls", ""]), "echo '$HOME; ls' ''"),
        (json!(["sh", "-c", "echo $0", "x"]), "sh -c 'echo $0' x"),
        (json!(r#"["ls", "-R"]"#), "ls -R"),
        (json!("[ -f a ]"), "[ -f a ]"),
    ] {
        for (name, key) in [("container.exec", "cmd"), ("shell", "command")] {
            let arguments = json!({key: command}).to_string();
            assert_gives(
                &sent(name, &arguments),
                &json!([["bash", {"command": line}]]),
                &arguments,
            );
        }
    }
}

#[test]
fn a_patch_in_a_command_goes_to_the_tool_for_patches() {
    let arguments = json!({"command": ["apply_patch", PATCH]}).to_string();
    let under = |request: ChatRequest| understand(draft("shell", &arguments), &request, false);
    assert_gives(&under(builder()), &patched(), "with a shell");
    assert_gives(&under(ChatRequest { tools: Vec::new(), ..builder() }), &patched(), "without");
    let reply = under(ChatRequest { unlisted_tools: Vec::new(), ..builder() });
    let line = reply.calls[0].arguments["command"].as_str().unwrap();
    assert_eq!(shlex::split(line).unwrap(), ["apply_patch", PATCH]);
}

#[test]
fn a_timeout_in_milliseconds_becomes_seconds() {
    for (timeout, seconds) in [
        (r#""timeout_ms": 120000"#, 120),
        (r#""timeoutMs": "1500""#, 2),
        (r#""timeout_ms": 1"#, 1),
        (r#""timeout_ms": 9000, "timeout": 5"#, 5),
    ] {
        let reply = sent("bash", &format!(r#"{{"command": "ls", {timeout}}}"#));
        assert_gives(&reply, &json!([["bash", {"command": "ls", "timeout": seconds}]]), timeout);
    }
}
