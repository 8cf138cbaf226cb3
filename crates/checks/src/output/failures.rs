use std::collections::BTreeSet;

use super::{clip, plain_lines, sounds_failed};
use crate::pattern::{Pattern, compile};

const LAST_LINES: usize = 5;
const IDENTITY_CHARS: usize = 300;

/// One alternative for each way that a tool names a failed test. The group that matches is its id.
static FAILED_TEST: Pattern = Pattern::new(|| {
    compile(
        &[
            // pytest: the summary, then verbose progress
            r"^(?:FAILED|ERROR) (\S+\.\w+::[^\s\[]+(?:\[.*?\])?|\S+\.py)(?: - .*)?$",
            r"^(\S+\.py::.+?) (?:FAILED|ERROR)(?: +\[.*\])?$",
            // unittest
            r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \([\w.]+\)(?: [(\[].*)?)$",
            // cargo test: plain, then quiet
            r"^test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. FAILED$",
            r"^(\S+) --- FAILED$",
            // TAP, then node's spec reporter
            r"^\s*not ok \d+ (?:- )?(.+)$",
            r"^\s*✖ (.+) \([\d.]+m?s\)$",
            // vitest
            r"^\s*FAIL +(.*\.[cm]?[jt]sx? (?:>|\[) .+)$",
            // go
            r"^\s*--- FAIL: (\S+)",
            // Maven's surefire
            r"^(?:\[ERROR\] )?(\S+?) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$",
        ]
        .join("|"),
    )
});

static MOCHA_FAILURE: Pattern = Pattern::new(|| compile(r"^ {1,2}\d+\) (.+)$"));
static MOCHA_TOTAL: Pattern = Pattern::new(|| compile(r"^ +\d+ failing$"));

/// What differs between two runs of one failure.
static VOLATILE: Pattern = Pattern::new(|| {
    compile(
        &[
            r#"(?:/private)?(?:/tmp|/var/tmp|/var/folders|\\Temp)[/\\][^\s'":,)]*"#,
            r"\b0x[0-9a-fA-F]{6,}\b|@[0-9a-f]{6,8}\b",
            r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{16,}\b",
            r"\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d+)?Z?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?",
            r"\b\d+(?:\.\d+)?(?:e-\d+)? ?(?:[nuµm]?s|secs?|seconds?|milliseconds?|min)\b",
            r"(?i-u:\b(?:pid|process|seed|port|duration_ms|elapsed|took|time)[ :=]+)[\d.]+",
            r"(?:localhost|127\.0\.0\.1):\d+|\(node:\d+\)|==\d+==|' \(\d+\)",
        ]
        .join("|"),
    )
});

/// Stable names for what failed in a failed check: equal for two runs of the same failure, and
/// different when something else fails. They are test ids if the tool gave any, else masked
/// failure lines, else the masked last lines.
pub fn failures(output: &str) -> BTreeSet<String> {
    let lines = plain_lines(output);
    [test_ids, failure_lines, last_lines]
        .into_iter()
        .map(|find| find(&lines))
        .find(|found| !found.is_empty())
        .unwrap_or_default()
        .iter()
        .map(|identity| clip(identity, IDENTITY_CHARS).to_owned())
        .collect()
}

fn test_ids(lines: &[String]) -> Vec<String> {
    let named = lines.iter().filter(|line| !line.contains(" # TODO")).filter_map(|line| {
        let id = FAILED_TEST.captures(line)?.iter().skip(1).flatten().next()?.as_str();
        // Node names a file that would not load by its full path.
        Some(if id.starts_with('/') { id.rsplit('/').next()? } else { id }.to_owned())
    });
    named.chain(jest_ids(lines)).chain(mocha_ids(lines)).collect()
}

/// Jest names the file once, above its failures.
fn jest_ids(lines: &[String]) -> impl Iterator<Item = String> {
    let mut file = None;
    lines.iter().filter_map(move |line| {
        if let Some(rest) = line.trim_start().strip_prefix("FAIL ") {
            file = rest.split_whitespace().find(|word| word.contains('.'));
        }
        let title = line.strip_prefix("  ● ").filter(|title| *title != "Console")?;
        Some(format!("{} › {title}", file?))
    })
}

/// Mocha lists failures after its totals, a suite to a line, down to a title that ends in a colon.
fn mocha_ids(lines: &[String]) -> impl Iterator<Item = String> {
    let listed = (0..lines.len()).skip_while(|&at| !MOCHA_TOTAL.is_match(&lines[at]));
    listed.filter_map(|at| {
        let first = MOCHA_FAILURE.captures(&lines[at])?.get(1)?.as_str();
        let titles: Vec<&str> = [first]
            .into_iter()
            .chain(lines[at + 1..].iter().take(8).map(|line| line.trim()))
            .collect();
        let last = titles.iter().position(|title| title.ends_with(':'))?;
        Some(titles[..=last].join(" ").trim_end_matches(':').to_owned())
    })
}

fn failure_lines(lines: &[String]) -> Vec<String> {
    (0..lines.len())
        .filter(|&at| sounds_failed(&lines[at]))
        .map(|at| match location(lines, at) {
            Some(location) => format!("{} {}", mask(&lines[at]), mask(location)),
            None => mask(&lines[at]),
        })
        .collect()
}

/// Where an error was raised, since two failed assertions can have the same words. Python says so
/// above the error; Node, Java and rustc say so below.
fn location(lines: &[String], at: usize) -> Option<&str> {
    if lines[at].starts_with(' ') {
        return None;
    }
    let traceback = lines[..at].iter().rev().take(6).take_while(|line| line.starts_with(' '));
    let below = lines[at + 1..]
        .iter()
        .take(20)
        .take_while(|line| !sounds_failed(line) || line.starts_with(['+', ' ']));
    let mut frames = traceback.chain(below).map(|line| line.trim_start());
    let frame = frames
        .find(|line| ["File \"", "at ", "--> "].iter().any(|start| line.starts_with(start)))?;
    frame.rsplit(['/', '\\']).next()
}

fn last_lines(lines: &[String]) -> Vec<String> {
    lines
        .iter()
        .rev()
        .filter(|line| !line.is_empty())
        .take(LAST_LINES)
        .map(|line| mask(line))
        .collect()
}

fn mask(line: &str) -> String {
    let masked = VOLATILE.replace_all(line, "_");
    // Banners are padded to a width, so their length follows the timings in them.
    masked.trim_matches(['=', '-', ' ']).split_whitespace().collect::<Vec<_>>().join(" ")
}
