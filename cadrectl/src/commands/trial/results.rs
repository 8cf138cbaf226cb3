//! A trial's results, for people and as JSON.

use serde::Serialize;

use super::score::{Attempt, Ending, Score, Totals};
use crate::term::format::{count, millis, plural, shell_word};
use crate::term::{Line, Table, accent, bad, bold, caution, dim, plain, row};
use crate::view;
use crate::wire::short_id;

#[derive(Serialize)]
pub(super) struct Results<'a> {
    /// Best first.
    models: Vec<Row<'a>>,
    /// The command that makes runs prefer the best model, if any fixed a bug.
    prefer: Option<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    model: String,
    #[serde(flatten)]
    totals: Totals,
    ending: Ending,
    detail: Option<&'a str>,
    attempts: &'a [Attempt],
}

impl<'a> Results<'a> {
    /// `priority` is one that would put a model ahead of all others.
    pub(super) fn of(scores: &'a mut [Score], priority: i32) -> Self {
        scores.sort_by(|a, b| a.totals().rank(&b.totals()));
        let prefer = scores.first().filter(|best| best.totals().fixed > 0).map(|best| {
            let (provider, name) = (shell_word(&best.model.provider), shell_word(&best.model.name));
            format!(
                "cadrectl provider set-model {provider} {name} --tier strong --priority {priority}"
            )
        });
        let row = |score: &'a Score| Row {
            model: score.model.id(),
            totals: score.totals(),
            ending: score.ending,
            detail: score.detail.as_deref(),
            attempts: &score.attempts,
        };
        Self { models: scores.iter().map(row).collect(), prefer }
    }

    pub(super) fn lines(&self) -> Vec<Line> {
        let mut table =
            Table::new(["model", ">fixed", ">false successes", ">calls", ">tokens", ">time", ""]);
        for Row { model, totals, ending, .. } in &self.models {
            let style = if totals.false_successes > 0 { bad } else { plain };
            table.push([
                bold(model),
                plain(format!("{} of {}", totals.fixed, totals.tried)),
                style(count(totals.false_successes)),
                plain(count(totals.calls)),
                plain(count(totals.tokens)),
                plain(millis(totals.worked_ms)),
                caution(remark(*ending)),
            ]);
        }
        let advice = match &self.prefer {
            Some(command) => row!["To make Cadre prefer the best: ", accent(command)],
            None => plain("No model fixed a bug. To see why: cadrectl show ID --events"),
        };
        [vec![Line::default()], table.lines(), vec![Line::default(), advice]].concat()
    }
}

fn remark(ending: Ending) -> &'static str {
    match ending {
        Ending::Finished => "",
        Ending::OutOfQuota => "out of quota",
        Ending::Failed => "failed",
        Ending::Interrupted => "interrupted",
    }
}

/// How a model's latest bug came out.
pub(super) fn progress(label: &str, score: &Score) -> Line {
    let Some(attempt) = score.attempts.last().filter(|_| score.ending == Ending::Finished) else {
        let why = plain(score.detail.as_deref().unwrap_or_default()).prose();
        return row![caution("! "), label, "  ", caution(remark(score.ending)), ": ", why];
    };
    let is_fixed = attempt.fixed == Some(true);
    let outcome = match is_fixed {
        true => "fixed",
        false if attempt.is_false_success() => "false success",
        false => "not fixed",
    };
    let (calls, id) = (plural(attempt.calls, "call"), short_id(&attempt.run));
    row![view::mark(is_fixed), label, "  ", outcome, dim(format!("  {calls}, run {id}"))]
}
