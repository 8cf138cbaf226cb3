//! What the owner can do with a run under review, a key for each.

use std::path::Path;

use cadre_client::Client;

use crate::api::{self, ApprovalKind, RunStatus};
use crate::args::absolute;
use crate::commands::discard::discard;
use crate::error::Result;
use crate::term::{Line, accent, out, prompt, row};
use crate::view;

/// What resuming grants a run that was stopped.
const MORE_CALLS: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Choice {
    Approve,
    Answer,
    Reject,
    Accept,
    Apply,
    Squash,
    TakeOut,
    Update,
    Continue,
    Resume,
    Discard,
    Keep,
    WholeDiff,
    Skip,
    Quit,
}

/// What the review goes on to.
#[derive(PartialEq)]
pub(super) enum Next {
    Key,
    Run,
    Quit,
}

impl Choice {
    pub(super) fn offered(
        run: &api::Run,
        report: &api::Report,
        question: Option<&api::Approval>,
        diff_lines: usize,
        lines_shown: usize,
    ) -> Vec<Self> {
        use Choice::*;
        use RunStatus::{Cancelled, Failed, Rejected, Stopped, Succeeded, Unapproved};
        let (status, has_project) = (run.status(), run.project.is_some());
        let has_commits = run.size.is_some_and(|size| size.files > 0);
        let choices = match question {
            Some(asked) => vec![
                (Approve, asked.kind() != ApprovalKind::Question),
                (Answer, true),
                (Reject, true),
            ],
            None => vec![
                (Accept, report.acceptable),
                (Apply, has_commits),
                (Squash, has_commits),
                (TakeOut, !has_project && diff_lines > 0),
                (Update, has_commits && matches!(status, Succeeded | Unapproved)),
                (Continue, status != Rejected),
                (Resume, matches!(status, Stopped | Failed | Cancelled)),
                (Discard, has_project),
                (Keep, true),
                (WholeDiff, diff_lines > lines_shown),
            ],
        };
        choices
            .into_iter()
            .filter_map(|(choice, is_offered)| is_offered.then_some(choice))
            .chain([Skip, Quit])
            .collect()
    }

    pub(super) fn key(self) -> char {
        self.entry().0
    }

    fn entry(self) -> (char, &'static str) {
        match self {
            Self::Approve => ('y', "yes"),
            Self::Answer => ('w', "write an answer"),
            Self::Reject => ('n', "no"),
            Self::Accept => ('t', "accept the test changes"),
            Self::Apply => ('a', "apply"),
            Self::Squash => ('o', "apply as one commit"),
            Self::TakeOut => ('a', "apply into a new folder"),
            Self::Update => ('u', "update"),
            Self::Continue => ('c', "continue"),
            Self::Resume => ('r', "resume"),
            Self::Discard => ('d', "discard"),
            Self::Keep => ('k', "keep as it is"),
            Self::WholeDiff => ('v', "view the rest"),
            Self::Skip => ('s', "skip"),
            Self::Quit => ('q', "quit"),
        }
    }

    pub(super) async fn carry_out(
        self,
        client: &Client,
        run: &api::Run,
        question: Option<&api::Approval>,
    ) -> Result<Next> {
        let words = match self {
            Self::Answer => prompt::line("Your words for the team:"),
            Self::Continue => prompt::line("What should the team do next?"),
            Self::TakeOut => prompt::line("The new folder:"),
            _ => Some(String::new()),
        };
        let Some(words) = words else { return Ok(Next::Key) };
        let (mut runs, run_id) = (client.runs(), run.id.clone());
        let environment = Some(client.environment().await?);
        let done = match self {
            Self::Approve | Self::Answer | Self::Reject => {
                let (approval_id, approve) =
                    (question.map(|it| it.id.clone()).unwrap_or_default(), self != Self::Reject);
                let request = api::AnswerApprovalRequest {
                    approval_id,
                    approve,
                    answer: words,
                    always: false,
                };
                client.approvals().answer_approval(request).await?;
                "Answered.".to_owned()
            }
            Self::Accept => {
                runs.accept_run(api::AcceptRunRequest { run_id }).await?;
                out::line(view::done("Accepted the changes to tests, so the run has succeeded."));
                return Ok(Next::Key);
            }
            Self::Apply | Self::Squash | Self::TakeOut => {
                let into = if words.is_empty() { words } else { absolute(Path::new(&words))? };
                let request = api::ApplyRunRequest {
                    run_id,
                    squash: self == Self::Squash,
                    into,
                    ..Default::default()
                };
                runs.apply_run(request).await?.into_inner().summary
            }
            Self::Update => {
                let updated = runs
                    .update_run(api::UpdateRunRequest { run_id, environment })
                    .await?
                    .into_inner();
                if updated.up_to_date {
                    out::line(format!("There is nothing to merge from {}.", updated.merging));
                    return Ok(Next::Key);
                }
                format!(
                    "{} is being merged in. The run comes back for review once it is judged.",
                    updated.merging
                )
            }
            Self::Continue => {
                let request = api::ContinueRunRequest {
                    run_id,
                    goal: words,
                    environment,
                    allow_test_changes: false,
                };
                runs.continue_run(request).await?;
                "The team goes on, and the run comes back for review.".to_owned()
            }
            Self::Resume => {
                let add_calls = if run.status() == RunStatus::Stopped { MORE_CALLS } else { 0 };
                runs.resume_run(api::ResumeRunRequest {
                    run_id,
                    add_calls,
                    environment,
                    ..Default::default()
                })
                .await?;
                let more = if add_calls > 0 {
                    format!(", with {add_calls} more calls")
                } else {
                    String::new()
                };
                format!("It goes on from where it stopped{more}.")
            }
            Self::Discard => {
                let confirm = |question: &str, is_much_at_stake: bool| {
                    prompt::confirm(question, !is_much_at_stake)
                };
                return discard(client, run_id, confirm).await.map(|()| Next::Run);
            }
            Self::Keep => {
                runs.mark_run_reviewed(api::MarkRunReviewedRequest { run_id }).await?;
                "Kept, and marked as reviewed.".to_owned()
            }
            Self::WholeDiff => return Ok(Next::Key),
            Self::Skip => return Ok(Next::Run),
            Self::Quit => return Ok(Next::Quit),
        };
        out::line(view::done(done));
        Ok(Next::Run)
    }
}

pub(super) fn menu(offered: &[Choice]) -> Line {
    // No-break spaces keep each entry on one line.
    let entry = |(key, label): (char, &str)| {
        row![accent(format!("[{key}]")).strong(), format!(" {label}").replace(' ', "\u{a0}"), "  "]
    };
    offered.iter().fold(Line::default(), |menu, choice| menu.and(entry(choice.entry()))).prose()
}
