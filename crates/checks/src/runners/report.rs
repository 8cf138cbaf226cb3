//! The report that a hook writes: lines of a keyword and a value.
//!
//! | Line | Says |
//! |---|---|
//! | `runner NAME`, `folder PATH` | What started, and where |
//! | `test JSON` | One test's result |
//! | `file PATH` | A test file or a fixture |
//! | `end` | The runner finished |
//! | `events` | The rest is in the runner's own format, and other keywords explain it |

use serde::Deserialize;

use super::{Case, Findings};
use crate::Test;

pub(super) struct Report<'a> {
    head: &'a str,
    pub(super) events: Option<&'a str>,
}

#[derive(Deserialize)]
struct TestLine {
    file: String,
    name: String,
    outcome: Outcome,
    text: String,
    by: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Passed,
    Failed,
    Skipped,
    Unloadable,
}

impl<'a> Report<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        match text.split_once("\nevents\n") {
            Some((head, events)) => Self { head, events: Some(events) },
            None => Self { head: text, events: None },
        }
    }

    pub(super) fn values(&self, keyword: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.head.lines().filter_map(move |line| {
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            (first == keyword).then_some(rest)
        })
    }

    pub(super) fn value(&self, keyword: &'a str) -> Option<&'a str> {
        self.values(keyword).next()
    }

    /// What the report says in its own lines. A garbled one means that some result is missing.
    pub(super) fn findings(&self) -> Findings {
        let cases: Vec<_> = self.values("test").filter_map(case).collect();
        let is_whole = cases.len() == self.values("test").count();
        Findings {
            cases,
            files: self.values("file").map(String::from).collect(),
            is_finished: is_whole && self.value("end").is_some(),
        }
    }
}

fn case(line: &str) -> Option<Case> {
    let TestLine { file, name, outcome, text, by } = serde_json::from_str(line).ok()?;
    let test = match outcome {
        Outcome::Passed => Test::Passed,
        Outcome::Failed => Test::Failed { text },
        Outcome::Skipped => Test::Skipped { by },
        Outcome::Unloadable => Test::Unloadable { text },
    };
    Some(Case { place: file, name, test })
}
