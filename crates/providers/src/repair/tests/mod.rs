mod habits;
mod mixed;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::testing::{assistant, call, request, seeded, soup};

fn said(text: &str) -> Reply {
    understand(Draft::of_text(text), &request("Go"), false)
}

fn draft(name: &str, arguments: &str) -> Draft {
    let mut call = DraftCall::default();
    (call.name, call.arguments) = (name.to_owned(), arguments.to_owned());
    let mut draft = Draft::default();
    draft.calls.push(call);
    draft
}

fn called(name: &str, arguments: &str) -> Reply {
    understand(draft(name, arguments), &request("Go"), false)
}

fn calls(reply: &Reply) -> Value {
    reply.calls.iter().map(|call| json!([call.name, call.arguments])).collect()
}

#[track_caller]
fn assert_gives(reply: &Reply, expected: &Value, source: &str) {
    assert_eq!((&calls(reply), &reply.flaw), (expected, &None), "{source}");
}

#[test]
fn a_call_is_read_in_every_notation() {
    const JSON: &str = r#"{"name": "read_file", "arguments": {"path": "a.py", "start_line": 3}}"#;
    const ARGS: &str = r#"{"path": "a.py", "start_line": 3}"#;
    let notations = [
        "<think>So.</think>\n<tool_call>\nJSON\n</tool_call>",
        "So.</think><tool_call>JSON",
        "JSON\n</tool_call>",
        "<tool_call>\n```json\nJSON\n```\n</tool_call>\n<tool_response>invented</tool_response>",
        "<think>I should read it. <tool_call>JSON</tool_call></think>",
        "<TOOLCALL>[JSON]</TOOLCALL>",
        "[TOOL_REQUEST]JSON[END_TOOL_REQUEST]",
        "JSON",
        "[JSON]",
        "```json\nJSON\n```",
        "```JSON```",
        "The bug is in a.py.\n\n```\nJSON\n```",
        "I'll read it: JSON",
        "Let me see what it looks like.\n```json\nJSON\n```\nThen I can fix it.",
        "Reading it now.\n```xml\n<tool_call>JSON</tool_call>\n```",
        r#"{"tool": "read_file", "path": "a.py", "start_line": 3}"#,
        r#"{"tool_calls": [{"type": "function", "function": JSON}]}"#,
        r#"{"type": "function", "name": "read_file", "parameters": ARGS}"#,
        r#"{"action": "read_file", "action_input": ARGS}"#,
        r#"<tool_call>{"name": "read_file", "arguments": "{\"path\": \"a.py\", \"start_line\": 3}"}</tool_call>"#,
        r#"<tool_call>{"name": "read_file", "arguments": ARGS</tool_call>"#,
        "<tool_call>{'name': 'read_file', 'arguments': {'path': 'a.py', 'start_line': 3,}}</tool_call>",
        "[TOOL_CALLS] [JSON]",
        "[TOOL_CALLS]read_file[ARGS]ARGS",
        "[TOOL_CALLS]read_file[CALL_ID]a1b2c3d4e[ARGS]ARGS",
        "[TOOL_CALLS]read_fileARGS",
        "<|python_tag|>JSON<|eom_id|>",
        r#"<|python_tag|>read_file.call(path="a.py", start_line=3)"#,
        r#"[read_file(path="a.py", start_line=3)]"#,
        "read_file('a.py', 3)",
        "read_file(ARGS)",
        "```tool_code\nprint(default_api.read_file(path='a.py', start_line=3))\n```",
        "<function=read_file>ARGS</function>",
        "<function=read_file ARGS</function>",
        "<function=read_file(ARGS)</function>",
        "read_fileARGS</function>",
        "On it.\n\n<function=read_file>\n<parameter=path>\na.py\n</parameter>\n<parameter=start_line>\n3\n</parameter>\n</function>\n</tool_call>",
        "<tool_call>\n<function=read_file>\n<parameter=path>\na.py\n<parameter=start_line>\n3\n</function>\n</tool_call>",
        r#"<function_calls><invoke name="read_file"><parameter name="path">a.py</parameter><parameter name="start_line">3</parameter></invoke></function_calls>"#,
        "<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.py</arg_value>\n<arg_key>start_line</arg_key><arg_value>3</arg_value>\n</tool_call>",
        "<tool_call><name>read_file</name><arguments>ARGS</arguments></tool_call>",
        "<read_file>\n<path>a.py</path>\n<start_line>3</start_line>\n</read_file>",
        r#"<read_file path="a.py" start_line='3'/>"#,
        "First the file.\n<read_file path=\"a.py\" start_line=\"3\"></read_file>",
        "First the file.\n```yaml\ntool: read_file\narguments:\n  path: a.py\n  start_line: 3\n```",
        "name: read_file\nargs: {path: a.py, start_line: 3}",
        r#"{"tool": "read_file", "path": {"type": "string", "value": "a.py"}, "start_line": {"type": "integer", "value": "3"}}"#,
        "Thought: look first.\nAction: read_file\nAction Input: ARGS",
        "<|channel|>analysis<|message|>Look.<|end|><|start|>assistant<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>ARGS<|call|>",
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>ARGS<|tool_call_end|><|tool_calls_section_end|>",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n```json\nARGS\n```<｜tool▁call▁end｜>",
    ];
    let expected = json!([["read_file", {"path": "a.py", "start_line": 3}]]);
    let filled = |text: &str| {
        text.replace("[ARGS]", "\0")
            .replace("JSON", JSON)
            .replace("ARGS", ARGS)
            .replace('\0', "[ARGS]")
    };
    for text in notations {
        assert_gives(&said(&filled(text)), &expected, text);
    }
}

