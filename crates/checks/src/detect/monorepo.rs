//! Finds the projects in a repository, so that each test is run, and run once.

use std::collections::BTreeSet;

use cadre_org::Check;

use super::{Detected, HasProgram, make, python, tools};
use crate::makefile::MAKEFILES;
use crate::tree::{Subtree, Tree, ancestors, below, split};

/// As deep as `apps/shop/services/api`.
const DEEPEST: usize = 4;
const LONGEST_NAME: usize = 32;

/// Folders that hold other people's code, or projects that are only shown or tested with.
#[rustfmt::skip]
const FOREIGN: &[&str] = &[
    "node_modules", "vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "external",
    "extern", "deps", "site-packages", "venv",
    "fixture", "fixtures", "testdata", "test-data", "test_data", "test-fixtures", "mocks", "fuzz",
    "example", "examples", "sample", "samples", "demo", "demos", "playground", "template", "templates",
    "doc", "docs", "bench", "benches", "benchmark", "benchmarks",
];
/// A project in one of these is a fixture, except in .NET, which keeps its tests in projects.
const TEST_FOLDERS: &[&str] = &["test", "tests", "spec", "e2e"];

pub(crate) fn is_foreign(folder: &str) -> bool {
    folder
        .to_ascii_lowercase()
        .split('/')
        .any(|part| part.starts_with(['.', '_']) || part.contains("{{") || FOREIGN.contains(&part))
}

/// The checks of the top folder, and then of each project below it.
pub(super) fn detect(tree: &dyn Tree, has_program: HasProgram) -> Vec<Detected> {
    let mut search =
        Search { tree, has_program, folders: project_folders(tree), found: Vec::new() };
    for folder in search.folders.clone() {
        search.enter(folder);
    }
    let mut names = BTreeSet::new();
    search.found.into_iter().map(|(folder, found)| placed(found, folder, &mut names)).collect()
}

/// A folder comes before those inside it.
fn project_folders(tree: &dyn Tree) -> BTreeSet<&str> {
    let is_marker = |name: &str| {
        tools::is_marker(name) || python::MARKERS.contains(&name) || MAKEFILES.contains(&name)
    };
    let marked = tree.paths().iter().map(|path| split(path)).filter(|(_, name)| is_marker(name));
    let folders = marked.map(|(folder, _)| folder);
    let folders = folders.filter(|it| it.split('/').count() <= DEEPEST && !is_foreign(it));
    folders.chain([""]).collect()
}

struct Search<'a> {
    tree: &'a dyn Tree,
    has_program: HasProgram<'a>,
    folders: BTreeSet<&'a str>,
    /// Each check is still named after its tool.
    found: Vec<(&'a str, Detected)>,
}

impl<'a> Search<'a> {
    fn enter(&mut self, folder: &'a str) {
        if self.is_run_by_script_above(folder) {
            return;
        }
        let here = &Subtree::new(self.tree, folder);
        // These tools run the tests of every module below them.
        let unless_module = |found: Option<Detected>| {
            found.filter(|found| self.above(folder).all(|(_, it)| it.name != found.check.name))
        };
        let mut found = self.python(folder);
        if !is_among_tests(folder) {
            let each = [
                self.node(folder),
                tools::cargo(here).filter(|_| !self.is_cargo_member(folder)),
                tools::go(here),
                unless_module(tools::maven(here, self.has_program)),
                unless_module(tools::gradle(here)),
                unless_module(tools::cmake(here)),
                tools::rspec(here),
                tools::phpunit(here),
            ];
            found.extend(each.into_iter().flatten());
        }
        found.extend(unless_module(tools::dotnet(here)));
        if self.above(folder).next().is_none() && !is_among_tests(folder) {
            found.extend(make::detect(here, &found));
        }
        self.found.extend(found.into_iter().map(|found| (folder, found)));
    }

    /// The checks that were found in the folders around this one.
    fn above(&self, folder: &str) -> impl Iterator<Item = (&'a str, &Check)> {
        let around = self.found.iter().filter(move |(outer, _)| below(folder, outer).is_some());
        around.map(|(outer, found)| (*outer, &found.check))
    }

