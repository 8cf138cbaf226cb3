//! Works out how a project that has no checks file runs its tests.

mod make;
mod monorepo;
mod python;
mod tools;

use std::time::Duration;

use cadre_org::{Check, PYTHON_PLACEHOLDER};

use crate::tree::Tree;
pub(crate) use monorepo::is_foreign;

const INTERPRETED: Duration = Duration::from_mins(15);
/// The first run of a compiled project builds all its dependencies.
const COMPILED: Duration = Check::MAX_TIMEOUT;

/// A check that the project seems to have.
#[derive(Clone, Debug, PartialEq)]
pub struct Detected {
    pub check: Check,
    /// What shows it, for the owner to read.
    pub evidence: String,
    pub needs_node_modules: bool,
}

pub(crate) type HasProgram<'a> = &'a dyn Fn(&str) -> bool;

/// The test commands of the projects in `tree`. None of them needs a network.
///
/// A check whose program is missing is left out, unless that leaves none: then the owner is
/// better told what to install than that there are no tests.
pub fn detect(tree: &dyn Tree, has_program: &dyn Fn(&str) -> bool) -> Vec<Detected> {
    let mut found = monorepo::detect(tree, has_program);
    let can_start = |detected: &Detected| {
        tools::program(&detected.check).is_some_and(|program| {
            program == PYTHON_PLACEHOLDER || program.contains('/') || has_program(program)
        })
    };
    if found.iter().any(can_start) {
        found.retain(can_start);
    }
    found
}

fn detected(
    name: &str,
    command: &[&str],
    timeout: Duration,
    evidence: impl Into<String>,
) -> Detected {
    let command = command.iter().map(|&word| word.to_owned()).collect();
    let description = format!("The project's tests, run by {name}");
    Detected {
        check: Check { description, timeout, ..Check::new(name, command) },
        evidence: evidence.into(),
        needs_node_modules: false,
    }
}

impl Detected {
    fn reporting_to(mut self, junit: &str) -> Self {
        self.check.junit = Some(junit.to_owned());
        self
    }
}
