use std::collections::BTreeSet;

use cadre_checks::{Comparison, Sample, Tests};
use cadre_store::CheckResult;
use serde::{Deserialize, Serialize};

/// One run of a check. Events and reports hold only its `result`, as a project may have
/// thousands of tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CheckRun {
    #[serde(flatten)]
    pub(crate) result: CheckResult,
    /// Empty unless a runner left a report.
    #[serde(default)]
    pub(crate) tests: Tests,
    /// How a step after the tests failed, where `result.failures` has only the failed tests.
    #[serde(default)]
    pub(crate) later_failures: Vec<String>,
}

impl CheckRun {
    /// Each side has identical runs of one check. `changed` are the files that differ between them.
    pub(crate) fn compare(
        before: &[Self],
        after: &[Self],
        changed: &BTreeSet<String>,
    ) -> Comparison {
        let is_test = |path| after.iter().any(|run| run.tests.files.contains(path));
        let code = changed.iter().filter(|path| !is_test(*path)).cloned().collect();
        let name = after.first().map_or("", |run| &run.result.name);
        let [before, after] =
            [before, after].map(|runs| Vec::from_iter(runs.iter().map(Self::sample)));
        Comparison::of(name, &before, &after, &code)
    }

    fn sample(&self) -> Sample<'_> {
        let Self { result, tests, later_failures } = self;
        Sample { passed: result.passed, failures: &result.failures, later_failures, tests }
    }

    pub(crate) fn failing_tests(&self) -> impl Iterator<Item = &String> {
        self.tests.by_id.iter().filter(|(_, test)| test.fails()).map(|(id, _)| id)
    }
}

impl From<CheckResult> for CheckRun {
    fn from(result: CheckResult) -> Self {
        Self { result, ..Self::default() }
    }
}
