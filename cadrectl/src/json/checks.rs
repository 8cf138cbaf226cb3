use super::{Check, all, text};
use crate::api::{self, TestOutcome};

shapes! {
    ProjectChecks(ran: api::RunProjectChecksResponse) {
        commit: String = ran.commit.clone(),
        passed: bool = ran.checks.iter().flat_map(|check| &check.result).all(|it| it.passed),
        checks: Vec<ProjectCheck> = all(&ran.checks),
        warnings: Vec<String> = ran.warnings.clone(),
    }

    ProjectCheck(check: api::ProjectCheckRun) {
        #[serde(flatten)]
        result: Option<Check> = check.result.as_ref().map(Check::from),
        command: Vec<String> = check.command.clone(),
        dir: Option<String> = text(&check.dir),
        fault: Option<String> = text(&check.fault),
        stops_runs: bool = check.stops_runs,
        tests: Vec<Test> = all(&check.tests),
    }

    Test(test: api::TestResult) {
        id: String = test.id.clone(),
        outcome: &'static str = match test.outcome() {
            TestOutcome::Passed => "passed",
            TestOutcome::Failed => "failed",
            TestOutcome::Skipped => "skipped",
            TestOutcome::Unloadable => "unloadable",
            TestOutcome::Unspecified => "unknown",
        },
        text: Option<String> = text(&test.text),
    }
}
