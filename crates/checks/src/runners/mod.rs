//! Getting each test's result from its runner.
//!
//! A command is run with [`Hooks`], which reach a runner however deep in scripts it is started, and
//! make it write a report. Maven, Gradle and others write JUnit files. [`Reports`] reads both kinds.

mod cargo;
mod go;
mod hooks;
mod junit;
mod later_steps;
mod plan;
mod report;
mod reports;
mod selection;

pub use hooks::{HookFile, Hooks, Prefix};
pub use later_steps::{later_output, without_marks};
pub use plan::Plan;
pub use reports::{Layout, Reported, Reports};
pub use selection::Selection;

use crate::Test;

/// A test as its runner names it.
struct Case {
    /// Its file or package: an absolute path, or else a name that is used as it is.
    place: String,
    /// Empty if this stands for the whole place.
    name: String,
    test: Test,
}

/// What one run of one runner said.
#[derive(Default)]
struct Findings {
    cases: Vec<Case>,
    /// The absolute paths of test files and fixtures.
    files: Vec<String>,
    is_finished: bool,
}

const NEVER_ENDED: &str = "The runner ended while this test was running.";
