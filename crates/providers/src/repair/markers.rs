//! Where in a text a call may start, and the markers and punctuation that stand round one.

use super::markup;
use super::notation::FUNCTION_TAGS;

/// These stand before a call.
pub(super) const MARKERS: &[&str] = &[
    "<tool_call>",
    "<tool_calls>",
    "<tool_use>",
    "<function_call>",
    "<function_calls>",
    "<TOOLCALL>",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
    "<|python_tag|>",
    "<|python_start|>",
    "<|tool_call|>",
    "<|tool_call_start|>",
    "<|tool_call_begin|>",
    "<|tool_calls_section_begin|>",
    "<｜tool▁calls▁begin｜>",
    "<｜tool▁call▁begin｜>",
    "```tool_call",
    "```tool_code",
];
pub(super) const CLOSER: &str = "</tool_call>";

/// Where each marker begins.
pub(super) fn marked_starts(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['<', '[', '`']).map(|(at, _)| at).filter(|at| {
        MARKERS.iter().chain(&FUNCTION_TAGS).any(|marker| text[*at..].starts_with(marker))
    })
}

/// Where each line's text begins, and a `{` that follows a bullet or a sentence on its line.
pub(super) fn bare_starts(text: &str) -> impl Iterator<Item = usize> {
    let lines = text
        .split_inclusive('\n')
        .scan(0, |offset, line| Some((std::mem::replace(offset, *offset + line.len()), line)));
    lines.filter(|(_, line)| !line.trim().is_empty()).flat_map(|(offset, line)| {
        let indent = line.len()
            - line.trim_start().trim_start_matches("```json").trim_start_matches('`').len();
        let listed = line.find(|c| !is_bullet(c)).filter(|at| line[*at..].starts_with('{'));
        let inline = listed.or_else(|| line.find("{\"").filter(|at| !line[..*at].contains('`')));
        [indent].into_iter().chain(inline).map(move |at| offset + at)
    })
}

fn is_bullet(c: char) -> bool {
    c.is_ascii_digit() || " \t-*.)[".contains(c)
}

pub(super) fn without_markers(mut text: &str) -> &str {
    while let Some(after) =
        MARKERS.iter().chain(&["```json", "```"]).find_map(|marker| text.strip_prefix(marker))
    {
        text = after.trim_start();
    }
    text
}

/// The prose before a call, without the fence, bracket or bullet that opens the call.
pub(super) fn without_openers(before: &str) -> &str {
    without_bullet(without_fence(without_bullet(before))).trim()
}

fn without_bullet(before: &str) -> &str {
    let before = before.trim_end();
    let unlisted = before.trim_end_matches(is_bullet);
    if unlisted.is_empty() || unlisted.ends_with('\n') { unlisted } else { before }
}

fn without_fence(before: &str) -> &str {
    let before = before.trim_end();
    let untagged = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    untagged.strip_suffix("```").unwrap_or(before.trim_end_matches('`'))
}

/// The prose after a call, without whatever closes the call.
pub(super) fn without_closers(after: &str) -> &str {
    let mut rest = after;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "`;,.})]".contains(c));
        match rest
            .split_once('>')
            .filter(|_| markup::starts_with_call_end(rest) || rest.starts_with("<|"))
        {
            Some((_, tail)) => rest = tail,
            None => return rest,
        }
    }
}
