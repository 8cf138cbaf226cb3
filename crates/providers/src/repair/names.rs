//! Finds the tool that a name means.

use serde_json::Value;

use super::synonyms::folded;
use crate::{ChatRequest, ToolSpec};

/// The name without leaked markers, namespaces and counters: `functions.search:0<|channel|>x`.
pub(super) fn bare(name: &str) -> &str {
    let name = name.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '<');
    let name = name.rsplit_once("to=").map_or(name, |(_, recipient)| recipient);
    let name = name
        .split(['<', '(', '{', '[', '\n', '"', '\'', '`'])
        .find(|part| !part.is_empty())
        .unwrap_or(name);
    let is_word =
        |segment: &&str| *segment != "call" && !segment.chars().all(|c| c.is_ascii_digit());
    name.rsplit(['.', ':', '/', '='])
        .map(str::trim)
        .find(is_word)
        .unwrap_or(name)
        .trim_end_matches('>')
}

/// The tool whose own name this is, give or take case, separators and a prefix.
pub(super) fn declared<'a>(name: &str, request: &'a ChatRequest) -> Option<&'a ToolSpec> {
    let by_word = |word: &str| request.known_tools().find(|tool| folded(&tool.name) == word);
    let word = folded(bare(name));
    let unprefixed = ["functions", "function", "tools", "tool"]
        .iter()
        .filter_map(|prefix| word.strip_prefix(prefix));
    let unsuffixed = ["commentary", "analysis", "json", "tool"]
        .iter()
        .filter_map(|suffix| word.strip_suffix(suffix));
    // A stream that repeats the name in pieces doubles it.
    let halved = word
        .split_at_checked(word.len() / 2)
        .filter(|(first, second)| first == second)
        .map(|(half, _)| half);
    request.known_tools().find(|tool| tool.name == name).or_else(|| {
        [word.as_str()]
            .into_iter()
            .chain(unprefixed)
            .chain(unsuffixed)
            .chain(halved)
            .find_map(by_word)
    })
}

/// As [`declared`], or else the tool that has the name as an alias.
pub(super) fn resolve<'a>(name: &str, request: &'a ChatRequest) -> Option<&'a ToolSpec> {
    declared(name, request).or_else(|| {
        let word = folded(bare(name));
        let is_alias = |alias: &String| folded(bare(alias)) == word;
        request.known_tools().find(|tool| tool.aliases.iter().any(is_alias))
    })
}

/// As [`resolve`], knowing that an all-in-one editor tool names its action in `command`.
pub(super) fn resolve_call<'a>(
    name: &str,
    arguments: &[(String, Value)],
    request: &'a ChatRequest,
) -> Option<&'a ToolSpec> {
    resolve(name, request).or_else(|| {
        let (_, command) = arguments.iter().find(|(key, _)| key == "command")?;
        resolve(command.as_str().filter(|_| name.contains("edit"))?, request)
    })
}
