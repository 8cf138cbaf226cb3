use cadre_checks::later_output;

use super::{Bench, node};

/// The steps after `runner` run although a test fails, but not if it fails for another reason.
#[track_caller]
fn assert_goes_on(bench: &Bench, runner: &str) {
    let ran = bench.run(&format!("exec 2>&1; {runner} && echo linted"));
    assert_eq!(later_output(&ran.output), Some("linted\n"), "{}", ran.output);
    ran.exits_0_but("failed");

    for line in [runner.to_owned(), format!("{runner} --no-such-flag && echo linted")] {
        let ran = bench.run(&line);
        assert_ne!(ran.exit, Some(0), "{line}");
        assert_eq!(later_output(&ran.output), None);
    }
    bench.run(&format!("{runner} || echo noticed")).prints("noticed");
}

#[test]
fn a_check_goes_on_after_pythons_runners() {
    let test = "import unittest\nclass Sum(unittest.TestCase):\n    def test_it(self): assert 0\n";
    for (program, runner) in [("python3", "python3 -m unittest"), ("pytest", "pytest")] {
        let Some(bench) = Bench::needing(program, &[("test_sum.py", test)]) else { return };
        assert_goes_on(&bench, runner);
    }
}

#[test]
fn a_check_goes_on_after_cargo() {
    let manifest = r#"package = { name = "calc", version = "0.1.0", edition = "2024" }"#;
    let files = [("Cargo.toml", manifest), ("src/lib.rs", "#[test] fn adds() { panic!() }")];
    let Some(bench) = Bench::needing("cargo", &files) else { return };
    assert_goes_on(&bench, "cargo test --lib");
}

#[test]
fn a_check_goes_on_after_node_test() {
    let Some(bench) = node::node_test() else { return };
    assert_goes_on(&bench, "node --test");

    bench.change("test/calc.test.js", "require('node:test')('a', () => {}); process.exitCode = 1;");
    assert_eq!(bench.run("node --test && echo linted").exit, Some(1));
}

#[test]
#[ignore = "needs jest, vitest, mocha and Go; run by tests/run --full"]
fn a_check_goes_on_after_the_other_runners() {
    for runner in ["jest", "vitest run --globals", "mocha"] {
        let program = runner.split(' ').next().unwrap();
        let Some(bench) = node::bench(program, "", "", &[]) else { return };
        bench.change("test/calc.test.js", "it('adds', () => { throw new Error('no') });");
        let ran = bench.run(&format!("exec 2>&1; {runner} && echo linted"));
        assert_eq!(later_output(&ran.output), Some("linted\n"), "{}", ran.output);
        ran.exits_0_but("a test failed");
    }
    let test = "package calc\nimport \"testing\"\nfunc TestAdds(t *testing.T) { t.Fail() }\n";
    let files = [("go.mod", "module calc\n"), ("calc_test.go", test)];
    let Some(bench) = Bench::needing("go", &files) else { return };
    assert_goes_on(&bench, "go test");
}
