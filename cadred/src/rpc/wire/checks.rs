use cadre_client::v1::{self, TestOutcome};
use cadre_engine::{Rehearsal, RehearsedCheck, Test};

use super::Wire;

impl Wire for Rehearsal {
    type Form = v1::RunProjectChecksResponse;

    fn wire(self) -> Self::Form {
        let Self { commit, checks, warnings } = self;
        v1::RunProjectChecksResponse { commit, checks: checks.wire(), warnings }
    }
}

impl Wire for RehearsedCheck {
    type Form = v1::ProjectCheckRun;

    fn wire(self) -> Self::Form {
        v1::ProjectCheckRun {
            command: self.command,
            dir: self.dir.unwrap_or_default(),
            result: Some(self.result.wire()),
            tests: self.tests.by_id.into_iter().map(test_result).collect(),
            fault: self.fault.unwrap_or_default(),
            stops_runs: self.stops_runs,
        }
    }
}

fn test_result((id, test): (String, Test)) -> v1::TestResult {
    let (outcome, text) = match test {
        Test::Passed => (TestOutcome::Passed, String::new()),
        Test::Failed { text } => (TestOutcome::Failed, text),
        Test::Skipped { .. } => (TestOutcome::Skipped, String::new()),
        Test::Unloadable { text } => (TestOutcome::Unloadable, text),
    };
    v1::TestResult { id, outcome: outcome.into(), text }
}
