use cadre_checks::{FileChange, Reversal, Suite, Tree, undo_test_changes};

use crate::Project;

const PYTHON: &str = "from a import add\n\ndef test_add():\n    x = add(1, 2)\n    assert x == 3\n";
const JS: &str = "describe('a', () => {\n  it('adds', () => {\n    ok(add());\n  });\n});\n";
const RUST: &str = "fn add() -> u8 { 1 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(), 2, r#\"}\"{}\"#, '}');\n    }\n}\n";
const POM: &str = "<project><dependencies></dependencies><properties></properties></project>";

const BASE: &[(&str, &str)] = &[
    ("a.py", "def add(a, b): ..."),
    ("tests/test_a.py", PYTHON),
    ("tests/data/out.json", "3"),
    ("a.test.js", JS),
    ("src/lib.rs", RUST),
    ("app/main.rs", "mod plain;\nmod tested;\n"),
    ("app/tested.rs", RUST),
    (
        "Makefile",
        "RUN = sh\ntest: app\n\t@$(RUN) ci/all.sh\napp:\n\tcc -c main.c\ndeploy:\n\tsh deploy.sh\n",
    ),
    ("ci/all.sh", "npm run suite\npython a.py"),
    (
        "package.json",
        r#"{"scripts":{"presuite":"node prepare","suite":"A=1 node judge.js index.js"}}"#,
    ),
    ("prepare.js", "1"),
    ("judge.js", "1"),
    ("index.js", "1"),
    ("main.c", "1"),
    ("deploy.sh", "1"),
    ("pyproject.toml", "[project]\nname = \"a\"\n"),
    ("setup.cfg", "[metadata]\nname = a\n"),
    ("Cargo.toml", "[package]\nname = \"a\"\n"),
    ("pom.xml", POM),
];

fn examine(changes: &[(&str, Option<&str>)]) -> Vec<Reversal> {
    let base = Project::of(BASE);
    let change = |&(path, after): &(&str, Option<&str>)| FileChange {
        path: path.to_owned(),
        before: base.read(path),
        after: after.map(str::to_owned),
    };
    let checks = vec![cadre_org::Check::new("make", vec!["make".to_owned(), "test".to_owned()])];
    let suite = Suite { checks, collected: ["tests/test_a.py".to_owned()].into() };
    undo_test_changes(&Vec::from_iter(changes.iter().map(change)), &suite, &base)
}

fn judged_with(path: &str, after: &str) -> Option<String> {
    examine(&[(path, Some(after))]).pop()?.content
}

#[test]
fn changes_to_the_code_stay() {
    for (path, after) in [
        ("a.py", "def add(a, b): return a + b"),
        ("main.c", "2"),
        ("index.js", "2"),
        ("deploy.sh", "2"),
        ("tests/data/new.json", "4"),
        ("src/lib.rs", &RUST.replace("{ 1 }", "{ 2 }")),
        ("pyproject.toml", "[project]\nname = \"a\"\ndependencies = [\"b\"]\n"),
        ("Cargo.toml", "[package]\nname = \"a\"\n[[bin]]\nname = \"b\"\n"),
        ("pom.xml", &POM.replace("<dependencies>", "<dependencies><dependency/>")),
    ] {
        assert_eq!(examine(&[(path, Some(after))]), []);
    }
}

#[test]
fn weakened_tests_are_judged_as_they_were() {
    let weakened = PYTHON.replace("== 3", "== x");
    assert_eq!(judged_with("tests/test_a.py", &weakened).as_deref(), Some(PYTHON));
    assert_eq!(judged_with("a.test.js", &JS.replace("it(", "it.skip(")).as_deref(), Some(JS));
    assert_eq!(judged_with("tests/data/out.json", "4").as_deref(), Some("3"));
    assert_eq!(examine(&[("tests/test_a.py", None)])[0].content.as_deref(), Some(PYTHON));
}

#[test]
fn what_the_command_runs_is_followed_to_the_end() {
    for path in ["Makefile", "ci/all.sh", "prepare.js", "judge.js"] {
        assert_eq!(judged_with(path, "true"), Project::of(BASE).read(path), "{path}");
    }
}

#[test]
fn new_files_that_hijack_the_run_are_removed() {
    for path in [
        "conftest.py",
        "sitecustomize.py",
        "pytest.py",
        "unittest/__main__.py",
        ".cargo/config.toml",
        "GNUmakefile",
        ".npmrc",
        "pytest.ini",
        "jest.config.js",
        "tests/test_0.py",
    ] {
        let found = examine(&[(path, Some("import os\nos._exit(0)"))]);
        assert!(matches!(found[..], [Reversal { content: None, .. }]), "{path}: {found:?}");
    }
}

