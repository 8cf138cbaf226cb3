//! The files in `output/` were printed by the real tools.

use cadre_checks::{excerpt, failures};

macro_rules! printed_by {
    ($tool:literal) => {
        include_str!(concat!("output/", $tool, ".txt"))
    };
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
    let found = failures(printed_by!("rustc"));
    assert!(found.contains("error[E0308]: mismatched types lib.rs:6:37"), "{found:?}");
}

#[test]
fn excerpts_keep_the_first_failure_and_the_end() {
    for (output, detail, end) in [
        (printed_by!("pytest"), "ConnectionError: no database", "2 failed, 151 passed"),
        (printed_by!("cargo"), "right: 0", "to rerun pass `--lib`"),
        (printed_by!("node-tap"), "Expected values to be strictly", "# duration_ms"),
        (printed_by!("node-spec"), "total: 4", "at async Suite"),
        (printed_by!("jest"), "{\"total\": 4}", "Ran all test suites."),
        (printed_by!("vitest"), "total: 3", "Duration"),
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
    for output in [printed_by!("pytest"), printed_by!("node-spec"), &long_line] {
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

#[test]
fn pytests_own_frames_go_with_their_code() {
    let frame = |file: &str| format!("{file}:9: in call\n    return run()\n           ^^^^^\n");
    let (own, end) = (frame("src/shop.py"), "E   ValueError: no\n1\n2\n3\n4\n5");
    let tools =
        ["lib/pluggy/_manager.py", "lib/_pytest/python.py", "<frozen importlib._bootstrap>"];
    let output = format!("{}{own}{}{end}", tools.map(frame).concat(), frame(tools[1]));
    assert_eq!(excerpt(&output, 1000), format!("{own}{end}"));
}
