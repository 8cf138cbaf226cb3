//! The files in `output/` were printed by the real tools, two runs of each.

use cadre_checks::{excerpt, failures};

macro_rules! runs {
    ($tool:literal) => {
        [
            include_str!(concat!("output/", $tool, ".1.txt")),
            include_str!(concat!("output/", $tool, ".2.txt")),
        ]
    };
}

#[track_caller]
fn assert_ids(outputs: &[&str], expected: &[&str]) {
    for output in outputs {
        assert_eq!(Vec::from_iter(failures(output)), expected);
    }
}

#[test]
fn recorded_runs_give_their_test_ids() {
    assert_ids(
        &runs!("pytest"),
        &[
            "tests/test_basket.py::TestNames::test_lookup[a - b]",
            "tests/test_basket.py::test_empty",
            "tests/test_basket.py::test_saved",
        ],
    );
    assert_ids(
        &runs!("unittest"),
        &[
            "test_empty (unit_basket.BasketTest.test_empty)",
            "test_first (unit_basket.BasketTest.test_first)",
        ],
    );
    assert_ids(&runs!("cargo"), &["tests::empty", "tests::first"]);
    assert_ids(&runs!("node-tap"), &["adds prices", "basket", "finds an item"]);
    assert_ids(&runs!("node-spec"), &["adds prices", "basket", "finds an item"]);
    assert_ids(&runs!("mocha"), &["basket adds prices", "basket finds an item"]);
    assert_ids(
        &runs!("jest"),
        &[
            "test/basket.test.js › basket › adds prices",
            "test/basket.test.js › basket › finds an item",
        ],
    );
    assert_ids(
        &runs!("vitest"),
        &[
            "test/basket.test.js > basket > adds prices",
            "test/basket.test.js > basket > finds an item",
        ],
    );
}

#[test]
fn go_and_maven_give_their_test_ids() {
    assert_ids(
        &["--- FAIL: TestSum (0.01s)\n    --- FAIL: TestSum/empty (0.00s)\nFAIL\tshop\t0.2s"],
        &["TestSum", "TestSum/empty"],
    );
    let maven = "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in a.SumTest\n\
                 [ERROR] a.SumTest.empty -- Time elapsed: 0.01 s <<< FAILURE!";
    assert_ids(&[maven], &["a.SumTest.empty"]);
}

#[test]
fn a_home_made_script_is_known_by_its_masked_failure_lines() {
    let first = failures(
        "ok: error pages\n10:01:02 FAIL sum: <Row at 0x7f35f8395290> in /tmp/a1b/x (0.31s)",
    );
    assert_eq!(first, failures("10:09:44 FAIL sum: <Row at 0x7f0011223344> in /tmp/zq9/x (12 ms)"));
    assert_ne!(
        first,
        failures("10:09:44 FAIL mean: <Row at 0x7f0011223344> in /tmp/zq9/x (12 ms)")
    );
    assert_eq!(failures("3 of 4 in 0.5s"), failures("3 of 4 in 0.7s"));
    assert_ne!(failures("3 of 4 in 0.5s"), failures("2 of 4 in 0.5s"));
}

#[test]
fn bare_assertions_differ_by_where_they_are() {
    let at = |line| {
        failures(&format!(
            "Traceback (most recent call last):\n  File \"/a/check.py\", line {line}, in <module>\n    assert ok\nAssertionError"
        ))
    };
    assert_eq!(at(3), at(3));
    assert_ne!(at(3), at(9));
}

#[test]
fn compile_errors_are_failures() {
    let found = failures(include_str!("output/rustc.1.txt"));
    assert!(found.contains("error[E0308]: mismatched types lib.rs:6:37"), "{found:?}");
}

#[test]
fn excerpts_keep_the_first_failure_and_the_end() {
    for ([output, _], detail, end) in [
        (runs!("pytest"), "ConnectionError: no database", "2 failed, 151 passed"),
        (runs!("cargo"), "right: 0", "to rerun pass `--lib`"),
        (runs!("node-tap"), "Expected values to be strictly", "# duration_ms"),
        (runs!("node-spec"), "total: 4", "at async Suite"),
        (runs!("jest"), "{\"total\": 4}", "Ran all test suites."),
        (runs!("vitest"), "total: 3", "Duration"),
    ] {
        let chatter: String = (0..300).map(|n| format!("loading plugin {n}\n")).collect();
        let short = excerpt(&format!("{chatter}{output}"), 1000);
        assert!(short.contains(detail) && short.contains("lines cut]"), "{short}");
        assert!(short.lines().last().unwrap().contains(end), "{short}");
        assert!(!short.contains('\x1b') && !short.contains("holds 5"), "{short}");
    }
}

#[test]
fn an_excerpt_never_exceeds_its_limit() {
    let long_line = format!("{}end", "é".repeat(5000));
    for output in [runs!("pytest")[1], runs!("node-spec")[0], &long_line] {
        for limit in (0..120).chain((120..3000).step_by(97)) {
            assert!(excerpt(output, limit).chars().count() <= limit, "{limit}");
        }
    }
    assert!(excerpt(&long_line, 100).ends_with("end"));
}

#[test]
fn short_output_loses_only_its_control_codes() {
    assert_eq!(
        excerpt("\x1b]0;title\x07 10%\r100%\r\n\x1b[32mtest a ... ok\x1b[0m\x08\n", 100),
        "100%\ntest a ... ok"
    );
}
