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

fn placed(files: &[(&str, &str)]) -> Vec<String> {
    let found = detect(&Project::of(files), &|_| true).into_iter().map(|found| found.check);
    let file = cadre_org::ChecksFile { checks: found.collect(), ..Default::default() };
    assert_eq!(cadre_org::parse_checks("", file.to_yaml().as_bytes()).unwrap(), file);
    let described = |it: cadre_org::Check| format!("{} {}", it.name, it.dir.unwrap_or_default());
    file.checks.into_iter().map(|check| described(check).trim().to_owned()).collect()
}

#[test]
fn each_project_of_a_monorepo_gets_its_own_check() {
    let files = [
        ("api/pyproject.toml", ""),
        ("api/tests/test_a.py", PYTEST.1),
        ("apps/web/package.json", PACKAGE.1),
        ("old/web/package.json", PACKAGE.1),
        ("3D Engine, with a very long name indeed/Cargo.toml", ""),
        ("go.mod", ""),
        ("plugins/s3/go.mod", ""),
    ];
    let expected = [
        "go",
        "d-engine--with-a-very-long-cargo 3D Engine, with a very long name indeed",
        "api-pytest api",
        "web-npm apps/web",
        "web-npm-2 old/web",
        "s3-go plugins/s3",
    ];
    assert_eq!(placed(&files), expected);
}

#[test]
fn fixtures_examples_and_vendored_code_are_no_projects() {
    for folder in ["examples/a", "tests/app", "vendor/x", "a/__fixtures__/b", ".github/x", "docs"] {
        let paths = ["package.json", "go.mod"].map(|name| format!("{folder}/{name}"));
        assert_eq!(placed(&[(&paths[0], PACKAGE.1), (&paths[1], "")]), [""; 0], "{folder}");
    }
}

#[test]
fn no_test_is_run_twice() {
    let workspace = r#"{"workspaces": ["packages/*"], "scripts": {"test": "turbo test"}}"#;
    let delegating = r#"{"scripts": {"test": "cd packages/a && npm test"}}"#;
    let member = ("packages/a/package.json", PACKAGE.1);
    let library = [("lib/setup.py", ""), ("lib/test_b.py", PYTEST.1)];
    let cases: [(&[_], &[_]); 8] = [
        (&[("package.json", workspace), member], &["npm"]),
        (&[("package.json", delegating), member], &["npm"]),
        (&[("Makefile", "test:\n\t$(MAKE) -C packages/a/ test"), member], &["make"]),
        (&[("pnpm-workspace.yaml", ""), ("pnpm-lock.yaml", ""), member], &["a-pnpm packages/a"]),
        (&[("Cargo.toml", "[workspace]"), ("crates/a/Cargo.toml", "")], &["cargo"]),
        (&[("java/pom.xml", ""), ("java/core/pom.xml", "")], &["java-maven java"]),
        (&[("settings.gradle", ""), ("app/build.gradle", "")], &["gradle"]),
        (&[("pytest.ini", ""), library[0], library[1]], &["pytest"]),
    ];
    for (files, expected) in cases {
        assert_eq!(placed(files), expected, "{files:?}");
    }
    assert_eq!(
        commands(&[PYTEST, library[0], library[1]], ""),
        ["{python} -m pytest -q --tb=short --ignore lib", "{python} -m pytest -q --tb=short"]
    );
}

#[test]
fn cmake_dotnet_rspec_and_phpunit_are_found_with_their_reports() {
    let tests = ("tests/A/A.csproj", "<PackageReference Include=\"xunit\" />");
    let spec = ("spec/a_spec.rb", "");
    let cases: [(&[_], _, _); 6] = [
        (&[("CMakeLists.txt", "ENABLE_TESTING ()")], "sh -c cmake -S", Some("build/tmp/junit.xml")),
        (&[("App.sln", ""), tests], "dotnet test App.sln", None),
        (&[tests], "dotnet test A.csproj", None),
        (&[spec, ("Gemfile", "")], "bundle exec rspec", None),
        (
            &[spec, ("Gemfile", "gem 'rspec_junit_formatter'")],
            "bundle",
            Some("build/tmp/rspec.xml"),
        ),
        (&[("phpunit.xml.dist", "")], "phpunit --log-junit", Some("build/tmp/phpunit.xml")),
    ];
    for (files, start, junit) in cases {
        let [found] = &detect(&Project::of(files), &|_| true)[..] else { panic!("{files:?}") };
        assert!(found.check.command.join(" ").starts_with(start), "{found:?}");
        assert_eq!(found.check.junit.as_deref(), junit);
    }
    assert!(commands(&[("CMakeLists.txt", "project(a)"), ("A.csproj", "")], "").is_empty());
}