    /// As by `cd backend && npm test`, or `$(MAKE) -C backend test`.
    fn is_run_by_script_above(&self, folder: &str) -> bool {
        self.above(folder).any(|(outer, check)| {
            let tree = &Subtree::new(self.tree, outer);
            let script = match check.name.as_str() {
                "make" => make::test_target(tree).map(|(_, _, commands)| commands.join(" ")),
                "npm" | "pnpm" | "yarn" => tools::node_script(tree),
                _ => None,
            };
            let words = script.iter().flat_map(|it| it.split(|c| " =;&()'\"".contains(c)));
            let mut paths = words.map(|word| word.trim_start_matches("./").trim_end_matches('/'));
            paths.any(|path| Some(path) == below(folder, outer))
        })
    }

    fn python(&self, folder: &str) -> Vec<Detected> {
        if !self.is_python_project(folder) {
            return Vec::new();
        }
        let inner = self.folders.iter().filter_map(|inner| Some((inner, below(inner, folder)?)));
        let inner = inner.filter(|(inner, _)| self.is_python_project(inner)).map(|(_, rest)| rest);
        python::detect(&Subtree::new(self.tree, folder), &Vec::from_iter(inner), self.has_program)
    }

    fn is_python_project(&self, folder: &str) -> bool {
        let stands_apart_from = |outer| {
            let tree = &Subtree::new(self.tree, outer);
            below(folder, outer).is_some_and(|rest| python::stands_alone(tree, rest))
        };
        !is_among_tests(folder) && ancestors(folder).all(stands_apart_from)
    }

    fn node(&self, folder: &str) -> Option<Detected> {
        let here = &Subtree::new(self.tree, folder);
        let has_own_lock =
            ["package-lock.json", "pnpm-lock.yaml", "yarn.lock"].iter().any(|lock| here.has(lock));
        let is_workspace = |tree: &dyn Tree| {
            tree.has("pnpm-workspace.yaml")
                || tree.read("package.json").is_some_and(|text| text.contains("\"workspaces\""))
        };
        let mut outer = ancestors(folder).map(|outer| Subtree::new(self.tree, outer));
        match outer.find(|tree| !has_own_lock && is_workspace(tree)) {
            Some(workspace) if tools::node_script(&workspace).is_some() => None,
            Some(workspace) => tools::node(here, &workspace, self.has_program),
            None => tools::node(here, here, self.has_program),
        }
    }

    fn is_cargo_member(&self, folder: &str) -> bool {
        let is_workspace = |folder| {
            let manifest = Subtree::new(self.tree, folder).read("Cargo.toml");
            manifest.is_some_and(|text| text.contains("[workspace"))
        };
        !is_workspace(folder) && ancestors(folder).any(is_workspace)
    }
}

fn is_among_tests(folder: &str) -> bool {
    folder.split('/').any(|part| TEST_FOLDERS.contains(&part))
}

/// Gives a check its folder, and a valid name that is not `taken`, such as `backend-npm`.
fn placed(mut found: Detected, folder: &str, taken: &mut BTreeSet<String>) -> Detected {
    if !folder.is_empty() {
        let tool = &found.check.name;
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
        let name = |number: usize| {
            let end = if number == 1 { format!("-{tool}") } else { format!("-{tool}-{number}") };
            let start = split(folder).1.chars().map(plain).skip_while(|c| !c.is_ascii_lowercase());
            let start: String = start.take(LONGEST_NAME - end.len()).collect();
            (start + &end).trim_start_matches('-').to_owned()
        };
        let name = (1..).map(name).find(|name| !taken.contains(name)).unwrap_or_default();
        found.check.description = format!("The tests in {folder}, run by {tool}");
        (found.check.name, found.check.dir) = (name, Some(folder.to_owned()));
        found.evidence = format!("in {folder}: {}", found.evidence);
    }
    taken.insert(found.check.name.clone());
    found
}
