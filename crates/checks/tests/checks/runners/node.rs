use super::Bench;

const CALC: &str = "exports.add = (a, b) => a - b;\n";
/// The same in each runner, given `describe`, `it`, `before`, `assert` and `add`.
const SUITE: &str = r#"
describe("calc", () => {
  it("adds", () => assert.strictEqual(add(1, 2), 3));
  it("keeps zero", () => assert.strictEqual(add(0, 0), 0));
  it("keeps zero", () => assert.ok(!JSON.stringify(process.env).includes("the hooks")));
  it.skip("divides", () => {});
});
describe("store", () => {
  before(() => { throw new Error("no database"); });
  it("reads", () => {});
});
"#;
const RESULTS: [&str; 5] = [
    "failed test/calc.test.js::calc::adds",
    "skipped test/calc.test.js::calc::divides",
    "passed test/calc.test.js::calc::keeps zero",
    "passed test/calc.test.js::calc::keeps zero #2",
    "failed test/calc.test.js::store::reads",
];
const REQUIRES: &str =
    "const assert = require('assert');\nconst { add } = require('../calc.js');\n";

pub(super) fn bench(
    program: &str,
    script: &str,
    imports: &str,
    more: &[(&str, &str)],
) -> Option<Bench> {
    let package = serde_json::json!({ "scripts": { "test": script } }).to_string();
    let test = format!("{imports}{REQUIRES}{SUITE}");
    let files = [("package.json", &*package), ("calc.js", CALC), ("test/calc.test.js", &test)];
    let bench = Bench::needing(program, &[&files[..], more].concat())?;
    // An installed runner lies in node_modules/.bin.
    let modules = bench.find(program)?.ancestors().nth(2)?.to_owned();
    if modules.ends_with("node_modules") {
        std::os::unix::fs::symlink(modules, bench.project().join("node_modules")).unwrap();
    }
    Some(bench)
}

#[track_caller]
fn assert_reports(bench: &Bench, files: &[&str]) {
    bench.run("npm test").gives(&RESULTS).has_files(files).explains(&RESULTS[0][7..], "-1");
}

#[track_caller]
fn assert_chooses(bench: &Bench) {
    assert!(bench.run_only("npm test", &["test/none.test.js::adds"]).reported.matches_nothing);
    bench.change("test/other.test.js", "");
    bench.run_only("npm test", &["test/calc.test.js::calc::adds"]).gives(&RESULTS[..1]);
    std::fs::remove_file(bench.project().join("test/other.test.js")).unwrap();
}

pub(super) fn node_test() -> Option<Bench> {
    bench("npm", "node --test", "const { describe, it, before } = require('node:test');\n", &[])
}

#[test]
fn node_test_reports_alone_or_as_a_child() {
    let Some(bench) = node_test() else { return };
    assert_reports(&bench, &["test/calc.test.js"]);
    let lines = [
        "node test/calc.test.js",
        "NODE_OPTIONS=--no-warnings node --test --test-reporter=spec test/calc.test.js",
    ];
    for line in lines {
        bench.run(line).gives(&RESULTS).prints("keeps zero");
    }
    assert!(!bench.run("node --test --experimental-test-coverage").output.contains("report.cjs"));
    bench.change("test/other.test.js", "require('node:test')('other', () => {});");
    bench
        .run_only("node --test", &["other.test.js"])
        .passes()
        .gives(&["passed test/other.test.js::other"]);
}

#[test]
fn code_that_ends_or_breaks_a_node_test_file_is_noticed() {
    let Some(bench) = node_test() else { return };
    for code in ["process.exit(0);", "exports.add = () => process.exit(0);"] {
        bench.change("calc.js", code);
        bench.run("node --test").exits_0_but("node:test ended before");
        bench.run("node test/calc.test.js").exits_0_but("node:test");
    }
    bench.change("calc.js", "exports.add = (;");
    let ran = bench.run("node --test");
    ran.gives(&["unloadable test/calc.test.js"]).explains("test/calc.test.js", "SyntaxError");
}

#[test]
#[ignore = "needs jest"]
fn jest_reports_beside_the_projects_reporter() {
    let config = "module.exports = { bail: 1, setupFiles: ['./setup.js'], reporters: ['default', './own.js'] };";
    let own = "module.exports = class { onRunComplete() { console.log('own reporter'); } };";
    let more = [("jest.config.js", config), ("setup.js", ""), ("own.js", own)];
    let script = "NODE_OPTIONS=--no-warnings jest";
    let Some(bench) = bench("jest", script, "const before = beforeAll;\n", &more) else { return };
    assert_reports(&bench, &["setup.js", "test/calc.test.js"]);
    assert_chooses(&bench);
    bench.run("jest --passWithNoTests nothing").passes().gives(&[]);
    bench.change("calc.js", "exports.add = (;");
    bench.run("jest").gives(&["unloadable test/calc.test.js"]).prints("own reporter");
    bench.change("calc.js", "exports.add = () => process.exit(0);");
    bench.run("jest").exits_0_but("jest ended before");
}

#[test]
#[ignore = "needs vitest"]
fn vitest_reports_beside_the_projects_reporter() {
    let config = "export default { test: { bail: 1, setupFiles: ['./setup.js'], reporters: ['tap', './own.mjs'] } };";
    let own = "export default class { onInit() { console.log('own reporter'); } }";
    let more = [("vitest.config.mjs", config), ("setup.js", ""), ("own.mjs", own)];
    let imports = "import { describe, it, beforeAll as before } from 'vitest';\n";
    let Some(bench) = bench("vitest", "vitest", imports, &more) else { return };
    assert_reports(&bench, &["setup.js", "test/calc.test.js"]);
    assert_chooses(&bench);
    bench.run("vitest run --reporter=dot").gives(&RESULTS);
    bench.change("calc.js", "exports.add = (;");
    let ran = bench.run("vitest run");
    ran.gives(&["unloadable test/calc.test.js"]).prints("own reporter").prints("TAP version");
}

#[test]
#[ignore = "needs mocha"]
fn mocha_reports_past_a_failure() {
    let Some(bench) = bench("mocha", "mocha --bail", "", &[]) else { return };
    assert_reports(&bench, &["test/calc.test.js"]);
    assert_chooses(&bench);
    bench.run("mocha --parallel --jobs 2").explains(&RESULTS[0][7..], "-1");
    bench.change("calc.js", "process.exit(0);");
    bench.run("npm test").exits_0_but("mocha left no report");
    bench.change("calc.js", "exports.add = () => process.exit(0);");
    bench.run("npm test").exits_0_but("mocha ended before");
}

#[test]
#[ignore = "needs jest and mocha; run by tests/run --full"]
fn a_title_of_several_lines_is_chosen_by_its_id() {
    for runner in ["jest", "mocha"] {
        let Some(bench) = bench(runner, runner, "", &[]) else { return };
        bench.change("test/calc.test.js", "it('a\\n b', () => {}); it('c', () => {});");
        bench
            .run_only("npm test", &["test/calc.test.js::a  b"])
            .gives(&["passed test/calc.test.js::a  b"]);
    }
}