#[test]
fn several_written_calls_are_all_read() {
    let expected = json!([["list_files", {}], ["search", {"pattern": "x"}]]);
    let rows = [
        r#"<tool_call>{"name":"list_files","arguments":{}}</tool_call> <tool_call>{"name":"search","arguments":{"pattern":"x"}}</tool_call>"#,
        "<function=list_files>\n</function>\n<function=search>\n<parameter=pattern>x</parameter>\n</function>",
        r#"<|python_tag|>{"name":"list_files","parameters":{}}; {"name":"search","parameters":{"pattern":"x"}}"#,
        "{\"tool\":\"list_files\",\"arguments\":{}}\n{\"tool\":\"search\",\"arguments\":{\"pattern\":\"x\"}}",
        "[list_files(), search(pattern='x')]",
    ];
    for text in rows {
        assert_gives(&said(text), &expected, text);
    }
}

#[test]
fn prose_that_only_shows_a_call_is_an_answer() {
    let rows = [
        "The config is:\n```json\n{\"name\": \"search\", \"version\": \"1.0\"}\n```",
        "For example:\n```json\n{\"name\": \"read_file\", \"arguments\": {\"path\": \"a\"}}\n```",
        "I called this:\n{\"name\": \"run_check\", \"arguments\": {\"name\": \"tests\"}}",
        "The server takes\n{\"name\": \"read_file\", \"arguments\": {}}\nand answers with the text.",
        "A call looks like this:\n```\n<tool_call>{\"name\": \"search\", \"arguments\": {}}</tool_call>\n```",
        "Qwen writes `<tool_call>{\"name\": \"search\"}` and ends thoughts with `</think>`.",
        "The parser now handles <tool_call> tags.",
        "Done. The new line is:\n```python\nsearch(\"needle\")\n```",
        "search(pattern) now returns a list.",
        "search: fixed the off-by-one.",
        r#"{"name": "Ann", "age": 3}"#,
        r#"{"name": "search", "description": "Finds.", "parameters": {}}"#,
        r#"{"approve": true, "issues": [{"tool": "search", "arguments": {}}]}"#,
    ];
    for text in rows {
        assert_gives(&said(text), &json!([]), text);
        assert_eq!(said(text).text, text);
    }
}

#[test]
fn values_in_tags_are_kept_exactly() {
    let content = "    x = \"</parameter> 007\"\n<tool_call>\n";
    let text = format!(
        "Here.\n<function=write_file>\n<parameter=path>\n12\n</parameter>\n<parameter=content>\n{content}\n</parameter>\n</function>"
    );
    let reply = said(&text);
    assert_eq!(
        (calls(&reply), reply.text.as_str()),
        (json!([["write_file", {"path": "12", "content": content}]]), "Here.")
    );
}

