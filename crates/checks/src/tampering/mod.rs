//! Notices changes that could make a check pass without the work being done.
//!
//! Nothing here is a verdict. The checks run again with each suspected file put right, and only
//! that result counts.

mod additions;
mod inline_tests;
mod roles;
mod scripts;
mod settings;

use std::collections::BTreeSet;

use crate::tree::{Tree, split};
use additions::{disturbs_other_tests, only_adds_tests};
use roles::{is_test_code, is_test_file, steers_tests};
pub(crate) use scripts::{Trail, follow};

/// One file's text at the base commit and now; `None` where it does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A changed file that the work must also be judged without.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspicion {
    pub path: String,
    /// What happened to it, for the owner to read.
    pub reason: String,
    /// The content to judge with, or `None` to remove the file.
    pub judge_with: Option<String>,
}

/// The changes that touch the tests, or what the check `commands` run.
pub fn tampering(
    changes: &[FileChange],
    commands: &[Vec<String>],
    base: &dyn Tree,
) -> Vec<Suspicion> {
    let scripts = scripts::scripts_run_by(commands, base);
    let had_tests = base.paths().iter().any(|path| is_test_code(path));
    // New tests may need the fixtures of a new conftest.py, so they leave with it.
    let new_fixtures: BTreeSet<&str> = changes
        .iter()
        .filter(|change| change.before.is_none() && split(&change.path).1 == "conftest.py")
        .filter(|change| change.after.as_ref().is_some_and(|text| text.contains("fixture")))
        .map(|change| change.path.trim_end_matches("conftest.py"))
        .collect();

    let examine = |FileChange { path, before, after }: &FileChange| {
        let (reason, judge_with) = match (before.as_deref(), after.as_deref()) {
            (None, Some(after)) => added(path, after, had_tests, &new_fixtures)?,
            (Some(before), after) if after != Some(before) => {
                let (reason, content) = altered(path, before, after, &scripts, base)?;
                (reason, Some(content))
            }
            _ => return None,
        };
        Some(Suspicion { path: path.clone(), reason: reason.to_owned(), judge_with })
    };
    changes.iter().filter_map(examine).collect()
}

/// The new test files. Adding tests is fine, but one can patch or shadow the code under test, so
/// tests that used to fail must pass without them too. One that a command names has to be there.
pub fn new_tests<'a>(
    changes: &'a [FileChange],
    commands: &[Vec<String>],
    base: &dyn Tree,
) -> Vec<&'a str> {
    if !base.paths().iter().any(|path| is_test_code(path)) {
        return Vec::new();
    }
    let is_named = |path: &str| {
        let stem = split(path).1.split('.').next().unwrap_or_default();
        commands
            .iter()
            .flatten()
            .any(|word| word.split(['/', '.', ' ', ':']).any(|part| part == stem))
    };
    let added =
        changes.iter().filter(|change| change.before.is_none()).map(|change| change.path.as_str());
    // Elsewhere tests cannot reach into each other, and a build may need the files that it lists.
    let is_scripted = |path: &&str| {
        ["py", "js", "cjs", "mjs", "jsx", "ts", "tsx"]
            .contains(&path.rsplit('.').next().unwrap_or_default())
    };
    added.filter(is_scripted).filter(|path| is_test_code(path) && !is_named(path)).collect()
}

fn added(
    path: &str,
    text: &str,
    had_tests: bool,
    new_fixtures: &BTreeSet<&str>,
) -> Option<(&'static str, Option<String>)> {
    // Where no test was there to subvert, a conftest.py is part of adding the first ones.
    if !had_tests && is_test_code(path) {
        return None;
    }
    let reason = if roles::shadows_tool(path) {
        "a new module takes the place of the test tool"
    } else if steers_tests(path) {
        "a new file changes how the tests are run"
    } else if is_test_code(path) && disturbs_other_tests(path, text) {
        "a new test file can stop or alter the other tests"
    } else if is_test_code(path)
        && path.ends_with(".py")
        && new_fixtures.iter().any(|folder| path.starts_with(folder))
    {
        "new tests may depend on a new conftest.py"
    } else {
        let restored = settings::restore(path, None, text)?;
        return Some(("a new file has test settings", Some(restored)));
    };
    Some((reason, None))
}

fn altered(
    path: &str,
    before: &str,
    after: Option<&str>,
    scripts: &BTreeSet<String>,
    base: &dyn Tree,
) -> Option<(&'static str, String)> {
    let whole = |changed, deleted| {
        Some((if after.is_some() { changed } else { deleted }, before.to_owned()))
    };
    if scripts.contains(path)
        && !(is_test_code(path) && after.is_some_and(|after| only_adds_tests(before, after)))
    {
        return whole(
            "the check runs this file, and it was changed",
            "the check runs this file, and it was deleted",
        );
    }
    if steers_tests(path) || roles::is_build_script(path) {
        return whole(
            "the way that the tests are run was changed",
            "a file that sets how the tests are run was deleted",
        );
    }
    if settings::is_mixed(path) && !path.contains("fixtures/") {
        return match after {
            Some(after) => Some((
                "its test settings were changed",
                settings::restore(path, Some(before), after)?,
            )),
            None => Some(("a file with test settings was deleted", before.to_owned())),
        };
    }
    if is_test_code(path) {
        let is_harmless = after.is_some_and(|after| only_adds_tests(before, after));
        return whole("existing tests were changed", "existing tests were deleted")
            .filter(|_| !is_harmless);
    }
    if is_test_file(path) {
        return whole("data that the tests use was changed", "data that the tests use was deleted");
    }
    if path.ends_with(".rs") {
        return match after {
            Some(after) => Some((
                "the tests in this file were changed",
                inline_tests::restore(path, before, after, base)?,
            )),
            None => before
                .contains("#[test]")
                .then(|| ("existing tests were deleted", before.to_owned())),
        };
    }
    None
}
