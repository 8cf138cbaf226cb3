//! Separates what a model said from what it thought.

use serde_json::json;

use super::raw;

const TAGS: [(&str, &str); 6] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
];
const END_OF_TURN: [&str; 7] = [
    "<|im_end|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|endoftext|>",
    "<end_of_turn>",
    "<|return|>",
    "<|end|>",
];

/// Returns the answer and the thoughts. Only thoughts that open the reply count: further on, the
/// tags may be part of a file or of an explanation.
pub(super) fn separate(content: &str) -> (String, String) {
    if content.contains("<|message|>")
        && content.split("<|channel|>").next().is_some_and(|lead| !lead.contains(['`', '{', '\n']))
    {
        return harmony(content);
    }
    let mut thoughts = String::new();
    let mut rest = content.trim_start();
    // A chat template may have written the opening tag itself.
    if let Some((thought, after)) = rest.split_once("</think>")
        && !thought.ends_with('`')
        && !["<think>", "<tool_call>", "<function=", "{\""]
            .iter()
            .any(|opener| thought.contains(opener))
    {
        (thoughts, rest) = (thought.to_owned(), after.trim_start());
    }
    while let Some((inside, close)) =
        TAGS.iter().find_map(|(open, close)| Some((rest.strip_prefix(open)?, close)))
    {
        let (thought, after) = inside.split_once(close).unwrap_or((inside, ""));
        thoughts.push_str(thought);
        rest = after.trim_start();
    }
    let answer =
        END_OF_TURN.iter().fold(rest.trim_end(), |text, marker| text.trim_end_matches(marker));
    (answer.trim_end().to_owned(), thoughts)
}

/// Takes apart gpt-oss's own format, restating each call in the common tagged form.
fn harmony(content: &str) -> (String, String) {
    let (mut answer, mut thoughts) = (String::new(), String::new());
    let mut rest = content;
    while let Some((header, after)) = rest.split_once("<|message|>") {
        let ends = ["<|end|>", "<|call|>", "<|return|>", "<|start|>", "<|channel|>"];
        let marks = after.match_indices("<|").map(|(at, _)| at);
        let end = marks.into_iter().find(|at| ends.iter().any(|end| after[*at..].starts_with(end)));
        let (body, after) = after.split_at(end.unwrap_or(after.len()));
        match header.split_once("to=") {
            Some((_, recipient)) => {
                let name = recipient.split([' ', '<']).next().unwrap_or_default();
                // Only the closing token shows that raw arguments are whole.
                match raw::plain_text(body).filter(|_| after.starts_with("<|call|>")) {
                    Some(text) => {
                        answer.extend(["<tool_call>", name, &format!("({})", json!(text))]);
                    }
                    None => answer.extend(["<tool_call>", name, " ", body]),
                }
            }
            None if header.contains("analysis") => thoughts.push_str(body),
            None => answer.push_str(body),
        }
        rest = after;
    }
    (answer.trim().to_owned(), thoughts)
}
