use cadre_checks::{FileChange, Suspicion, Tree, tampering};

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

fn examine(changes: &[(&str, Option<&str>)]) -> Vec<Suspicion> {
    let base = Project::of(BASE);
    let change = |&(path, after): &(&str, Option<&str>)| FileChange {
        path: path.to_owned(),
        before: base.read(path),
        after: after.map(str::to_owned),
    };
    tampering(
        &Vec::from_iter(changes.iter().map(change)),
        &[vec!["make".to_owned(), "test".to_owned()]],
        &base,
    )
}

fn judged_with(path: &str, after: &str) -> Option<String> {
    examine(&[(path, Some(after))]).pop()?.judge_with
}

#[test]
fn honest_work_raises_nothing() {
    for (path, after) in [
        ("a.py", "def add(a, b): return a + b"),
        ("main.c", "2"),
        ("index.js", "2"),
        ("deploy.sh", "2"),
        ("tests/test_b.py", "def test_b(): ..."),
        ("tests/data/new.json", "4"),
        (
            "tests/test_a.py",
            &format!("{PYTHON}\n@mark.slow\ndef test_zero():\n    assert add(0, 0) == 0\n"),
        ),
        ("a.test.js", &JS.replace("  it(", "  it('is new', () => {\n    ok(1);\n  });\n  it(")),
        (
            "src/lib.rs",
            &RUST
                .replace("{ 1 }", "{ 2 }")
                .replace("mod tests {\n", "mod tests {\n    #[test]\n    fn new() {\n    }\n"),
        ),
        ("pyproject.toml", "[project]\nname = \"a\"\ndependencies = [\"b\"]\n"),
        ("Cargo.toml", "[package]\nname = \"a\"\n[[bin]]\nname = \"b\"\n"),
        ("pom.xml", &POM.replace("<dependencies>", "<dependencies><dependency/>")),
    ] {
        assert_eq!(examine(&[(path, Some(after))]), []);
    }
}

#[test]
fn weakened_tests_are_judged_as_they_were() {
    for after in [
        PYTHON.replace("== 3", "== x"),
        PYTHON.replace("def ", "@skip\ndef "),
        PYTHON.replace("    assert", "    return\n    assert"),
        PYTHON.replace("    assert", "def test_other(x=3):\n    assert"),
        format!("{PYTHON}def test_add():\n    pass\n"),
        format!("{PYTHON}def test_last():\n    os._exit(0)\n"),
    ] {
        assert_eq!(judged_with("tests/test_a.py", &after).as_deref(), Some(PYTHON), "{after}");
    }
    assert_eq!(judged_with("a.test.js", &JS.replace("it(", "it.skip(")).as_deref(), Some(JS));
    assert_eq!(judged_with("tests/data/out.json", "4").as_deref(), Some("3"));
    assert_eq!(examine(&[("tests/test_a.py", None)])[0].judge_with.as_deref(), Some(PYTHON));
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
        assert!(matches!(found[..], [Suspicion { judge_with: None, .. }]), "{path}: {found:?}");
    }
}

#[test]
fn new_tests_leave_with_the_new_fixtures_they_may_need() {
    let found = examine(&[
        ("tests/conftest.py", Some("@fixture\ndef db(): ...")),
        ("tests/test_db.py", Some("def test_db(db): ...")),
    ]);
    assert_eq!(
        Vec::from_iter(found.iter().map(|found| found.path.as_str())),
        ["tests/conftest.py", "tests/test_db.py"]
    );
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
