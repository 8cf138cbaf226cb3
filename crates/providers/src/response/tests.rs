use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::Usage;
use crate::testing::{seeded, soup};

fn decode_in_pieces(body: &str, size: usize) -> Body {
    let mut decoder = Decoder::default();
    body.as_bytes().chunks(size).all(|chunk| decoder.feed(chunk));
    decoder.finish()
}

fn decode(body: &str) -> Body {
    decode_in_pieces(body, 4096)
}

fn draft(body: &str) -> Draft {
    match decode(body) {
        Body::Reply(draft) => *draft,
        other => panic!("{other:?}"),
    }
}

fn events(deltas: &[Value]) -> String {
    deltas
        .iter()
        .map(|delta| format!("data: {}\r\n\r\n", json!({"choices": [{"delta": delta}]})))
        .collect()
}

fn streamed_calls(pieces: &[Value]) -> Vec<String> {
    let deltas: Vec<Value> = pieces.iter().map(|piece| json!({"tool_calls": [piece]})).collect();
    let describe = |call: &DraftCall| {
        format!("{} {}{}", call.name, call.arguments, call.signature.as_deref().unwrap_or(""))
    };
    draft(&(events(&deltas) + "data: [DONE]")).calls.iter().map(describe).collect()
}

#[test]
fn a_whole_reply_may_be_padded_and_in_parts() {
    let content = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "text", "text": "A"}, {"type": "reference", "text": "?"}, {"type": "text", "text": "B"},
    ]);
    let call = json!({"id": "", "function": {"name": "f", "arguments": {"k": 1}}});
    let usage = json!({"prompt_tokens": 30, "completion_tokens": 5, "total_tokens": 100, "prompt_tokens_details": {"cached_tokens": 8}});
    let reply = json!({"choices": [{"message": {"content": content, "tool_calls": [call, call]}}], "usage": usage, "error": null});
    let draft = draft(&format!("\n\n: keep-alive\n{reply:#}"));
    assert_eq!((draft.text.as_str(), draft.reasoning.as_str()), ("AB", "Hm."));
    assert_eq!(
        draft.calls.iter().map(|call| call.arguments.as_str()).collect::<Vec<_>>(),
        [r#"{"k":1}"#; 2]
    );
    assert_eq!(
        draft.usage,
        Some(Usage { prompt_tokens: 30, completion_tokens: 70, cached_tokens: 8, reported: true })
    );
}

#[test]
fn a_stream_reads_the_same_however_it_is_split() {
    let body = format!(
        ": waiting\n\n{}data: {{\"choices\":\ndata: [{{\"finish_reason\":\"STOP\"}}]}}\n\ndata: {}\n\n",
        events(&[json!({"reasoning": "Hm."}), json!({"content": "Gr"}), json!({"content": "üße"})]),
        json!({"choices": [], "x_groq": {"usage": {"prompt_tokens": 3}}})
    );
    let whole = draft(&body);
    assert_eq!((whole.text.as_str(), whole.finish_reason.as_str()), ("Grüße", "stop"));
    assert_eq!(whole.usage.map(|usage| usage.prompt_tokens), Some(3));
    (1..9).for_each(|size| assert_eq!(decode_in_pieces(&body, size), decode(&body)));
}

#[test]
fn calls_are_told_apart_with_or_without_indexes() {
    let piece = |index: Option<u64>, id: &str, name: &str, arguments: &str| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    let (zero, one) = (Some(0), Some(1));
    for pieces in [
        vec![
            piece(zero, "a", "f", "{"),
            piece(one, "b", "g", "["),
            piece(zero, "", "", "}"),
            piece(one, "", "", "]"),
        ],
        vec![piece(None, "a", "f", "{"), piece(None, "", "", "}"), piece(None, "b", "g", "[]")],
        vec![piece(None, "", "f", "{}"), piece(None, "", "g", "[]")],
        vec![piece(zero, "a", "f", "{}"), piece(zero, "b", "g", "[]")],
        vec![piece(zero, "", "f", "{}"), piece(zero, "", "g", "[]")],
        vec![
            piece(zero, "a", "f", "{"),
            piece(zero, "a", "f", "}"),
            piece(one, "a", "g", "{}"),
            piece(one, "", "", "[]"),
        ],
    ] {
        assert_eq!(streamed_calls(&pieces), ["f {}", "g []"], "{pieces:?}");
    }
    let signature = json!({"extra_content": {"google": {"thought_signature": "sig"}}});
    assert_eq!(streamed_calls(&[piece(None, "a", "f", "{}"), signature.clone()]), ["f {}sig"]);
    assert_eq!(streamed_calls(&[signature, piece(None, "a", "f", "{}")]), ["f {}sig"]);
}

#[test]
fn an_error_anywhere_discards_what_came_before() {
    let start = events(&[json!({"content": "So"})]);
    for ending in [
        "event: error\ndata: {\"error\":{\"code\":\"x\"}}\n\n",
        "event: error\ndata: no luck\n\n",
        "data: {\"error\":{\"code\":429},\"choices\":[{\"finish_reason\":\"error\"}]}\n\ndata: [DONE]\n\n",
        "data: {\"choices\":[{\"error\":{\"code\":502}}]}\n\n",
        "error: {\"code\":400}\n\n",
        "{\"error\":\"gone\"}",
    ] {
        assert!(matches!(decode(&format!("{start}{ending}")), Body::Error(_)), "{ending}");
    }
    assert_eq!(decode("<html>"), Body::Error(json!("<html>\n")));
}

