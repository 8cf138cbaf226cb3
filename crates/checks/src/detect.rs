//! Works out how a project that has no checks file runs its tests.

use std::time::Duration;

use cadre_org::{Check, PYTHON_PLACEHOLDER};

use crate::makefile::{MAKEFILES, Makefile};
use crate::tree::{Tree, package_scripts, split};

const INTERPRETED: Duration = Duration::from_mins(15);
/// The first run of a compiled project builds all its dependencies.
const COMPILED: Duration = Check::MAX_TIMEOUT;

/// Reading this many test files is enough to tell their style.
const SAMPLE: usize = 30;

/// A check that the project seems to have.
#[derive(Clone, Debug, PartialEq)]
pub struct Detected {
    pub check: Check,
    /// What shows it, for the owner to read.
    pub evidence: String,
}

type HasProgram<'a> = &'a dyn Fn(&str) -> bool;

/// The test commands of the project at the top of `tree`. None of them needs a network.
///
/// A check whose program is missing is left out, unless that leaves none: then the owner is
/// better told what to install than that there are no tests.
pub fn detect(tree: &dyn Tree, has_program: &dyn Fn(&str) -> bool) -> Vec<Detected> {
    let tools = [
        python(tree, has_program),
        node(tree, has_program),
        cargo(tree),
        go(tree),
        maven(tree, has_program),
    ];
    let mut found: Vec<Detected> = tools.into_iter().flatten().collect();
    found.extend(make(tree, &found));
    let can_start = |detected: &Detected| {
        detected.check.command.first().is_some_and(|program| {
            program == PYTHON_PLACEHOLDER || program.starts_with("./") || has_program(program)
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
    }
}

fn python(tree: &dyn Tree, has_program: HasProgram) -> Option<Detected> {
    let tests: Vec<&str> =
        tree.paths().iter().map(String::as_str).filter(|path| is_python_test(path)).collect();
    let sources: Vec<String> =
        tests.iter().take(SAMPLE).filter_map(|path| tree.read(path)).collect();
    let has_functions = |source: &String| {
        source
            .lines()
            .any(|line| line.starts_with("def test") || line.starts_with("async def test"))
    };
    let is_unittest = |source: &String| source.contains("unittest") || source.contains("TestCase");
    let needs_pytest = sources.iter().any(|source| {
        source.contains("import pytest")
            || has_functions(source)
            || (source.contains("class Test") && !sources.iter().any(is_unittest))
    });
    let suits_unittest = !needs_pytest && sources.iter().any(is_unittest);
    let config = pytest_config(tree);

    if suits_unittest && (config.is_none() || !has_program("pytest")) {
        return unittest(tree, &tests);
    }
    let evidence = match (&config, tests.first()) {
        (Some((path, _)), _) => format!("{path} configures pytest"),
        (None, Some(test)) if needs_pytest => format!("pytest tests such as {test}"),
        _ => return None,
    };
    let mut command = vec![PYTHON_PLACEHOLDER, "-m", "pytest", "-q", "--tb=short"];
    if is_in_src(tree) && !config.is_some_and(|(_, text)| text.contains("pythonpath")) {
        command.extend(["-o", "pythonpath=src"]);
    }
    Some(detected("pytest", &command, INTERPRETED, evidence))
}

fn is_python_test(path: &str) -> bool {
    let name = split(path).1;
    let is_foreign = path.split('/').any(|part| {
        part.starts_with('.')
            || matches!(part, "node_modules" | "vendor" | "third_party" | "fixtures")
    });
    !is_foreign
        && ((name.starts_with("test") && name.ends_with(".py")) || name.ends_with("_test.py"))
}

fn pytest_config(tree: &dyn Tree) -> Option<(&'static str, String)> {
    let places = [
        ("pytest.ini", ""),
        ("pytest.toml", ""),
        ("pyproject.toml", "[tool.pytest"),
        ("tox.ini", "[pytest]"),
        ("setup.cfg", "[tool:pytest]"),
        ("conftest.py", ""),
        ("tests/conftest.py", ""),
    ];
    places
        .into_iter()
        .find_map(|(path, mark)| Some((path, tree.read(path).filter(|text| text.contains(mark))?)))
}

/// Discovery only enters packages, so it must start in a test folder that is not one.
/// Code under src/ is importable only once installed, and then it is the owner's copy.
fn is_in_src(tree: &dyn Tree) -> bool {
    tree.paths().iter().any(|path| path.starts_with("src/") && path.ends_with(".py"))
        && !tree.has("src/__init__.py")
}

fn unittest(tree: &dyn Tree, tests: &[&str]) -> Option<Detected> {
    let example =
        tests.iter().min_by_key(|path| (!path.starts_with("tests/"), path.matches('/').count()))?;
    let mut start = split(example).0;
    while !start.is_empty() && tree.has(&format!("{start}/__init__.py")) {
        start = split(start).0;
    }
    let runner = if is_in_src(tree) {
        ["-c", "import sys, unittest; sys.path.insert(0, 'src'); unittest.main(None)"]
    } else {
        ["-m", "unittest"]
    };
    let mut command = [&[PYTHON_PLACEHOLDER][..], &runner, &["discover"]].concat();
    if !start.is_empty() {
        command.extend(["-s", start]);
    }
    if tests.iter().any(|path| !split(path).1.starts_with("test")) {
        command.extend(["-p", "*test*.py"]);
    }
    Some(detected("unittest", &command, INTERPRETED, format!("unittest tests such as {example}")))
}

fn node(tree: &dyn Tree, has_program: HasProgram) -> Option<Detected> {
    let script = package_scripts(tree, "package.json").remove("test")?;
    if script.trim().is_empty() || script.contains("no test specified") {
        return None;
    }
    let package = tree.read("package.json")?;
    let is_used =
        |manager: &str, lock: &str| tree.has(lock) || package.contains(&format!("\"{manager}@"));
    // npm can run the script of a project that another manager installed.
    let manager = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")]
        .into_iter()
        .find(|(manager, lock)| is_used(manager, lock) && has_program(manager))
        .map_or("npm", |(manager, _)| manager);
    Some(detected(manager, &[manager, "test"], INTERPRETED, "package.json has a test script"))
}

fn cargo(tree: &dyn Tree) -> Option<Detected> {
    let manifest = tree.read("Cargo.toml")?;
    let mut command = vec!["cargo", "test", "--offline", "--no-fail-fast"];
    if manifest.contains("[workspace") && !manifest.contains("default-members") {
        command.push("--workspace");
    }
    Some(detected("cargo", &command, COMPILED, "Cargo.toml"))
}

fn go(tree: &dyn Tree) -> Option<Detected> {
    tree.has("go.mod").then(|| detected("go", &["go", "test", "./..."], COMPILED, "go.mod"))
}

fn maven(tree: &dyn Tree, has_program: HasProgram) -> Option<Detected> {
    // The wrapper is second choice, because it may need to download Maven.
    let program = if !has_program("mvn") && tree.has("mvnw") { "./mvnw" } else { "mvn" };
    tree.has("pom.xml").then(|| {
        detected("maven", &[program, "--batch-mode", "--offline", "test"], COMPILED, "pom.xml")
    })
}

fn make(tree: &dyn Tree, others: &[Detected]) -> Option<Detected> {
    let (path, text) = MAKEFILES.into_iter().find_map(|path| Some((path, tree.read(path)?)))?;
    let makefile = Makefile::parse(&text);
    let target =
        ["test", "tests", "check"].into_iter().find(|target| makefile.has_target(target))?;
    let commands = makefile.commands(target);
    let wraps = |command: &String| others.iter().any(|other| runs(command, &other.check.name));
    let runs_more_tests =
        |command: &String| !wraps(command) && command.contains("test") && !is_chore(command);
    let is_twin = commands.iter().any(wraps) && !commands.iter().any(runs_more_tests);
    (!is_twin).then(|| {
        detected("make", &["make", target], COMPILED, format!("{path} has a {target} target"))
    })
}

/// Whether a shell command runs the same tests as the check called `name`.
fn runs(command: &str, name: &str) -> bool {
    let programs: &[&str] = match name {
        "pytest" | "unittest" => &["pytest", "py.test", "unittest", "tox", "nox"],
        "npm" | "pnpm" | "yarn" => &["npm", "pnpm", "yarn", "jest", "vitest", "mocha", "--test"],
        "maven" => &["mvn", "mvnw"],
        _ => &[name],
    };
    command.split([' ', '/']).any(|word| programs.contains(&word))
}

fn is_chore(command: &str) -> bool {
    let chores =
        ["echo", "printf", "rm", "mkdir", "pip", "ruff", "flake8", "black", "mypy", "eslint"];
    command.split([' ', '/']).any(|word| chores.contains(&word))
}
