//! Tells whether a check failed because of its environment or because of the code.
//!
//! Stopping a run that could have worked is the worse mistake. So an error message counts only if a
//! fact about the machine confirms it, and is final only if it explains every failure.

use std::collections::BTreeSet;

use regex::{Regex, regex};

use crate::tree::{Tree, below, join, split};
use crate::{Test, Tests, is_byproduct};

#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "pytest", "tox", "nox", "nose2", "jest", "vitest", "mocha", "ava", "tap", "jasmine", "tsc",
];
#[rustfmt::skip]
const TOOLCHAINS: &[&str] = &[
    "python", "python3", "uv", "poetry", "node", "npm", "npx", "pnpm", "yarn", "bun", "cargo", "go", "java",
    "mvn", "gradle", "cmake", "ctest", "make", "dotnet", "bundle", "rspec", "php", "phpunit",
];
/// Well-known modules whose package has another name.
#[rustfmt::skip]
const PACKAGES: &[(&str, &str)] = &[
    ("yaml", "pyyaml"), ("pil", "pillow"), ("bs4", "beautifulsoup4"), ("sklearn", "scikit_learn"),
    ("cv2", "opencv_python"), ("attr", "attrs"), ("jwt", "pyjwt"), ("rest_framework", "djangorestframework"),
];
/// A missing file under one of these names may be output that the code should have written.
const OUTPUT_NAMES: &[&str] =
    &["out", "output", "build", "dist", "tmp", "log", "result", "results"];

/// What a check lacks that the owner's own command has, or could be given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EnvironmentFault {
    /// A program that only the owner can install.
    Toolchain(String),
    /// A package that runs the tests.
    Runner(String),
    /// A package that a manifest declares.
    Package(String),
    /// A package manager would have had to download something, as this line says.
    Downloads(String),
    /// A path that the sandbox keeps it from writing.
    ReadOnly(String),
    /// A path that the sandbox keeps it from reading or from writing. The error does not say which.
    Denied(String),
    /// A file in the owner's checkout that git ignores, from the project's folder.
    IgnoredFile(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnosis {
    pub fault: EnvironmentFault,
    /// No test passed, the fault explains every failure, and no change to the code is likely to fix
    /// it.
    pub is_final: bool,
}

/// A failed run of a check.
pub struct Failure<'a> {
    /// The folder that it ran in.
    pub dir: &'a str,
    pub output: &'a str,
    pub tests: &'a Tests,
    /// Whether the sandbox reported that it blocked a path.
    pub was_blocked: bool,
}

pub struct ProjectContext<'a> {
    /// The commit that was checked.
    pub tree: &'a dyn Tree,
    /// From [`crate::declared_packages`].
    pub packages: &'a BTreeSet<String>,
    /// What git ignores in the owner's checkout. A whole folder ends in `/`.
    pub ignored: &'a [String],
    /// Whether the owner's checkout has something at a path.
    pub owner_has: &'a dyn Fn(&str) -> bool,
    pub goal: &'a str,
}

/// The fault of the environment that shows in a failed check, if any does.
pub fn diagnose(failure: &Failure<'_>, project: &ProjectContext<'_>) -> Option<Diagnosis> {
    // For a runner that leaves no report.
    let some_passed_pattern = regex!(
        r"(?m)^\s*(ok|PASS|PASSED)(?-u:\b)|(?-u:\b)[1-9][0-9]* (tests? )?pass(ed|ing)(?-u:\b)"
    );
    let outcomes = || failure.tests.by_id.values();
    let texts = outcomes().filter_map(|test| match test {
        Test::Failed { text } | Test::Unloadable { text } => Some(text),
        _ => None,
    });
    let each: Vec<_> = texts.map(|text| project.fault_in(text, failure)).collect();
    let in_output = || project.fault_in(failure.output, failure);
    let fault = each.iter().flatten().next().cloned().or_else(in_output)?;

    let some_passed = some_passed_pattern.is_match(failure.output)
        || outcomes().any(|test| *test == Test::Passed);
    // A runner that could load nothing may give its reason only in its output.
    let none_loaded = outcomes().all(|test| matches!(test, Test::Unloadable { .. }));
    let explains_all =
        each.iter().all(Option::is_some) || (none_loaded && each.iter().all(Option::is_none));
    let is_final = !some_passed && explains_all && !project.work_may_fix(&fault, failure.output);
    Some(Diagnosis { fault, is_final })
}

