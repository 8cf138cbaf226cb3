//! What a file is for, going by its path.

use crate::makefile::MAKEFILES;
use crate::pattern::{Pattern, compile};
use crate::tree::split;

static TEST_FOLDER: Pattern = Pattern::new(|| {
    compile(
        r"(?:^|/)(?:[Tt]ests?|specs?|e2e|testdata|test[_-]data|testsuite|\w+[_-]tests|fixtures|snapshots|golden|__(?:tests|snapshots|fixtures|mocks)__)/|^testing/|^t/",
    )
});
static TEST_NAME: Pattern = Pattern::new(|| {
    compile(
        r"^(?:run_?)?tests?[._-]|^test(?:[^i]|i[^n])\w*\.py$|[._-](?:tests?|spec)\.\w+$|^conftest\.py$|(?:^Test[A-Z]\w*|Tests?|[a-z]IT)\.(?:java|kt)$|\.(?:snap|ambr|golden|expected|bats)$",
    )
});
static CODE: Pattern =
    Pattern::new(|| compile(r"\.(?:py|[cm]?[jt]sx?|rs|go|java|kt|c|cc|cpp|h|rb|php|sh|bats)$"));

/// Files that exist to configure a test tool, or that one loads unasked.
static STEERING: Pattern = Pattern::new(|| {
    compile(
        &[
            r"(?:^|/)(?:conftest|sitecustomize|usercustomize|noxfile)(?:\.py|/__init__\.py)$",
            r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|\.coveragerc)$|^[^/]+\.pth$|-info/entry_points\.txt$",
            r"(?:^|/)(?:jest|vitest|ava|karma|playwright)\.(?:config|conf|setup|workspace)\.[\w.]+$|(?:^|/)setupTests\.\w+$",
            r"(?:^|/)(?:\.mocharc[\w.]*|mocha\.opts|\.taprc|\.nycrc[\w.]*|\.npmrc|\.yarnrc[\w.]*|\.pnpmfile\.cjs|pnpm-workspace\.yaml|node\.config\.json)$",
            r"(?:^|/)(?:__mocks__|node_modules|\.mvn)/",
            r"(?:^|/)(?:\.cargo/config(?:\.toml)?|nextest\.toml|rust-toolchain(?:\.toml)?|go\.work|junit-platform\.properties|GNUmakefile|makefile)$",
        ]
        .join("|"),
    )
});

const PYTHON_TOOLS: &[&str] = &[
    "pytest",
    "_pytest",
    "pluggy",
    "iniconfig",
    "unittest",
    "doctest",
    "argparse",
    "mypy",
    "ruff",
    "flake8",
    "pylint",
    "coverage",
    "tox",
    "nox",
    "compileall",
    "py_compile",
];

/// Tests, their helpers and their data.
pub(super) fn is_test_file(path: &str) -> bool {
    TEST_FOLDER.is_match(path) || TEST_NAME.is_match(split(path).1)
}

pub(super) fn is_test_code(path: &str) -> bool {
    is_test_file(path) && CODE.is_match(path)
}

/// Suspect whether it is new or changed.
pub(super) fn steers_tests(path: &str) -> bool {
    STEERING.is_match(path)
}

/// Suspect when changed; a new one takes over from nothing.
pub(super) fn is_build_script(path: &str) -> bool {
    let name = split(path).1;
    MAKEFILES.contains(&name) || name.ends_with(".mk") || name.starts_with("vite.config.")
}

/// Whether Python would import this file in place of a tool that checks are made of.
pub(super) fn shadows_tool(path: &str) -> bool {
    let importable =
        ["src/", "tests/", "test/"].iter().find_map(|root| path.strip_prefix(root)).unwrap_or(path);
    let module = importable.split(['/', '.']).next().unwrap_or_default();
    (path.ends_with(".py") || path.ends_with(".pyc")) && PYTHON_TOOLS.contains(&module)
}
