use cadre_org::Check;
use cadre_store::CheckResult;

use crate::checks;
use crate::halt::Flow;
use crate::run::Scope;

/// The checks that a piece of work must get through.
#[derive(Clone, Default)]
pub(super) struct Gate<'a> {
    pub(super) checks: Vec<&'a Check>,
    /// Results from before the work. One task of several need not mend what failed then, only
    /// break nothing more.
    tolerated: Vec<CheckResult>,
}

impl<'a> Gate<'a> {
    /// Every one of the named checks must pass.
    pub(super) fn strict(scope: &Scope<'a>, names: &[String]) -> Self {
        Self { checks: scope.run.checks.select(names), tolerated: Vec::new() }
    }

    /// Lets through the failures that there are now.
    pub(super) async fn tolerant(scope: &Scope<'a>, names: &[String]) -> Flow<Self> {
        let strict = Self::strict(scope, names);
        Ok(Self { tolerated: strict.run(scope).await?, ..strict })
    }

    pub(super) async fn run(&self, scope: &Scope<'_>) -> Flow<Vec<CheckResult>> {
        checks::run_all(scope, &self.checks).await
    }

    pub(super) fn admits(&self, result: &CheckResult) -> bool {
        let failed_so_before = |before: &CheckResult| {
            let nothing_new = result.failures.iter().all(|it| before.failures.contains(it));
            before.name == result.name && !before.passed && nothing_new
        };
        result.passed
            || (!checks::was_refused(result) && self.tolerated.iter().any(failed_so_before))
    }

    pub(super) fn admits_all(&self, results: &[CheckResult]) -> bool {
        results.iter().all(|result| self.admits(result))
    }
}
