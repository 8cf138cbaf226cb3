//! What a file is written in, going by its name.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use crate::path::split;

/// Larger files are not parsed.
pub(crate) const MAX_PARSE_BYTES: usize = 1 << 20;
/// Recovering from errors can be slow even in a small file.
const LONGEST_PARSING: Duration = Duration::from_secs(5);

pub(crate) fn extension(path: &str) -> &str {
    split(path).1.rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(crate) fn is_python(path: &str) -> bool {
    matches!(extension(path), "py" | "pyi")
}

pub(crate) fn is_prose(path: &str) -> bool {
    matches!(extension(path), "md" | "markdown" | "mdx" | "rst" | "txt" | "adoc")
}

pub(crate) fn grammar(path: &str) -> Option<Language> {
    Some(Language::new(match extension(path) {
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "rs" => tree_sitter_rust::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "c" | "h" => tree_sitter_c::LANGUAGE,
        _ => return None,
    }))
}

pub(crate) fn syntax_tree(path: &str, source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar(path).filter(|_| source.len() <= MAX_PARSE_BYTES)?).ok()?;
    let started = Instant::now();
    let mut in_time = |_: &ParseState| {
        if started.elapsed() < LONGEST_PARSING {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

/// For each line, whether it starts inside a string of several lines or a fenced example. A guess.
pub fn quoted_lines(path: &str, lines: &[&str]) -> Vec<bool> {
    let quotes: &[(&str, &str)] = match extension(path) {
        "py" | "pyi" | "java" | "toml" => &[("\"\"\"", "\"\"\""), ("'''", "'''")],
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "go" => &[("`", "`")],
        "rs" => &[("r#\"", "\"#")],
        "md" | "markdown" | "mdx" => &[("```", "```")],
        _ => &[],
    };
    let mut closer: Option<&str> = None;
    let scan = |&line: &&str| {
        let (was_inside, mut rest) = (closer.is_some(), line);
        loop {
            let next = match closer {
                Some(close) => rest.find(close).map(|at| (at + close.len(), None)),
                None => quotes
                    .iter()
                    .filter_map(|&(open, close)| Some((rest.find(open)? + open.len(), Some(close))))
                    .min(),
            };
            let Some((end, now)) = next else { return was_inside };
            (rest, closer) = (&rest[end..], now);
        }
    };
    lines.iter().map(scan).collect()
}