#[test]
fn an_error_after_the_token_limit_leaves_a_reply_that_was_cut_off() {
    let cut = json!({"choices": [{"delta": {"reasoning": "Hm"}, "finish_reason": "length"}]});
    let error = json!({
        "error": {"code": 400, "message": "Token limit reached"},
        "usage": {"prompt_tokens": 43, "completion_tokens": 10},
    });
    let draft = draft(&format!("data: {cut}\n\ndata: {error}\n\n"));
    assert!(draft.hit_token_limit() && draft.usage.is_some());
}

#[test]
fn content_that_was_parsed_is_read_as_its_json() {
    for content in [
        json!({"approve": true, "text": "Fine."}),
        json!({"type": "function", "name": "read_file"}),
        json!([{"name": "read_file", "arguments": {}}]),
        json!(42),
    ] {
        let reply = json!({"choices": [{"message": {"content": content}}]});
        assert_eq!(draft(&reply.to_string()).text, content.to_string());
    }
}

#[test]
fn reading_stops_at_a_runaway_in_any_part_but_not_at_what_is_only_long() {
    let parts: [fn(String) -> Value; 3] = [
        |piece| json!({"content": piece}),
        |piece| json!({"reasoning": piece}),
        |piece| json!({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}),
    ];
    for part in parts {
        for period in [1, 7, 150, usize::MAX] {
            let deltas: Vec<_> = (0..2000).map(|n| part(format!("é {},\n", n % period))).collect();
            let draft = draft(&(events(&deltas) + "data: [DONE]"));
            let read: usize = draft.growing().map(str::len).sum();
            assert_eq!((draft.ran_away, read < 8000), (period < 2000, period < 2000), "{period}");
        }
    }
}

#[test]
fn an_incomplete_body_is_no_reply() {
    let start = events(&[json!({"content": "So"})]);
    for body in [
        "",
        "\n \n",
        "{\"choices\":[]}",
        "{\"choices\":[{\"mess",
        &start,
        &format!("{start}data: {{x\n\ndata: [DONE]\n"),
    ] {
        assert!(matches!(decode(body), Body::Broken(_)), "{body}");
    }
}

#[test]
fn reading_stops_at_the_size_limit() {
    let mut decoder = Decoder::default();
    let accepted =
        std::iter::repeat(vec![b'x'; 1 << 20]).take_while(|chunk| decoder.feed(chunk)).count();
    assert_eq!(accepted << 20, MAX_REPLY_BYTES);
    assert!(matches!(decoder.finish(), Body::Broken(how) if how.contains("limits")));
}

#[test]
fn a_reply_that_would_take_far_more_memory_than_its_size_is_refused() {
    let marks = "[0],".repeat(MAX_MARKS / 2 + 1);
    let call = |id: &str, arguments: &str| json!({"tool_calls": [{"id": id, "function": {"name": "f", "arguments": arguments}}]});
    let half = &marks[..marks.len() / 2 + 4];
    for body in [
        format!("{{\"a\":[{marks}0]}}"),
        format!("data: [{marks}0]\n\n"),
        format!("data: [{half}\ndata: {half}0]\n\n"),
        events(&[call("a", half), json!({"content": half})]),
        events(&[call(&"a".repeat(MAX_WRITTEN_BYTES), "{}")]),
        json!({"choices": [{"message": {"content": "a".repeat(MAX_WRITTEN_BYTES + 1)}}]})
            .to_string(),
        ":\n".repeat(MAX_LINES + 1),
    ] {
        assert!(decode(&body) == TOO_LARGE, "{body:.60}");
    }
}

const PIECES: &[&str] = &[
    "data: ",
    "event: error",
    "[DONE]",
    "\n",
    "\n\n",
    "{",
    "}",
    "[",
    "]",
    "null",
    "7",
    "{\"error\":",
    "}]}",
    "{\"choices\":[{\"delta\":",
    "{\"choices\":[{\"message\":",
    "{\"tool_calls\":[{}]}",
    "{\"content\":\"é\"}",
    "{\"usage\":{\"prompt_tokens\":18446744073709551615}}",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_body_panics_or_depends_on_its_chunks(body in soup(PIECES), size in 1..20usize) {
        prop_assert_eq!(decode_in_pieces(&body, size), decode(&body));
    }

    #[test]
    fn a_stream_gives_what_was_put_into_it(
        pieces in prop::collection::vec((0..3usize, soup(PIECES)), 1..6),
        line_end in "\r?\n",
        size in 1..40usize,
    ) {
        // The text, then the arguments of two calls.
        let mut sent = [String::new(), "<".to_owned(), "<".to_owned()];
        let call = |index, name, arguments: &str| json!({"tool_calls": [{"index": index, "function": {"name": name, "arguments": arguments}}]});
        let mut deltas = vec![call(1, "f", "<"), call(2, "g", "<")];
        for (place, piece) in pieces {
            deltas.push(if place == 0 { json!({"content": piece}) } else { call(place, "", &piece) });
            sent[place] += &piece;
        }
        let body = events(&deltas).replace("\r\n", &line_end) + "data: [DONE]";
        let Body::Reply(draft) = decode_in_pieces(&body, size) else { panic!("{body}") };
        let calls = draft.calls.into_iter().map(|call| call.arguments);
        prop_assert_eq!([draft.text].into_iter().chain(calls).collect::<Vec<_>>(), sent);
    }
}
