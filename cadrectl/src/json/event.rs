use jiff::Timestamp;
use serde::Serialize;

use super::{Approval, Check, Commit, Review, Tally, Wait, all, text};
use crate::api::{self, event::Kind};
use crate::wire::{milliseconds, time};

shapes! {
    Event(event: api::Event) {
        seq: u64 = event.seq,
        at: Option<Timestamp> = time(event.at),
        step: Option<String> = event.origin.as_ref().and_then(|origin| text(&origin.step)),
        agent: Option<String> = text(event.agent()),
        #[serde(flatten)]
        what: What = event.kind.clone().map_or(What::Unknown, What::from),
    }

    ChecklistItem(item: api::ChecklistItem) {
        text: String = item.text.clone(),
        progress: String = item.progress().word(),
    }

    Task(task: api::Task) {
        id: String = task.id.clone(),
        title: String = task.title.clone(),
        assignee: String = task.assignee.clone(),
        depends_on: Vec<String> = task.depends_on.clone(),
        details: String = task.details.clone(),
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
enum What {
    Status {
        status: String,
        wait: Option<Wait>,
        error: Option<String>,
        evidence: Option<&'static str>,
    },
    AgentStarted {
        role: String,
        task: String,
    },
    Waiting(Wait),
    Calling {
        provider: String,
        model: String,
    },
    Replied {
        provider: String,
        model: String,
        used: Tally,
        took_ms: u64,
        text: String,
    },
    ToolStarted {
        tool: String,
        subject: String,
    },
    ToolUsed {
        tool: String,
        subject: String,
        refusal: Option<String>,
        diff: Option<String>,
        output: Option<String>,
    },
    Checklist {
        items: Vec<ChecklistItem>,
    },
    TurnEnded {
        reason: String,
        turn: u32,
        answer: String,
        used: Tally,
    },
    Undone(Restored),
    Redone(Restored),
    AgentFinished {
        answer: String,
    },
    CheckStarted {
        name: String,
    },
    CheckFinished(Check),
    Reviewed(Review),
    RoundEnded {
        round: u32,
        rounds: u32,
        passed: bool,
    },
    Planned {
        tasks: Vec<Task>,
    },
    TaskEnded {
        state: String,
        task: String,
        detail: String,
    },
    Voted {
        choice: Option<String>,
        reason: String,
    },
    Decided {
        choice: String,
        title: String,
        decided_by: String,
    },
    Committed(Commit),
    Approval(Approval),
    Message {
        text: String,
    },
    Notice {
        text: String,
    },
    Warning {
        text: String,
    },
    Unknown,
}

impl From<Kind> for What {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::StatusChanged(change) => Self::Status {
                status: change.status().word(),
                wait: change.wait.as_ref().map(Wait::from),
                error: text(&change.error),
                evidence: change.evidence().word(),
            },
            Kind::AgentStarted(api::AgentStarted { role, task }) => {
                Self::AgentStarted { role, task }
            }
            Kind::Waiting(wait) => Self::Waiting(Wait::from(&wait)),
            Kind::Calling(api::Calling { provider, model }) => Self::Calling { provider, model },
            Kind::Replied(api::Replied { provider, model, used, took, text }) => Self::Replied {
                provider,
                model,
                used: Tally::from(&used),
                took_ms: milliseconds(took),
                text,
            },
            Kind::ToolStarted(api::ToolStarted { tool, subject }) => {
                Self::ToolStarted { tool, subject }
            }
            Kind::ToolUsed(api::ToolUsed { tool, subject, refusal, diff, output }) => {
                Self::ToolUsed { tool, subject, refusal, diff: text(&diff), output: text(&output) }
            }
            Kind::Checklist(list) => Self::Checklist { items: all(&list.items) },
            Kind::TurnEnded(end) => Self::TurnEnded {
                reason: end.reason().word(),
                turn: end.turn,
                answer: end.answer,
                used: Tally::from(&end.used),
            },
            Kind::Undone(undone) => Self::Undone(undone.into()),
            Kind::Redone(redone) => Self::Redone(redone.into()),
            Kind::AgentFinished(api::AgentFinished { answer }) => Self::AgentFinished { answer },
            Kind::CheckStarted(api::CheckStarted { name }) => Self::CheckStarted { name },
            Kind::CheckFinished(check) => Self::CheckFinished(Check::from(&check)),
            Kind::Reviewed(review) => Self::Reviewed(Review::from(&review)),
            Kind::RoundEnded(api::RoundEnded { round, rounds, passed }) => {
                Self::RoundEnded { round, rounds, passed }
            }
            Kind::Planned(plan) => Self::Planned { tasks: all(&plan.tasks) },
            Kind::TaskEnded(end) => {
                Self::TaskEnded { state: end.state().word(), task: end.task, detail: end.detail }
            }
            Kind::Voted(api::Voted { choice, reason }) => Self::Voted { choice, reason },
            Kind::Decided(api::Decided { choice, title, decided_by }) => {
                Self::Decided { choice, title, decided_by }
            }
            Kind::Committed(commit) => Self::Committed(Commit::from(&commit)),
            Kind::Approval(approval) => Self::Approval(Approval::from(&approval)),
            Kind::Message(api::Remark { text }) => Self::Message { text },
            Kind::Notice(api::Remark { text }) => Self::Notice { text },
            Kind::Warning(api::Remark { text }) => Self::Warning { text },
        }
    }
}

#[derive(Serialize)]
struct Restored {
    turn: u32,
    restored: Vec<String>,
    partly_restored: Vec<String>,
    deleted: Vec<String>,
    kept: Vec<String>,
    uncovered: Vec<String>,
    unlisted: u32,
    copies: String,
    saved: String,
}

impl From<api::Undone> for Restored {
    fn from(
        api::Undone {
            turn,
            restored,
            partly_restored,
            deleted,
            kept,
            uncovered,
            unlisted,
            copies,
            saved,
        }: api::Undone,
    ) -> Self {
        Self { turn, restored, partly_restored, deleted, kept, uncovered, unlisted, copies, saved }
    }
}