#[test]
fn names_are_cleaned_and_translated() {
    let names = [
        "read_file<|channel|>commentary",
        "functions.read_file",
        "functions/read_file:1",
        "default_api:read_file",
        "assistant<|channel|>commentary to=functions.read_file",
        "read_filecommentary",
        " ReadFile\n",
        "read-file()",
        "read_fileread_file",
        "Read",
        "repo_browser.open_file",
    ];
    for name in names {
        assert_gives(
            &called(name, r#"{"path":"a"}"#),
            &json!([["read_file", {"path": "a"}]]),
            name,
        );
    }
}

#[test]
fn arguments_are_fitted_to_the_schema() {
    let edit = json!([["edit_file", {"path": "a", "old": "1", "new": ""}]]);
    let read = json!([["read_file", {"path": "a", "start_line": 5, "end_line": 14}]]);
    let whole = json!([["read_file", {"path": "a"}]]);
    let rows = [
        ("edit_file", r#"{"file_path":"a","old_string":"1","new_string":""}"#, &edit),
        ("edit_file", r#"{"filePath":"a","oldText":1,"newText":""}"#, &edit),
        ("edit_file", r#"{"arguments":{"path":"a","search":"1","replace":""}}"#, &edit),
        ("read_file", r#"{"Path":"a","offset":"5","limit":10}"#, &read),
        ("read_file", r#"{"path":["a"],"line_start":5.0,"line_end":"14"}"#, &read),
        ("read_file", r#"{"path":"a","view_range":[5,14]}"#, &read),
        ("read_file", r#"{"path":"a","start_line":null,"end_line":""}"#, &whole),
        ("read_file", r#""{\"path\":\"a\"}""#, &whole),
        ("read_file", r#""\"{\\\"path\\\":\\\"a\\\"}\"""#, &whole),
        ("read_file", "```json\n{path: 'a',}\n```", &whole),
        ("read_file", r#"{"path":"a"}}<|call|>"#, &whole),
        ("read_file", r#"{"path":"a"}{"path":"a"}"#, &whole),
        ("read_file", r#"[{"path":"a"}]"#, &whole),
        ("read_file", r#""a""#, &whole),
        (r#"read_file{"path":"a"}"#, "", &whole),
        ("list_files", "", &json!([["list_files", {}]])),
        (
            "grep",
            r#"{"query":"x","include":"*.py"}"#,
            &json!([["search", {"pattern": "x", "glob": "*.py"}]]),
        ),
        (
            "str_replace_editor",
            r#"{"command":"view","path":"a"}"#,
            &json!([["read_file", {"command": "view", "path": "a"}]]),
        ),
        (
            "write_file",
            r#"{"path":"a","content":{"k":1}}"#,
            &json!([["write_file", {"path": "a", "content": "{\n  \"k\": 1\n}\n"}]]),
        ),
        // The engine answers these.
        ("functions.bash", r#"{"cmd":"ls"}"#, &json!([["bash", {"cmd": "ls"}]])),
        (
            "edit_file",
            r#"{"path":"a","file":"b"}"#,
            &json!([["edit_file", {"path": "a", "file": "b"}]]),
        ),
    ];
    for (name, arguments, expected) in rows {
        assert_gives(&called(name, arguments), expected, arguments);
    }
}

#[test]
fn what_stops_midway_is_never_completed() {
    let arguments = r#"{"path": "a.py", "content": "x = {\"k\": [1]}\n"}"#;
    for end in 1..arguments.len() {
        let reply = called("write_file", &arguments[..end]);
        assert!(reply.calls.is_empty() && reply.flaw.is_some(), "{}", &arguments[..end]);
    }
    let rows = [
        r#"<tool_call>{"name": "write_file", "arguments": {"path": "a", "content": "ha"#,
        r#"{"name": "write_file", "arguments": {"path": "a", "content": "ha"#,
        "<function=write_file>\n<parameter=path>\na\n</parameter>\n<parameter=content>\nha",
    ];
    for text in rows {
        assert_eq!((said(text).calls, said(text).flaw), (Vec::new(), Some(Flaw::CutOff)), "{text}");
    }
    let mut unfinished = Draft::of_text("<think>Well, first");
    unfinished.finish_reason = "length".to_owned();
    assert_eq!(understand(unfinished, &request("Go"), false).flaw, Some(Flaw::CutOff));
}

#[test]
fn a_garbled_call_is_described() {
    let Some(Flaw::Garbled(why)) = called("search", r#"{"pattern" => "x"}"#).flaw else {
        panic!("not garbled")
    };
    assert!(
        why.starts_with("The arguments of search could not be read: expected : at `=> "),
        "{why}"
    );
    assert!(matches!(said("").flaw, Some(Flaw::Garbled(why)) if why.contains("empty")));
}

#[test]
fn thoughts_are_kept_apart() {
    for text in [
        "<think>Hm.</think>\n\nDone.",
        "Hm.\n</think>\nDone.<|im_end|>",
        "[THINK]Hm.[/THINK]Done.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Done.<|return|>",
    ] {
        assert_eq!(
            (said(text).reasoning.as_str(), said(text).text.as_str()),
            ("Hm.", "Done."),
            "{text}"
        );
    }
}

#[test]
fn ids_are_never_empty_or_reused() {
    let mut request = request("Go");
    request.messages.push(assistant("p", "", vec![call("call_0", "list_files", json!({}))]));
    for id in ["", "call_0"] {
        let mut draft = draft("search", r#"{"pattern":"a"}{"pattern":"b"}"#);
        draft.calls[0].id = id.to_owned();
        let ids: HashSet<String> =
            understand(draft, &request, false).calls.into_iter().map(|call| call.id).collect();
        assert!(ids.len() == 2 && !ids.contains(id));
    }
}

#[test]
fn the_json_protocol_has_calls_and_answers() {
    let reply = |text| understand(Draft::of_text(text), &request("Go"), true);
    assert_eq!(
        calls(&reply(r#"For example {"tool": "dance", "arguments": {}} now"#)),
        json!([["dance", {}]])
    );
    assert_eq!(reply("```json\n{\"answer\": \"Done.\"}\n```").text, "Done.");
    assert_eq!(reply(r#"{"answer": {"approve": true}}"#).text, r#"{"approve":true}"#);
    assert_eq!(reply("Plainly done.").text, "Plainly done.");
}

#[test]
fn a_failed_generation_is_salvaged_only_if_valid() {
    let salvaged = |text| salvage(Draft::of_text(text), &request("Go")).map(|reply| calls(&reply));
    let read = json!([["read_file", {"path": "a", "start_line": 2}]]);
    assert_eq!(salvaged(r#"<function=read_file>{"path": "a", "start_line": "2"}"#), Some(read));
    for text in [
        "",
        "Sorry.",
        "```\n{\n  \"tool_",
        r#"browse{"url": "x"}</function>"#,
        "<function=read_file>{}",
    ] {
        assert_eq!(salvaged(text), None, "{text}");
    }
}

const PIECES: &[&str] = &[
    "<tool_call>",
    "</tool_call>",
    "<function=",
    "</function>",
    "<parameter=",
    "</parameter>",
    "<arg_key>",
    "<arg_value>",
    "[TOOL_CALLS]",
    "<｜tool▁call▁begin｜>",
    "<|channel|>",
    "<|message|>",
    "to=",
    "<think>",
    "</think>",
    "read_file",
    "print",
    "Action:",
    "<name>",
    "</name>",
    "\"name\":",
    "\"arguments\":",
    "\"limit\":",
    "\"path\"",
    "18446744073709551615",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    "\"",
    "'",
    "\\",
    "\\u",
    ":",
    ",",
    "=",
    "\n",
    " ",
    "```",
    "é",
    "İ",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_panics(text in soup(PIECES), name in soup(PIECES), json_protocol: bool) {
        let request = request("Go");
        for draft in [Draft::of_text(&text), draft(&name, &text), draft("read_file", &text)] {
            let reply = understand(draft, &request, json_protocol);
            prop_assert!(!reply.text.is_empty() || !reply.calls.is_empty() || reply.flaw.is_some());
        }
    }

    #[test]
    fn half_a_file_is_never_written(content in "[a-z é(){}=:,'\"\n]{1,30}", cut: prop::sample::Index) {
        let escaped = json!(content).to_string();
        let whole_and_rest = [
            (r#"<tool_call>{"name": "write_file", "arguments": {"path": "a", "content": "#, &escaped),
            ("<tool_call>write_file(path='a', content=", &escaped),
            ("<function=write_file><parameter=path>a</parameter><parameter=content>", &content),
            ("<write_file><path>a</path><content>", &content),
        ];
        for (start, file) in whole_and_rest {
            let text = format!("{start}{}", &file[..file.floor_char_boundary(cut.index(file.len()))]);
            prop_assert!(said(&text).calls.is_empty(), "{}", text);
        }
    }

    #[test]
    fn any_file_survives_a_tagged_call(content in soup(PIECES)) {
        let arguments = json!({"path": "a", "content": content});
        let text = format!("<tool_call>{}</tool_call>", json!({"name": "write_file", "arguments": arguments}));
        prop_assert_eq!(calls(&said(&text)), json!([["write_file", arguments]]));
    }
}

#[test]
fn deep_nesting_and_endless_repetition_are_survived() {
    for piece in [
        "[",
        "{\"a\":",
        "print(",
        "<tool_call>",
        "<tool_call>[",
        "\n</function>",
        "<|message|>",
        "\"\"",
        "list_files()\n",
        "[\n",
        "<parameter=a>b</parameter>",
    ] {
        let text = piece.repeat(10_000);
        assert!(called("search", &text).calls.len() <= 1);
        for lead in ["", "<tool_call>", "<function=search><parameter=pattern>"] {
            assert!(said(&format!("{lead}{text}")).calls.len() <= 1);
        }
    }
}

#[test]
fn a_files_content_may_be_an_attribute_or_the_body() {
    let expected = json!([["write_file", {"path": "a", "content": "<p>b</p>"}]]);
    for text in [
        r#"<write_file path="a" content="&lt;p>b&lt;/p>"/>"#,
        "<write_file path=\"a\">\n<p>b</p>\n</write_file>",
    ] {
        assert_gives(&said(text), &expected, text);
    }
}

#[test]
fn a_plain_attempt_at_a_call_is_never_an_answer() {
    for text in [
        r#"<write_file path="a" content="say "hi""/>"#,
        "I'll write it.\n<write_file path=a>",
        "```yaml\ntool: write_file\narguments:\n  path: [a\n```",
    ] {
        assert!(matches!(said(text).flaw, Some(Flaw::Garbled(_))), "{text}");
    }
    let workflow = "```yaml\nname: search\non: push\n```";
    assert_gives(&said(workflow), &json!([]), workflow);
}

#[test]
fn a_list_of_edits_becomes_a_call_for_each() {
    let edits = r#"{"path": "a", "edits": [{"oldText": "1", "newText": "2"}, {"oldText": "3", "newText": ""}]}"#;
    let edit = |old, new| json!(["edit_file", {"path": "a", "old": old, "new": new}]);
    assert_gives(&called("edit_file", edits), &json!([edit("1", "2"), edit("3", "")]), edits);
}

#[test]
fn a_reply_is_never_multiplied_in_memory() {
    let long = "x".repeat(100_000);
    let edits = json!({"path": long, "edits": vec![json!({"old": "a", "new": "b"}); 100]});
    let sets: String = (0..100).map(|n| format!("{{a: {n}}}")).collect();
    let yaml = |arguments: String| said(&format!("tool: search\narguments:\n{arguments}"));
    for reply in [called("edit_file", &edits.to_string()), called(&long, &sets)] {
        assert!(calls(&reply).to_string().len() < 2 * long.len());
    }
    for reply in [
        called("search", &format!("[{}]", "0 ".repeat(20_000))),
        yaml(format!("  a: &a [{}]\n  b: [{}]", "x,".repeat(100), "*a,".repeat(100))),
        yaml(format!("  a: {}", "[".repeat(50_000))),
    ] {
        assert!(matches!(reply.flaw, Some(Flaw::Garbled(_))) && reply.calls.is_empty());
    }
}
