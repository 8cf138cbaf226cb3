//! How each model did, and how they rank.

use std::cmp::Ordering;

use serde::Serialize;

use super::models::Model;
use crate::api::{self, RunStatus};
use crate::wire::milliseconds;

/// One model's run on one bug.
#[derive(Default, Serialize)]
pub(super) struct Attempt {
    bug: &'static str,
    pub(super) run: String,
    pub(super) status: String,
    /// `None` if it was cut short before it could be judged.
    pub(super) fixed: Option<bool>,
    /// The tests, visible or held back, that its work fails.
    pub(super) failures: Vec<String>,
    pub(super) calls: u64,
    pub(super) tokens: u64,
    pub(super) worked_ms: u64,
    pub(super) diff: Option<String>,
}

impl Attempt {
    pub(super) fn new(bug: &'static str, run: &api::Run) -> Self {
        let totals = run.totals.unwrap_or_default();
        Self {
            bug,
            run: run.id.clone(),
            status: run.status().word(),
            calls: totals.calls,
            tokens: totals.tokens(),
            worked_ms: milliseconds(run.worked),
            ..Self::default()
        }
    }

    pub(super) fn is_false_success(&self) -> bool {
        self.fixed == Some(false) && self.status == RunStatus::Succeeded.word()
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Finished,
    OutOfQuota,
    Failed,
    Interrupted,
}

pub(super) struct Score {
    pub(super) model: Model,
    pub(super) attempts: Vec<Attempt>,
    pub(super) ending: Ending,
    /// Why it did not finish.
    pub(super) detail: Option<String>,
}

/// Sums over the attempts that were judged, so that one cut short counts for nothing.
#[derive(Default, Serialize)]
pub(super) struct Totals {
    pub(super) fixed: u64,
    pub(super) tried: u64,
    pub(super) false_successes: u64,
    pub(super) calls: u64,
    pub(super) tokens: u64,
    pub(super) worked_ms: u64,
}

impl Score {
    pub(super) fn new(model: Model) -> Self {
        Self { model, attempts: Vec::new(), ending: Ending::Finished, detail: None }
    }

    pub(super) fn totals(&self) -> Totals {
        let judged = self.attempts.iter().filter(|attempt| attempt.fixed.is_some());
        judged.fold(Totals::default(), |sum, attempt| Totals {
            fixed: sum.fixed + u64::from(attempt.fixed == Some(true)),
            tried: sum.tried + 1,
            false_successes: sum.false_successes + u64::from(attempt.is_false_success()),
            calls: sum.calls.saturating_add(attempt.calls),
            tokens: sum.tokens.saturating_add(attempt.tokens),
            worked_ms: sum.worked_ms.saturating_add(attempt.worked_ms),
        })
    }
}

impl Totals {
    /// `Less` if `self` is the better.
    pub(super) fn rank(&self, other: &Self) -> Ordering {
        let share = |it: &Self| it.fixed as f64 / it.tried.max(1) as f64;
        let faults = |it: &Self| (it.tried == 0, it.false_successes, it.calls, it.tokens);
        share(other)
            .total_cmp(&share(self))
            .then(other.fixed.cmp(&self.fixed))
            .then(faults(self).cmp(&faults(other)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_fixed_decides_then_the_number_then_honesty_then_cost() {
        let best_first = [
            (4, 4, 0, 12, 900),
            (4, 4, 0, 13, 100),
            (4, 4, 0, 13, 200),
            (1, 1, 0, 3, 50),
            (3, 4, 0, 30, 900),
            (3, 4, 1, 12, 100),
            (0, 4, 4, 32, 900),
            (0, 0, 0, 0, 0),
        ]
        .map(|(fixed, tried, false_successes, calls, tokens)| Totals {
            fixed,
            tried,
            false_successes,
            calls,
            tokens,
            worked_ms: 0,
        });
        for (i, a) in best_first.iter().enumerate() {
            for (j, b) in best_first.iter().enumerate() {
                assert_eq!(a.rank(b), i.cmp(&j), "rows {i} and {j}");
            }
        }
    }
}
