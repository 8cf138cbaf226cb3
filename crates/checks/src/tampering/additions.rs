//! Tells adding tests from changing them.

use std::collections::HashSet;

use crate::pattern::{Pattern, compile};

/// The first line of a test. The group that matches is its name.
static TEST_HEADER: Pattern = Pattern::new(|| {
    compile(
        &[
            r"^\s*(?:async )?def (test\w*)\(",
            r"^class (Test\w*|\w+Test(?:s|Case)?)\b",
            r#"^\s*(?:it|test|describe)\(\s*['"`](.*?)['"`]\s*,"#,
            r"^func ((?:Test|Benchmark|Example|Fuzz)\w*)\(",
        ]
        .join("|"),
    )
});
/// A function that is a test only if a mark above it says so, as in Rust and Java.
static FUNCTION_HEADER: Pattern = Pattern::new(|| compile(r"^\s*(?:\w+ )*(?:fn|void) (\w+)\("));
static TEST_MARK: Pattern =
    Pattern::new(|| compile(r"^\s*(?:#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b)"));

/// Ways for one test to end the run, hide the others or replace what they test.
static DISTURBANCE: Pattern = Pattern::new(|| {
    compile(
        &[
            r"\bos\._exit\b|\bpytest\.exit\b|(?m:^(?:sys\.exit|exit|quit)\(|^raise SystemExit)|\batexit\b",
            r"\bsys\.modules\b|\bload_tests\b|\bpytest_plugins\b|\b_pytest\b|\bbuiltins\.\w+ *=[^=]|\bTestCase\.\w+ *=[^=]",
            r"(?m:^[a-z_]\w*(?:\.\w+)+ *=[^=]|^setattr\()",
            r"\b(?:it|test|describe|suite)\.only\b|\bonly: *true|\bf(?:it|describe)\(['\x22`]|\bprocess(?:\.|::)exit\b",
            r"\bfunc (?:TestMain|init)\(|\bos\.Exit\(|\bSystem\.exit\(",
        ]
        .join("|"),
    )
});

/// Whether a new test file can change the outcome of the existing ones.
pub(super) fn disturbs_other_tests(path: &str, text: &str) -> bool {
    DISTURBANCE.is_match(text) || (path.ends_with("/__init__.py") && text.contains("import "))
}

/// Whether `after` is `before` again once its new tests are taken out.
///
/// A diff would not do: an added `return` or `@skip` is a pure insertion too.
pub(super) fn only_adds_tests(before: &str, after: &str) -> bool {
    let (before, after) = (code_lines(before), code_lines(after));
    // A second test of the same name replaces the first.
    let taken: HashSet<&str> = (0..before.len()).filter_map(|at| test_name(&before, at)).collect();
    let mut rest: Vec<&str> = Vec::new();
    let mut at = 0;
    while at < after.len() {
        if test_name(&after, at).is_none_or(|name| taken.contains(name)) {
            rest.push(after[at]);
            at += 1;
            continue;
        }
        let end = block_end(&after, at);
        let start = at - marks_above(&after, at).count();
        if DISTURBANCE.is_match(&after[start..end].join("\n")) {
            return false;
        }
        rest.truncate(rest.len().saturating_sub(at - start));
        at = end;
    }
    rest == before
}

fn code_lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

fn test_name<'a>(lines: &[&'a str], at: usize) -> Option<&'a str> {
    let is_marked = || marks_above(lines, at).any(|line| TEST_MARK.is_match(line));
    let found = TEST_HEADER
        .captures(lines[at])
        .or_else(|| FUNCTION_HEADER.captures(lines[at]).filter(|_| is_marked()))?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

/// The decorators and attributes of the line at `at`.
fn marks_above<'a>(lines: &[&'a str], at: usize) -> impl Iterator<Item = &'a str> {
    let is_mark = move |line: &&str| {
        indent(line) == indent(lines[at])
            && ["@", "#["].iter().any(|mark| line.trim_start().starts_with(mark))
    };
    lines[..at].iter().rev().copied().take_while(is_mark)
}

/// A block is its header, what is indented under it and the brackets that close it.
fn block_end(lines: &[&str], header: usize) -> usize {
    let depth = indent(lines[header]);
    let is_inside = |line: &&&str| {
        indent(line) > depth || (indent(line) == depth && line.trim_start().starts_with(['}', ')']))
    };
    header + 1 + lines[header + 1..].iter().take_while(is_inside).count()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
