//! Shell calls as gpt-oss and Codex make them: a list of words, and a timeout in milliseconds.

use serde_json::{Map, Value};

use super::arguments::takes_string;
use super::synonyms::folded;
use crate::ToolSpec;

pub(super) const APPLY_PATCH: &str = "apply_patch";

pub(super) fn is_shell(tool: &ToolSpec) -> bool {
    takes_string(tool, "command")
}

/// The patch in `["apply_patch", PATCH]`.
pub(super) fn patch_in(arguments: &Map<String, Value>) -> Option<String> {
    let command = arguments.get("command").or_else(|| arguments.get("cmd"))?;
    let [program, patch] = words(command)?.try_into().ok()?;
    (folded(&program) == folded(APPLY_PATCH)).then_some(patch)
}

/// Makes the command one line, and the timeout seconds.
pub(super) fn restate(arguments: &mut Map<String, Value>, shell: &ToolSpec) {
    if let Some(command) = arguments.get_mut("command")
        && let Some(line) = words(command).and_then(|words| line(&words))
    {
        *command = line.into();
    }
    let declares = |name: &str| shell.parameters["properties"].get(name).is_some();
    let timeout = arguments.iter().find(|(name, _)| folded(name) == "timeoutms" && !declares(name));
    if let Some((name, value)) = timeout.filter(|_| declares("timeout"))
        && let Some(milliseconds) = word(value).and_then(|word| word.parse::<f64>().ok())
    {
        arguments.shift_remove(&name.clone());
        arguments.entry("timeout").or_insert(((milliseconds / 1000.0).ceil() as u64).into());
    }
}

/// Notations made of tags give the list as a string.
fn words(command: &Value) -> Option<Vec<String>> {
    match command {
        Value::Array(items) => items.iter().map(word).collect(),
        Value::String(text) => serde_json::from_str(text).ok(),
        _ => None,
    }
}

fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(word) => Some(word.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn line(words: &[String]) -> Option<String> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let program = words.first()?.rsplit('/').next()?;
    match (program, &words[1..]) {
        ("sh" | "bash", ["-c" | "-lc", line]) => Some((*line).to_owned()),
        _ => shlex::try_join(words).ok(),
    }
}
