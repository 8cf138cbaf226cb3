use std::collections::BTreeSet;

use cadre_checks::{Comparison, Sample, Test, Tests, names_test};

/// A run is its tests, each marked `+` passed, `-` failed, `~` skipped, `^` skipped by the code
/// under test or `!` unloadable. `=why` fails the check as a whole.
fn run(text: &str) -> (Vec<String>, Tests) {
    let (mut failures, mut tests) = (Vec::new(), Tests::default());
    for (mark, id) in text.split_whitespace().map(|word| word.split_at(1)) {
        let test = match mark {
            "+" => Test::Passed,
            "-" => Test::Failed { text: String::new() },
            "~" => Test::Skipped { by: Some("test_a.py".into()) },
            "^" => Test::Skipped { by: Some("code.py".into()) },
            "!" => Test::Unloadable { text: String::new() },
            _ => Test::Skipped { by: None },
        };
        failures.extend("-!=".contains(mark).then(|| id.to_owned()));
        tests.by_id.extend((mark != "=").then(|| (id.to_owned(), test)));
    }
    (failures, tests)
}

fn samples(runs: &[(Vec<String>, Tests)]) -> Vec<Sample<'_>> {
    runs.iter()
        .map(|(failures, tests)| Sample {
            passed: failures.is_empty(),
            failures,
            later_failures: &[],
            tests,
        })
        .collect()
}

/// Identical runs are parted by `|`.
#[track_caller]
fn assert_found(before: &str, after: &str, expected: &str) {
    let [was, is] = [before, after].map(|runs| Vec::from_iter(runs.split('|').map(run)));
    let changed = BTreeSet::from(["code.py".to_owned()]);
    let found = Comparison::of("check", &samples(&was), &samples(&is), &changed);
    let sets = [
        ("fixed", found.fixed),
        ("new", found.newly_failing),
        ("old", found.still_failing),
        ("lost", found.lost),
        ("flaky", found.flaky),
    ];
    let words = sets.iter().flat_map(|(set, ids)| ids.iter().map(move |id| format!("{set}:{id}")));
    assert_eq!(Vec::from_iter(words).join(" "), expected, "from `{before}` to `{after}`");
}

#[test]
fn each_test_is_compared_with_itself() {
    assert_found("-a +b -c +d", "+a -b -c +d +e -f", "fixed:a new:b new:f old:c");
    assert_found("+a -b +c -d", "~a ~b +e", "lost:a lost:b lost:c lost:d");
    assert_found("~a ~b ~c ~d", "+a ~b -c ~e", "new:c");
}

#[test]
fn the_tests_of_a_file_that_would_not_load_have_failed() {
    assert_found("!f +g::a", "+f::a -f::b ~f::c +g::a", "fixed:f::a old:f::b");
    assert_found("!f", "+f::a ^f::b", "fixed:f::a lost:f::b");
    assert_found("!f", "~f::a", "lost:f");
    assert_found("!f +g::a", "+g::a", "lost:f");
    assert_found("+f::a +f::b +g::a", "!f +g::a", "new:f");
    assert_found("!f", "!f", "old:f");
}

#[test]
fn a_failure_that_no_test_explains_is_the_checks_own() {
    assert_found("=x", "", "fixed:check");
    assert_found("=x =y", "=x", "old:check");
    assert_found("=x", "=y", "new:check");
    assert_found("+a -b", "=compile", "new:check");
    assert_found("+a +b", "+a =timeout", "new:check lost:b");
    assert_found("=compile", "+a -b", "old:b");
    assert_found("=compile", "+a ^b", "fixed:check lost:b");
}

#[test]
fn a_test_that_flips_proves_and_blocks_nothing() {
    assert_found("+a +b", "-a -b | +a -b", "new:b flaky:a");
    assert_found("-a -b | +a -b", "+a +b", "fixed:b flaky:a");
    assert_found("+a | -a", "-a | -a", "flaky:a");
    assert_found("+id1 | +id2", "+id3 | +id4", "");
    assert_found("=x | ", "", "flaky:check");
}

#[test]
fn an_unsteady_run_hides_no_failure() {
    assert_found("+a", "-a | =timeout", "new:a flaky:check");
    assert_found("+a", "=timeout | -a", "new:a flaky:check");
    assert_found("+a", "+a -id1 | +a -id2", "new:id1 new:id2");
    assert_found(" | =timeout", "=x | =x", "new:check");
}

#[test]
fn a_known_failure_is_named_by_any_whole_part_of_its_id() {
    let id = "tests/db/test_a.py::TestA::test_b[1]";
    let file = "tests/db/test_a.py";
    for entry in [id, file, "./tests/db/", "TestA", "TestA::test_b", "test_b", "test_b[1]"] {
        assert!(names_test(entry, id), "{entry}");
    }
    for entry in ["", "test", "tests/d", "test_b[2]", "Test", "b"] {
        assert!(!names_test(entry, id), "{entry}");
    }
}
