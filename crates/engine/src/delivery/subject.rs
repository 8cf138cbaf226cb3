//! The subject of an agent's commit.

use std::sync::LazyLock;

use regex::Regex;

#[expect(clippy::expect_used, reason = "a test compiles it")]
static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    let (keyword, issue) = (r"close[sd]?|fix(?:e[sd])?|resolve[sd]?", r"\S*#|GH-|\S+/issues/");
    Regex::new(&format!(r"(?i)\b((?:{keyword})\b:?)\s*((?:{issue})\d)")).expect("a valid pattern")
});

/// GitHub closes the issue of a commit that says "Fix #7" once it is merged. A commit comes before
/// the verdict, so it says "Fix issue #7", which only mentions it.
pub(super) fn closing_nothing(title: &str) -> String {
    CLOSING.replace_all(title, "$1 issue $2").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_issue_is_mentioned_and_not_closed() {
        for (title, subject) in [
            ("Fix #7, closes: a/b#8", "Fix issue #7, closes: issue a/b#8"),
            ("resolved GH-9", "resolved issue GH-9"),
            ("FIXES https://h/a/b/issues/3", "FIXES issue https://h/a/b/issues/3"),
            ("Fix the prefix #7 of fixture#2", "Fix the prefix #7 of fixture#2"),
        ] {
            assert_eq!(closing_nothing(title), subject);
        }
    }
}
