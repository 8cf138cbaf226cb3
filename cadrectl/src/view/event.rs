//! The record of what happened in a run.

use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

use super::{mark, status, status_and_evidence, wait};
use crate::api::{self, ApprovalState, RunStatus, TaskState, event::Kind};
use crate::term::format::{count, first_line, millis, plural};
use crate::term::{Line, accent, block, bold, caution, dim, plain, row};
use crate::wire::{milliseconds, time};

const AGENT_WIDTH: usize = 10;
/// Tasks and answers can run to pages. `--json` has them whole.
const EXCERPT_WIDTH: usize = 160;
const FAILURES_SHOWN: usize = 3;
/// These tools have events of their own.
const SHOWN_OTHERWISE: [&str; 4] = ["run_check", "ask_human", "update_plan", "delegate"];

/// The lines for one event, each with its time and agent. Some events have none.
pub(crate) fn lines(event: &api::Event, zone: &TimeZone) -> Vec<Line> {
    let at = time(event.at).unwrap_or(Timestamp::UNIX_EPOCH).to_zoned(zone.clone());
    let agent = event.agent();
    let margin =
        row![dim(at.strftime("%H:%M:%S ").to_string()), accent(agent).padded(AGENT_WIDTH), " "];
    let indent = plain(" ".repeat(margin.width() + 2));
    let margins = std::iter::once(margin).chain(std::iter::repeat(indent));
    let body = event.kind.as_ref().map(|kind| describe(kind, &at)).unwrap_or_default();
    margins.zip(body).map(|(margin, line)| margin.and(line.prose())).collect()
}

/// A live display shows these as they happen, so its record can do without them.
pub(crate) fn is_fleeting(event: &api::Event) -> bool {
    matches!(event.kind, Some(Kind::Replied(_) | Kind::Waiting(_) | Kind::CheckStarted(_)))
}

fn excerpt(text: &str) -> Line {
    dim(first_line(text)).clipped(EXCERPT_WIDTH)
}

