//! Many runs at a glance: a row for each, and under it any reason that it is not done.

use std::path::Path;

use jiff::Zoned;

use super::{status_and_evidence, wait};
use crate::api::{self, Run};
use crate::term::format::{first_line, moment, plural};
use crate::term::{Line, Table, bad, caution, dim, good, plain, row};
use crate::wire::{short_id, time};

/// In a narrower terminal, whole ids would leave no room for the goals.
const WIDE: usize = 140;
const LONGEST_NAME: usize = 16;

pub(crate) fn runs(runs: &[Run], now: &Zoned, width: Option<usize>) -> Vec<Line> {
    let mut table = Table::new(["id", "status", "project", "size", ">calls", "applied", "goal"]);
    for run in runs {
        let applied = match run.applied_to.as_str() {
            "" if run.discarded => dim("discarded"),
            "" if run.awaits_review => caution("to review"),
            "" => dim(if run.status().has_ended() { "no" } else { "" }),
            _ => good("yes"),
        };
        let (status, calls) = (
            status_and_evidence(run.status(), run.evidence()),
            run.totals.unwrap_or_default().calls,
        );
        table.push([
            id(run, width),
            status,
            project(run),
            size(run),
            plain(calls.to_string()),
            applied,
            goal(run),
        ]);
    }
    with_reasons(table.fitted(), runs.iter(), now, width)
}

pub(crate) fn queue(
    queue: &api::ListQueueResponse,
    now: &Zoned,
    width: Option<usize>,
) -> Vec<Line> {
    let jobs =
        || queue.jobs.iter().filter_map(|job| Some((job.run.as_ref()?, time(job.expected_finish))));
    let mut table = Table::new([">#", "id", "status", "project", "finishes", "goal"]);
    for ((run, finish), position) in jobs().zip(1..) {
        let after = run
            .queue
            .iter()
            .filter(|it| !it.after.is_empty())
            .map(|it| format!("[after {}] ", short_id(&it.after)));
        table.push([
            plain(format!("{position}")),
            id(run, width),
            super::status(run.status()),
            project(run),
            finish.map_or_else(|| dim("unknown"), |time| plain(moment(time, now))),
            row![dim(String::from_iter(after)), goal(run)],
        ]);
    }
    let mut lines = match queue.total {
        0 => vec![plain(
            r#"The queue is empty. To add a job: cadrectl queue add "GOAL" --project ."#,
        )],
        _ => with_reasons(table.fitted(), jobs().map(|(run, _)| run), now, width),
    };
    if let more @ 1.. = (queue.total as usize).saturating_sub(queue.jobs.len()) {
        lines.push(dim(format!("and {more} more: cadrectl queue --all")));
    }
    if queue.unreviewed > 0 {
        let ended = plural(queue.unreviewed.into(), "job");
        lines.push(row![
            caution(format!("{ended} to review")),
            dim(format!(", of {} at most", queue.max_unreviewed)),
            ": cadrectl review"
        ]);
    }
    lines
}

/// `rows` are a heading, and then one for each run.
fn with_reasons<'a>(
    rows: Vec<Line>,
    runs: impl Iterator<Item = &'a Run>,
    now: &Zoned,
    width: Option<usize>,
) -> Vec<Line> {
    let reason = |run: &Run| {
        let why = run.wait.as_ref().map_or_else(|| run.error.clone(), |reason| wait(reason, now));
        let is_settled = why.is_empty() || run.discarded || !run.applied_to.is_empty();
        (!is_settled)
            .then(|| dim(format!("  └ {}", first_line(&why))).clipped(width.unwrap_or(usize::MAX)))
    };
    let reasons = [None].into_iter().chain(runs.map(reason));
    rows.into_iter()
        .zip(reasons)
        .flat_map(|(row, reason)| [row].into_iter().chain(reason))
        .collect()
}

fn id(run: &Run, width: Option<usize>) -> Line {
    plain(if width.is_some_and(|width| width < WIDE) { short_id(&run.id) } else { &run.id })
}

fn project(run: &Run) -> Line {
    let name = run.project.as_ref().and_then(|it| Path::new(&it.root).file_name());
    plain(name.unwrap_or_default().to_string_lossy()).clipped(LONGEST_NAME)
}

fn size(run: &Run) -> Line {
    match run.size {
        Some(size) if size.files > 0 => {
            row![good(format!("+{}", size.added)), " ", bad(format!("-{}", size.removed))]
        }
        Some(_) => dim("none"),
        None => Line::default(),
    }
}

fn goal(run: &Run) -> Line {
    row![dim(if run.demo { "[demo] " } else { "" }), first_line(&run.goal)]
}
