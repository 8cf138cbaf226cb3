use cadre_checks::detect;

use crate::Project;

const UNITTEST: &str = "import unittest\nclass A(unittest.TestCase): ...";
const PYTEST: (&str, &str) = ("tests/test_a.py", "def test_a(): ...");
const PACKAGE: (&str, &str) = ("package.json", r#"{"scripts": {"test": "jest"}}"#);

fn commands(files: &[(&str, &str)], missing: &str) -> Vec<String> {
    detect(&Project::of(files), &|program| program != missing)
        .iter()
        .map(|found| found.check.command.join(" "))
        .collect()
}

#[test]
fn python_tests_get_the_runner_that_finds_them() {
    assert_eq!(commands(&[PYTEST], ""), ["{python} -m pytest -q --tb=short"]);
    assert_eq!(
        commands(&[PYTEST, ("src/a/b.py", "")], ""),
        ["{python} -m pytest -q --tb=short -o pythonpath=src"]
    );
    assert_eq!(
        commands(&[("tests/test_a.py", UNITTEST)], ""),
        ["{python} -m unittest discover -s tests"]
    );
    assert_eq!(
        commands(&[("tests/test_a.py", UNITTEST), ("tests/__init__.py", "")], ""),
        ["{python} -m unittest discover"]
    );
    assert_eq!(
        commands(&[("test_a.py", UNITTEST), ("pytest.ini", "")], "pytest"),
        ["{python} -m unittest discover"]
    );
    assert!(commands(&[("testament.py", "print(1)")], "").is_empty());
}

#[test]
fn node_follows_the_lock_file_and_ignores_the_placeholder() {
    assert_eq!(commands(&[PACKAGE, ("pnpm-lock.yaml", "")], ""), ["pnpm test"]);
    assert_eq!(commands(&[PACKAGE, ("yarn.lock", "")], ""), ["yarn test"]);
    assert_eq!(commands(&[PACKAGE, ("yarn.lock", "")], "yarn"), ["npm test"]);
    assert!(
        commands(
            &[(
                "package.json",
                r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#
            )],
            ""
        )
        .is_empty()
    );
}

#[test]
fn a_missing_program_drops_its_check_unless_it_is_the_only_one() {
    assert_eq!(
        commands(&[("go.mod", ""), ("Cargo.toml", "[workspace]")], "go"),
        ["cargo test --offline --no-fail-fast --workspace"]
    );
    assert_eq!(commands(&[("go.mod", "")], "go"), ["go test ./..."]);
    assert_eq!(
        commands(&[("pom.xml", ""), ("mvnw", "")], "mvn"),
        ["./mvnw --batch-mode --offline test"]
    );
}

#[test]
fn make_counts_only_when_it_adds_something() {
    assert_eq!(commands(&[("Makefile", "check: app\n\t./run.sh")], ""), ["make check"]);
    assert_eq!(
        commands(&[PACKAGE, ("Makefile", "test: unit\nunit:\n\t@echo testing\n\t$(NPM) test")], ""),
        ["npm test"]
    );
    assert_eq!(
        commands(&[PACKAGE, ("Makefile", "test:\n\tnpm test\n\tsh tests/cli.sh")], ""),
        ["npm test", "make test"]
    );
}
