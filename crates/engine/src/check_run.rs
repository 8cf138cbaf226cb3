use cadre_checks::Tests;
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
}

impl From<CheckResult> for CheckRun {
    fn from(result: CheckResult) -> Self {
        Self { result, tests: Tests::default() }
    }
}