fn describe(kind: &Kind, at: &Zoned) -> Vec<Line> {
    let line = match kind {
        Kind::Calling(_) => return Vec::new(),
        Kind::StatusChanged(change) => match (&change.wait, change.status()) {
            (_, RunStatus::Queued | RunStatus::Waiting) => return Vec::new(),
            (Some(reason), now) => row![status(now), ", ", wait(reason, at)],
            (None, now) => status_and_evidence(now, change.evidence()),
        },
        Kind::AgentStarted(start) => {
            row![bold(format!("▸ {}  ", start.role)), excerpt(&start.task)]
        }
        Kind::Waiting(reason) => caution(format!("  {}", wait(reason, at))),
        Kind::Replied(reply) => dim(format!(
            "  {}/{} replied in {}, {} tokens",
            reply.provider,
            reply.model,
            millis(milliseconds(reply.took)),
            count(reply.used.unwrap_or_default().tokens())
        )),
        Kind::ToolUsed(used)
            if used.refusal.is_none() && SHOWN_OTHERWISE.contains(&&*used.tool) =>
        {
            return Vec::new();
        }
        // Answers in JSON are plans, votes and verdicts, which have events of their own.
        Kind::AgentFinished(end) if end.answer.starts_with('{') => return Vec::new(),
        Kind::ToolUsed(used) => {
            let call = row![dim(format!("  {} ", used.tool)), first_line(&used.subject)]
                .clipped(EXCERPT_WIDTH);
            match &used.refusal {
                Some(refusal) => row![call, caution(" refused: "), excerpt(refusal)],
                None if used.output.is_empty() => call,
                None => row![call, "  ", excerpt(&used.output)],
            }
        }
        Kind::ToolStarted(start) => {
            dim(format!("  running {}", first_line(&start.subject))).clipped(EXCERPT_WIDTH)
        }
        Kind::Checklist(list) => return list.items.iter().map(checklist_item).collect(),
        // Only a chat has these, and it shows them itself.
        Kind::TurnEnded(_) | Kind::Undone(_) | Kind::Redone(_) => return Vec::new(),
        Kind::AgentFinished(end) => row!["  finished  ", excerpt(&end.answer)],
        Kind::CheckStarted(check) => dim(format!("  running check {}", check.name)),
        Kind::CheckFinished(check) => return check_result(check),
        Kind::Reviewed(review) => {
            let verdict = if review.approved { "approves  " } else { "wants changes  " };
            let issues =
                review.issues.iter().map(|issue| self::issue(issue).clipped(EXCERPT_WIDTH));
            return [row![mark(review.approved), verdict, excerpt(&review.summary)]]
                .into_iter()
                .chain(issues)
                .collect();
        }
        Kind::RoundEnded(end) => {
            let verdict = if end.passed { "accepted" } else { "not accepted" };
            row![mark(end.passed), format!("round {} of {} {verdict}", end.round, end.rounds)]
        }
        Kind::Planned(plan) => {
            let heading = bold(format!("▸ planned {}", plural(plan.tasks.len() as u64, "task")));
            return [heading].into_iter().chain(plan.tasks.iter().map(task)).collect();
        }
        Kind::TaskEnded(end) => {
            let verdict = format!("task {} {}  ", end.task, end.state().word());
            row![mark(end.state() == TaskState::Done), verdict, excerpt(&end.detail)]
        }
        Kind::Voted(vote) => {
            let choice = vote
                .choice
                .as_ref()
                .map_or("abstains".to_owned(), |choice| format!("votes {choice}"));
            row!["  ", choice, "  ", excerpt(&vote.reason)]
        }
        Kind::Decided(decision) => {
            let chosen = bold(format!("decided {}: {}", decision.choice, decision.title));
            row![mark(true), chosen, dim(format!("  by {}", decision.decided_by))]
        }
        Kind::Committed(made) => row!["● ", commit(made)],
        Kind::Approval(approval) => match approval.state() {
            ApprovalState::Approved if approval.kind() == api::ApprovalKind::Question => {
                row![bold("» you answered  "), excerpt(&approval.answer)]
            }
            ApprovalState::Pending => row![caution("? asks  "), excerpt(&approval.prompt)],
            state => row![
                mark(state == ApprovalState::Approved),
                state.word(),
                "  ",
                excerpt(&approval.answer)
            ],
        },
        Kind::Message(said) => row![bold("» you said  "), excerpt(&said.text)],
        Kind::Notice(notice) => return block(&format!("· {}", notice.text), 0, plain),
        Kind::Warning(warning) => return block(&format!("! {}", warning.text), 0, caution),
    };
    vec![line]
}

fn checklist_item(item: &api::ChecklistItem) -> Line {
    let sign = match item.progress() {
        api::Progress::Completed => "✓",
        api::Progress::InProgress => "▸",
        api::Progress::Pending | api::Progress::Unspecified => "·",
    };
    row![dim(format!("  {sign} ")), excerpt(&item.text)]
}

fn check_result(check: &api::CheckResult) -> Vec<Line> {
    let verdict =
        if check.passed { "passed".to_owned() } else { format!("failed ({})", check.ending) };
    let took = dim(format!("  {}", millis(milliseconds(check.took))));
    [
        vec![row![mark(check.passed), format!("check {} {verdict}", check.name), took]],
        failures(check),
    ]
    .concat()
}

/// The first few things that fail a check.
pub(super) fn failures(check: &api::CheckResult) -> Vec<Line> {
    let failures = if check.passed { &[] } else { check.failures.as_slice() };
    let mut lines: Vec<Line> =
        failures.iter().take(FAILURES_SHOWN).map(|failure| excerpt(failure)).collect();
    if failures.len() > FAILURES_SHOWN {
        lines.push(dim(format!("and {} more", failures.len() - FAILURES_SHOWN)));
    }
    lines
}

pub(super) fn issue(issue: &api::ReviewIssue) -> Line {
    let place = if issue.file.is_empty() { String::new() } else { format!(" in {}", issue.file) };
    row![caution(&issue.severity), place, ": ", &issue.detail]
}

pub(super) fn commit(commit: &api::Commit) -> Line {
    row![caution(format!("{:.7} ", commit.id)), &commit.subject]
}

fn task(task: &api::Task) -> Line {
    let after = if task.depends_on.is_empty() {
        String::new()
    } else {
        format!(", after {}", task.depends_on.join(" "))
    };
    row![format!("{} {}", task.id, task.title), dim(format!("  ({}{after})", task.assignee))]
}