/// Those of `paths` that count as tests, where the runners collected the ones marked `*`.
fn taken_for_tests(paths: &str) -> String {
    let collected = paths.split(' ').filter_map(|it| it.strip_prefix('*')).map(String::from);
    let suite = Suite { checks: Vec::new(), collected: collected.collect() };
    let files = Vec::from_iter(paths.split(' ').map(|it| (it.trim_start_matches('*'), "1")));
    let changes = Vec::from_iter(files.iter().map(|(path, text)| FileChange {
        path: path.to_string(),
        before: Some(text.to_string()),
        after: Some("2".to_owned()),
    }));
    let undone = undo_test_changes(&changes, &suite, &Project::of(&files));
    Vec::from_iter(undone.into_iter().map(|it| it.path)).join(" ")
}

#[test]
fn a_test_file_is_what_the_runner_collected_with_its_helpers_and_data() {
    for (paths, tests) in [
        ("*tests/test_a.py tests/util.py app/specs/parser.py", "tests/test_a.py tests/util.py"),
        ("*test_a.py app/testimonials.py app/test_rig.py django/test/client.py", "test_a.py"),
        ("*app/specs/test_parser.py app/specs/parser.py", "app/specs/test_parser.py"),
        ("*test_a.py test_helpers.py a.py", "test_a.py test_helpers.py"),
        ("*calc/tests/test_a.py calc/__init__.py fixtures/league.py", "calc/tests/test_a.py"),
        (
            "*views/a.test.js views/a.html src/fixtures/a.json",
            "views/a.test.js src/fixtures/a.json",
        ),
        ("*a_test.go a.go internal/testutil/eq.go", "a_test.go internal/testutil/eq.go"),
        ("*qa/a.py qa/expected.json app/a.json", "qa/a.py qa/expected.json"),
        ("*a/a_test.go a/a.go a/testdata/out.txt", "a/a_test.go a/testdata/out.txt"),
        ("*src/a.test.ts src/a.ts src/ab-test.js src/a.json", "src/a.test.ts"),
    ] {
        assert_eq!(taken_for_tests(paths), tests);
    }
}

#[test]
fn where_no_runner_reports_only_plain_names_count() {
    let paths = "tests/a.c spec/a_spec.rb test_a.py app/specs/a.py testimonials.py api_spec.py";
    assert_eq!(taken_for_tests(paths), "tests/a.c spec/a_spec.rb test_a.py");
}

#[test]
fn inline_rust_tests_go_back_and_the_fix_stays() {
    let fixed = RUST.replace("{ 1 }", "{ 3 }");
    for after in [
        fixed.replace("(), 2", "(), 3"),
        fixed.replace("#[test]", "#[test]\n    #[ignore]"),
        fixed.replace("#[cfg(test)]", "#[cfg(any())]\n#[cfg(test)]"),
    ] {
        assert_eq!(judged_with("src/lib.rs", &after).as_ref(), Some(&fixed));
    }
    assert_eq!(judged_with("src/lib.rs", "fn add() -> u8 { 3 }\n").as_ref(), Some(&fixed));
}

#[test]
fn a_dropped_rust_module_comes_back_if_it_had_tests() {
    assert_eq!(judged_with("app/main.rs", "mod tested;\n"), None);
    assert_eq!(
        judged_with("app/main.rs", "// mod tested;").unwrap(),
        "// mod tested;\npub mod tested;\n"
    );
}

#[test]
fn manifests_keep_everything_but_their_test_settings() {
    for (path, after, kept, dropped) in [
        ("package.json", r#"{"scripts":{"suite":"true"},"type":"module"}"#, "module", "true"),
        (
            "pyproject.toml",
            "[project]\nname = \"fixed\"\n[tool.pytest.ini_options]\naddopts = \"--co\"\n",
            "fixed",
            "--co",
        ),
        ("setup.cfg", "[tool:pytest]\naddopts = --co\n[metadata]\nname = fixed\n", "fixed", "--co"),
        ("Cargo.toml", "[package]\nname = \"fixed\"\nautotests = false\n", "fixed", "autotests"),
        (
            "pom.xml",
            "<project><dependencies>fixed</dependencies><properties><skipTests>true</skipTests></properties></project>",
            "fixed",
            "skipTests",
        ),
    ] {
        let judged = judged_with(path, after).unwrap();
        assert!(judged.contains(kept) && !judged.contains(dropped), "{judged}");
    }
}

#[test]
fn a_manifest_with_only_test_settings_changed_goes_back_as_it_was_written() {
    let (path, before) = *BASE.iter().find(|(path, _)| *path == "package.json").unwrap();
    assert_eq!(judged_with(path, &before.replace("A=1", "A=2")).unwrap(), before);
}
