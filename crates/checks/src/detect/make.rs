//! A Makefile's target for tests.

use super::{COMPILED, Detected, detected};
use crate::makefile::{MAKEFILES, Makefile};
use crate::tree::Tree;

/// The test target, unless it only runs the `others`.
pub(super) fn detect(tree: &dyn Tree, others: &[Detected]) -> Option<Detected> {
    let (path, target, commands) = test_target(tree)?;
    let wraps = |command: &String| others.iter().any(|other| runs(command, &other.check.name));
    let runs_more_tests =
        |command: &String| !wraps(command) && command.contains("test") && !is_chore(command);
    let is_twin = commands.iter().any(wraps) && !commands.iter().any(runs_more_tests);
    (!is_twin).then(|| {
        detected("make", &["make", target], COMPILED, format!("{path} has a {target} target"))
    })
}

/// The Makefile, its target for tests, and the commands of that.
pub(super) fn test_target(tree: &dyn Tree) -> Option<(&'static str, &'static str, Vec<String>)> {
    let (path, text) = MAKEFILES.into_iter().find_map(|path| Some((path, tree.read(path)?)))?;
    let makefile = Makefile::parse(&text);
    let target =
        ["test", "tests", "check"].into_iter().find(|target| makefile.has_target(target))?;
    Some((path, target, makefile.commands(target)))
}

/// Whether a shell command runs the same tests as the check called `name`.
fn runs(command: &str, name: &str) -> bool {
    let programs: &[&str] = match name {
        "pytest" | "unittest" => &["pytest", "py.test", "unittest", "tox", "nox"],
        "npm" | "pnpm" | "yarn" => &["npm", "pnpm", "yarn", "jest", "vitest", "mocha", "--test"],
        "maven" => &["mvn", "mvnw"],
        "gradle" => &["gradle", "gradlew"],
        "cmake" => &["cmake", "ctest"],
        _ => &[name],
    };
    command.split([' ', '/']).any(|word| programs.contains(&word))
}

fn is_chore(command: &str) -> bool {
    let chores =
        ["echo", "printf", "rm", "mkdir", "pip", "ruff", "flake8", "black", "mypy", "eslint"];
    command.split([' ', '/']).any(|word| chores.contains(&word))
}
