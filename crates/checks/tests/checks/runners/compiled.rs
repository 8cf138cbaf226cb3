use super::Bench;

const LIBRARY: &str = r#"
/// ```
/// assert_eq!(calc::add(0, 0), 0);
/// ```
/// ```
/// assert_eq!(calc::add(2, 2), 4);
/// ```
pub fn add(a: i32, b: i32) -> i32 { a - b }

#[test]
fn adds() { assert_eq!(add(1, 2), 3, "a \"sum\""); }
"#;
const API: &str = r#"
mod common;
#[test]
fn adds() { assert_eq!(calc::add(0, 0), 0); assert!(std::env::var("CADRE_REPORTS").is_err()); }
#[test]
#[ignore]
fn later() {}
"#;
const MANIFEST: &str = r#"
package = { name = "calc", version = "0.1.0", edition = "2024" }
test = [{ name = "own", harness = false }]
"#;

#[test]
fn cargo_reports_each_target_of_a_workspace() {
    let files = [
        ("Cargo.toml", "workspace = { members = ['calc'], resolver = '3' }"),
        (".cargo/config.toml", "[target.'cfg(target_arch = \"wasm32\")']\nrunner = 'other'"),
        ("calc/Cargo.toml", MANIFEST),
        ("calc/src/lib.rs", LIBRARY),
        ("calc/tests/api.rs", API),
        ("calc/tests/common/mod.rs", ""),
        ("calc/tests/own.rs", "fn main() { assert_eq!(std::env::args().count(), 1); }"),
    ];
    let Some(bench) = Bench::needing("cargo", &files) else { return };
    bench
        .run("cd calc && cargo test --offline")
        .gives(&[
            "passed calc/src/lib.rs::add (doc)",
            "failed calc/src/lib.rs::add (doc) #2",
            "failed calc/src/lib.rs::adds",
            "passed calc/tests/api.rs::adds",
            "skipped calc/tests/api.rs::later",
            "passed calc/tests/own.rs",
        ])
        .has_files(&["calc/tests/api.rs", "calc/tests/common/mod.rs", "calc/tests/own.rs"])
        .explains("calc/src/lib.rs::adds", "left: -1")
        .prints("test adds ... FAILED")
        .prints("a \"sum\"\n  left: -1")
        .prints("test result: FAILED. 0 passed; 1 failed");
    let ran = bench.run_only("cargo test --offline --test api", &["calc/tests/api.rs::adds"]);
    ran.passes().gives(&["passed calc/tests/api.rs::adds"]).prints("1 filtered out");

    bench.change("calc/src/lib.rs", &LIBRARY.replace("a - b", "std::process::exit(a * b * 0)"));
    bench.run("cargo test --offline --lib").exits_0_but("cargo ended before");
    bench.change("calc/src/lib.rs", "fn");
    let broken = bench.run_only("cargo test --offline --lib", &["adds"]).reported;
    assert!(broken.saw_runner && !broken.matches_nothing && broken.runners.is_empty());
}

const GO_TESTS: &str = r#"package calc

import "testing"

func TestAdd(t *testing.T) {
	t.Run("one", func(t *testing.T) { if Add(1, 2) != 3 { t.Error("<wrong> & \"so\"") } })
	t.Run("zero", func(t *testing.T) { t.Log("chatter") })
}

func TestLater(t *testing.T) { t.Skip() }

func TestZero(t *testing.T) {}
"#;

#[test]
#[ignore = "needs Go"]
fn go_reports_each_package_and_prints_as_usual() {
    let code = "package calc\n\nfunc Add(a, b int) int { return a - b }\n";
    let optional =
        "package db\n\nimport \"testing\"\n\nfunc TestMain(m *testing.M) {\n\treturn\n}\n";
    let files = [
        ("go.mod", "module example.com/shop\n\ngo 1.19\n"),
        ("calc/calc.go", code),
        ("calc/calc_test.go", GO_TESTS),
        ("db/db_test.go", optional),
        ("shop_test.go", "package shop\n\nvar _ = missing\n"),
    ];
    let Some(bench) = Bench::needing("go", &files) else { return };
    let ran = bench.run("go test -failfast ./...");
    ran.gives(&[
        "unloadable .",
        "failed calc::TestAdd",
        "failed calc::TestAdd/one",
        "passed calc::TestAdd/zero",
        "skipped calc::TestLater",
        "passed calc::TestZero",
        "skipped db",
    ])
    .has_files(&["calc/calc_test.go", "db/db_test.go", "shop_test.go"])
    .explains(".", "undefined: missing")
    .prints("--- FAIL: TestAdd/one")
    .prints("<wrong> & \"so\"\n");
    assert!(!ran.output.contains("chatter") && !ran.output.contains("Action"), "{}", ran.output);
    bench
        .run_only("go test ./calc", &["calc::TestZero"])
        .passes()
        .gives(&["passed calc::TestZero"]);

    let exits = code.replace("func", "import \"os\"\n\nfunc init() { os.Exit(0) }\nfunc");
    bench.change("calc/calc.go", &exits);
    bench.run("go test ./calc").exits_0_but("go ended before");
}
