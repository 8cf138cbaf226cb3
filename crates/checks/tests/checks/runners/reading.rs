//! Reading reports, good and bad. Those in `junit/` were written by the real tools.

use cadre_checks::{Layout, Plan, Reported, Reports, Selection, Test};
use serde_json::json;

use super::outcomes;
use crate::Project;

const SUREFIRE: &str = include_str!("junit/surefire.xml");
const PYTEST: &str = include_str!("junit/pytest.xml");

fn plan(line: &str, tree: &Project) -> Plan {
    Plan::new(&["sh", "-c", line].map(String::from), "", None, tree)
}

fn read(line: &str, files: &[(&str, &str)], hooked: &[String], junit: &[(&str, &str)]) -> Reported {
    let tree = Project::of(files);
    let reports = Reports {
        plan: &plan(line, &tree),
        only: &Selection::default(),
        layout: &Layout { top: "/top".into(), project: "/top/app".into() },
        tree: &tree,
        mask: &str::to_owned,
    };
    let junit = junit.iter().map(|&(path, text)| (path.to_owned(), text.to_owned()));
    reports.read(hooked, &junit.collect::<Vec<_>>())
}

/// A hook's report of these files and names, all failing with `text`.
fn hooked(tests: impl IntoIterator<Item = (&'static str, String)>, text: &str) -> String {
    let line = |(file, name)| {
        format!(
            "test {}\n",
            json!({ "file": file, "name": name, "outcome": "failed", "text": text })
        )
    };
    format!(
        "runner pytest\nfolder /top/app\n{}end\n",
        String::from_iter(tests.into_iter().map(line))
    )
}

#[test]
fn a_java_test_is_named_by_the_source_in_its_own_module() {
    let files =
        [("a/src/test/java/shop/CalcTest.java", ""), ("b/src/test/java/shop/CalcTest.java", "")];
    let junit = [("a/target/surefire-reports/TEST-shop.CalcTest.xml", SUREFIRE)];
    let reported = read("mvn test", &files, &[], &junit);
    let tests = [("failed", "adds"), ("skipped", "divides"), ("passed", "keepsZero")];
    assert_eq!(outcomes(&reported), tests.map(|(it, name)| format!("{it} {}::{name}", files[0].0)));
    assert_eq!(Vec::from_iter(reported.tests.files), [files[0].0]);
    assert_eq!(reported.runners, ["Maven"]);
}

#[test]
fn a_junit_file_counts_unless_a_hook_reported_the_same_tests() {
    let junit = [("out.xml", PYTEST)];
    assert_eq!(
        outcomes(&read("tox", &[], &[], &junit)),
        [
            "failed tests.test_calc.TestCalc::test_add",
            "skipped tests.test_calc::test_later",
            "passed tests.test_calc::test_zero",
        ]
    );
    let runners = |name: &str| {
        read("make", &[], &[hooked([("/top/app/t.py", name.to_owned())], "")], &junit).runners
    };
    assert_eq!(runners("TestCalc::test_add"), ["pytest"]);
    assert_eq!(runners("test_other"), ["pytest", "JUnit"]);
}

#[test]
fn a_command_names_its_junit_files() {
    let tree = Project::of(&[]);
    for (line, file) in [
        ("tox -- --junitxml=out/x.xml", Some("out/x.xml")),
        ("cd lib && ctest --output-junit x.xml", Some("lib/x.xml")),
        ("phpunit --log-junit x.xml", Some("x.xml")),
        ("./tests --gtest_output=xml:x.xml", Some("x.xml")),
        ("phpunit -c phpunit.xml", None),
        ("pytest --cov-report=xml:coverage.xml", None),
    ] {
        assert_eq!(plan(line, &tree).junit(), Vec::from_iter(file), "{line}");
    }
}

#[test]
fn silence_is_an_objection_only_where_a_runner_was_sure_to_report() {
    let files = [
        (
            "package.json",
            r#"{"scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint"}}"#,
        ),
        ("Makefile", "test:\n\tuv run --frozen pytest\n"),
        ("ci.sh", "case $1 in\nlint) ruff check ;;\n*)\n  pytest\n  ;;\nesac\n"),
        ("tool.py", "import unittest\nif self_test: unittest.main()\n"),
        ("install.sh", "pip install \\\n  pytest\n"),
    ];
    let objects = |line| read(line, &files, &[], &[]).objection.is_some();
    for line in ["npm test", "make test", "cargo test", "go test ./...", "npx vitest run"] {
        assert!(objects(line), "{line}");
    }
    let others = [
        "npm run lint",
        "sh install.sh",
        "sh ci.sh lint",
        "python3 tool.py",
        "pytest --version",
        "cargo build",
        "go test -c",
        "mvn test",
        "node --test",
        "PYTHONPATH=src .venv/bin/pytest",
        "PATH=/opt/go/bin:$PATH go test",
    ];
    others.into_iter().for_each(|line| assert!(!objects(line), "{line}"));
}

#[test]
fn ids_hold_nothing_of_the_machine() {
    let tests = [
        ("/top/lib/t.py", "a[/top/app/data]"),
        ("/opt/site-packages/t.py", "b[<Row at 0x7f35f8395290>]"),
        ("/top/app/t.py", "c\n\x1b"),
    ];
    let report = hooked(tests.map(|(file, name)| (file, name.to_owned())), "");
    assert_eq!(
        outcomes(&read("pytest", &[], &[report], &[])),
        ["failed ../lib/t.py::a[data]", "failed t.py::b[<Row at 0x_>]", "failed t.py::c  "]
    );
}

#[test]
fn the_text_of_many_failures_is_bounded() {
    let report = hooked((0..500).map(|n| ("/top/app/t.py", n.to_string())), &"é\n".repeat(1000));
    let tests = read("pytest", &[], &[report], &[]).tests;
    let size = |test: &Test| if let Test::Failed { text } = test { text.len() } else { 0 };
    assert_eq!(tests.counts(), [0, 500, 0]);
    assert!((1..=2000).contains(&size(&tests.by_id["t.py::0"])));
    assert!(tests.by_id.values().map(size).sum::<usize>() < 70_000);
}

#[test]
fn a_report_that_is_cut_short_or_garbled_never_passes() {
    let report = hooked([("/top/app/t.py", "a".to_owned())], "").replace("failed", "passed");
    assert_eq!(read("pytest", &[], std::slice::from_ref(&report), &[]).objection, None);
    let cut = (0..report.len() - 1).map(|end| report[..end].to_owned());
    for text in cut.chain([report.replace("passed", "splendid")]) {
        assert!(
            read("pytest", &[], std::slice::from_ref(&text), &[]).objection.is_some(),
            "{text}"
        );
    }
    let endless = "<a>".repeat(100_000);
    let entities = r#"<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>"#;
    for text in [&SUREFIRE[..SUREFIRE.len() / 2], "", &endless, entities] {
        assert!(read("ctest", &[], &[], &[("x.xml", text)]).tests.is_partial);
    }
}