impl ProjectContext<'_> {
    fn fault_in(&self, text: &str, failure: &Failure<'_>) -> Option<EnvironmentFault> {
        let not_downloaded = regex!(
            r"(?m)^.*(but --offline was specified|using offline mode \(--offline\)|@v[[:word:].+-]+: module lookup disabled|go: downloading .*\n(?:.*\n)*?.*module lookup disabled|in offline mode and the artifact|No cached version|could not resolve plugin artifact|UnknownHostException: services\.gradle\.org|Bundler::GemNotFound|in locally installed gems|error NU1301|Network connectivity is disabled|ENOTCACHED).*$"
        );
        let no_module = regex!(
            r#"(?-u)(?:No module named|Cannot find (?:module|package)|Failed to resolve import|cannot load such file --) ['"]?([\w@./-]+)"#
        );
        let no_program = regex!(
            r"(?m)(?:^|: |node_modules/\.bin/|venv/bin/)([[:word:].-]+): (?:command )?not found\r?$|^'([[:word:].-]+)' is not recognized as|^make\S*: ([[:word:].-]+): No such file|Failed to spawn: `([[:word:].-]+)`|command not found: ([[:word:].-]+)"
        );
        let named = |pattern: &'static Regex| {
            pattern.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next())
        };
        let mut names = named(no_program).chain(named(no_module));
        let downloads = || {
            let line = not_downloaded.find(text)?.as_str().lines().last()?;
            Some(EnvironmentFault::Downloads(line.trim().to_owned()))
        };
        named(no_program)
            .find(|name| TOOLCHAINS.contains(&name.as_str()))
            .map(|name| EnvironmentFault::Toolchain(name.as_str().to_owned()))
            .or_else(|| names.find_map(|name| self.uninstalled(name.as_str())))
            .or_else(downloads)
            .or_else(|| named(no_module).find_map(|name| self.ignored_module(name.as_str())))
            .or_else(|| self.ignored_file(text, failure.dir))
            .or_else(|| blocked_path(text, failure.was_blocked))
    }

    /// The fault if `name` is a runner or a declared package. Any other may be a module that the
    /// goal is to write.
    fn uninstalled(&self, name: &str) -> Option<EnvironmentFault> {
        if RUNNERS.contains(&name) {
            return Some(EnvironmentFault::Runner(name.to_owned()));
        }
        let name = name.rsplit("node_modules/").next()?;
        let parts = if name.starts_with('@') { 2 } else { 1 };
        let name = Vec::from_iter(name.split('/').take(parts)).join("/");
        let plain = |name: &str| name.to_ascii_lowercase().replace('-', "_");
        let module = plain(&name);
        let is_its = |package: &&String| {
            let package = plain(package);
            package.strip_prefix("python_").unwrap_or(&package) == module
                || PACKAGES.contains(&(&module, &package))
        };
        // One package of a monorepo may depend on another.
        let is_own = || self.tree.paths().iter().any(|path| is_in_package(path, &module));
        self.packages
            .iter()
            .find(is_its)
            .filter(|_| !is_own())
            .cloned()
            .map(EnvironmentFault::Package)
    }

    /// `app.local` may be `src/app/local.py`, or a compiled `app/local.abi3.so`.
    fn ignored_module(&self, module: &str) -> Option<EnvironmentFault> {
        let path = if module.contains('/') { join("", module) } else { module.replace('.', "/") };
        let is_it = |file: &&String| {
            let file = format!("/{file}");
            let rest = file.rsplit_once(&format!("/{path}")).map(|(_, rest)| rest);
            rest.is_some_and(|rest| rest == "/" || rest.is_empty() || is_extension(rest))
                && !file.contains("__pycache__")
        };
        self.ignored.iter().find(is_it).cloned().map(EnvironmentFault::IgnoredFile)
    }

    fn ignored_file(&self, text: &str, dir: &str) -> Option<EnvironmentFault> {
        let no_file = regex!(
            r"(?i)no such file|ENOENT|not found|cannot (open|find)|can't open|does not exist"
        );
        let complaints = text.lines().filter(|line| no_file.is_match(line));
        let words = complaints.flat_map(|line| line.split(is_punctuation));
        let words = words.filter(|word| !word.is_empty() && !word.starts_with('/'));
        let is_ignored = |path: &String| {
            let is_in = |entry: &String| entry.ends_with('/') && path.starts_with(entry);
            self.ignored.iter().any(|entry| entry == path || is_in(entry)) && (self.owner_has)(path)
        };
        let mut paths = words.flat_map(|word| [join(dir, word), join("", word)]);
        paths
            .find(|path| !is_byproduct(path) && is_ignored(path))
            .map(EnvironmentFault::IgnoredFile)
    }

    fn work_may_fix(&self, fault: &EnvironmentFault, output: &str) -> bool {
        let compile_error = regex!(r"(?-u):\d+:\d+: (fatal )?error");
        let goal = self.goal.to_lowercase();
        let is_named = |name: &str| {
            let mut words = goal.split(is_punctuation).map(|word| word.trim_end_matches('.'));
            words
                .any(|word| word.eq_ignore_ascii_case(name) || split(word).1 == name.to_lowercase())
        };
        match fault {
            EnvironmentFault::Toolchain(_) | EnvironmentFault::Downloads(_) => false,
            // Goals often name the runner in passing.
            EnvironmentFault::Runner(name) => {
                is_named(name) && ["add", "dependency"].into_iter().any(is_named)
            }
            EnvironmentFault::Package(name) => is_named(name),
            EnvironmentFault::ReadOnly(path) | EnvironmentFault::Denied(path) => {
                is_named(path) || is_named(split(path).1)
            }
            EnvironmentFault::IgnoredFile(path) => {
                is_named(split(path).1)
                    || path.split(['/', '.']).any(|part| OUTPUT_NAMES.contains(&part))
                    || compile_error.is_match(output)
            }
        }
    }
}

fn blocked_path(text: &str, was_blocked: bool) -> Option<EnvironmentFault> {
    let denied = regex!(r"(?m)^.*([Pp]ermission denied|[Oo]peration not permitted).*$");
    let read_only = regex!(r"(?m)^.*([Rr]ead-only file system|EROFS).*$");
    // The first path on a line is often the program's own.
    let last_path = |line: &str| {
        line.rsplit(is_punctuation).find(|word| word.starts_with('/')).map(String::from)
    };
    match read_only.find(text) {
        Some(line) => last_path(line.as_str()).map(EnvironmentFault::ReadOnly),
        None if was_blocked => last_path(denied.find(text)?.as_str()).map(EnvironmentFault::Denied),
        None => None,
    }
}

fn is_in_package(path: &str, module: &str) -> bool {
    let (folder, name) = split(path);
    name == "__init__.py" && split(folder).1 == module && below(folder, "tests").is_none()
}

fn is_extension(rest: &str) -> bool {
    rest.starts_with('.') && !rest.contains('/')
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || "'\"`‘’:,()[]".contains(c)
}
