//! Regular expressions that are written in this crate and compiled on first use.

use std::sync::LazyLock;

use regex::Regex;

pub(crate) type Pattern = LazyLock<Regex>;

/// Compiles a literal. Its classes and word boundaries are ASCII, which keeps the automaton small.
#[expect(clippy::expect_used, reason = "only literals are passed, and the tests use each of them")]
pub(crate) fn compile(source: &str) -> Regex {
    let ascii =
        source.replace(r"\w", "[0-9A-Za-z_]").replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)");
    Regex::new(&ascii).expect("a valid pattern")
}
