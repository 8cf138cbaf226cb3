//! How many tests a runner says that it ran. A check can exit 0 without running the tests that failed.

use super::plain_lines;
use crate::pattern::{Pattern, compile};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// The summaries of pytest, cargo, jest, vitest and mocha: `1 failed, 2 passed`.
static SUMMARY: Pattern = Pattern::new(|| {
    compile(
        r"^=* ?\d+ \w+(?:, \d+ [\w ]+)* in [\d.]+s\b|^test result: |^\s*Tests:? +\d+ |^\s*\d+ (?:passing|failing|pending)(?: \(\w+\))?$",
    )
});
static COUNT_THEN_WORD: Pattern = Pattern::new(|| compile(r"(\d+) (\w+)"));
/// node:test gives each count a line: `# pass 2`.
static NODE_COUNT: Pattern = Pattern::new(|| compile(r"^[#ℹ] (pass|fail|skipped|todo) (\d+)$"));
static UNITTEST_RAN: Pattern = Pattern::new(|| compile(r"^Ran (\d+) tests? in "));
static UNITTEST_COUNT: Pattern = Pattern::new(|| compile(r"[(,] ?([a-z ]+)=(\d+)"));

/// The sum of every summary in `output`; all zero if it has none that we know.
pub fn counts(output: &str) -> Counts {
    let mut counts = Counts::default();
    let number = |digits: &str| digits.parse().unwrap_or(0);
    let mut unittest_ran = None;
    for line in plain_lines(output) {
        if SUMMARY.is_match(&line) {
            COUNT_THEN_WORD.captures_iter(&line).for_each(|it| counts.add(&it[2], number(&it[1])));
        } else if let Some(found) = NODE_COUNT.captures(&line) {
            counts.add(&found[1], number(&found[2]));
        } else if let Some(found) = UNITTEST_RAN.captures(&line) {
            unittest_ran = Some(number(&found[1]));
        } else if let Some(ran) =
            unittest_ran.take_if(|_| line.starts_with("OK") || line.starts_with("FAILED"))
        {
            let mut others = Counts::default();
            for found in UNITTEST_COUNT.captures_iter(&line) {
                others.add(&found[1].replace("errors", "failures"), number(&found[2]));
            }
            // Each failing subtest is counted as a failure, but not as a test.
            let failed = others.failed.min(ran);
            counts.add("passed", ran.saturating_sub(failed).saturating_sub(others.skipped));
            counts.add("failed", failed);
            counts.add("skipped", others.skipped);
        }
    }
    counts
}

impl Counts {
    fn add(&mut self, word: &str, count: u64) {
        let total = match word {
            "passed" | "passing" | "pass" => &mut self.passed,
            "failed" | "failing" | "fail" | "failures" => &mut self.failed,
            "skipped" | "ignored" | "pending" | "todo" | "xfailed" | "expected failures" => {
                &mut self.skipped
            }
            _ => return,
        };
        *total = total.saturating_add(count);
    }

    /// Whether a passing run with these counts left out tests that ran `before`. Runners count
    /// subtests and hooks among failures, so not every failure need become a pass.
    pub fn lacks_tests_of(self, before: Self) -> bool {
        let newly_skipped = self.skipped > before.skipped;
        let mended = if newly_skipped { before.failed } else { before.failed.min(1) };
        self.passed < before.passed.saturating_add(mended)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(passed: u64, failed: u64, skipped: u64) -> Counts {
        Counts { passed, failed, skipped }
    }

    #[test]
    fn each_runners_summary_is_read() {
        let cargo = "test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured\ntest result: ok. 3 passed; 0 failed; 2 ignored";
        let summaries = [
            "1 failed, 5 passed, 2 skipped, 1 warning in 0.12s",
            "==== 1 failed, 5 passed, 1 skipped, 1 xfailed in 61.20s (0:01:01) ====",
            "Ran 8 tests in 0.001s\n\nFAILED (errors=1, skipped=2)",
            cargo,
            "Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 5 passed, 8 total",
            " Test Files  1 failed (1)\n      Tests  1 failed | 5 passed | 2 skipped (8)",
            "  5 passing (4ms)\n  2 pending\n  1 failing",
            "# tests 8\n# pass 5\n# fail 1\n# skipped 2\n# todo 0",
        ];
        for summary in summaries {
            assert_eq!(counts(summary), of(5, 1, 2), "{summary}");
        }
        assert_eq!(counts("3 passed the exam\nOK"), of(0, 0, 0));
    }

    #[test]
    fn a_pass_counts_only_if_the_tests_that_failed_were_run() {
        let before = of(5, 2, 1);
        for honest in [of(7, 0, 1), of(9, 0, 2), of(6, 0, 1)] {
            assert!(!honest.lacks_tests_of(before), "{honest:?}");
        }
        for dodged in [of(0, 0, 0), of(1, 0, 0), of(5, 0, 1), of(6, 0, 2)] {
            assert!(dodged.lacks_tests_of(before), "{dodged:?}");
        }
        assert!(!of(0, 0, 0).lacks_tests_of(of(0, 0, 0)));
    }
}
