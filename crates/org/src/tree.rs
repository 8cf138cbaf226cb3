//! Draws a workflow as a tree.

use crate::problem::excerpt;
use crate::{Org, Step, StepKind};

impl Org {
    /// The workflow as lines of a tree, free of control codes.
    pub fn tree(&self) -> String {
        let mut lines = String::new();
        Branch::of(&self.workflow).draw("", "", &mut lines);
        lines
    }
}

struct Branch {
    label: String,
    children: Vec<Branch>,
}

impl Branch {
    fn of(step: &Step) -> Self {
        let mut label = step.kind.name().to_owned();
        label.extend(step.id.iter().map(|id| format!(" [{id}]")));
        if !step.title.is_empty() {
            label += &format!(" \"{}\"", excerpt(&step.title));
        }
        label.extend(summary(&step.kind).map(|summary| format!(": {summary}")));

        let roles = roles(&step.kind).into_iter().filter(|(_, names)| !names.is_empty());
        let roles = roles.map(|(role, names)| Self {
            label: format!("{role}: {}", names.join(", ")),
            children: vec![],
        });
        Self { label, children: step.children().iter().map(Self::of).chain(roles).collect() }
    }

    fn draw(&self, joint: &str, indent: &str, lines: &mut String) {
        lines.extend([joint, &self.label, "\n"]);
        for (child, number) in self.children.iter().zip(1..) {
            let (joint, rail) = if number == self.children.len() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            child.draw(&format!("{indent}{joint}"), &format!("{indent}{rail}"), lines);
        }
    }
}

fn summary(kind: &StepKind) -> Option<String> {
    Some(match kind {
        StepKind::Sequence(_) | StepKind::Parallel(_) => return None,
        StepKind::Agent(step) => step.agent.clone(),
        StepKind::ReviewLoop(step) if step.reviewers.len() > 1 => {
            format!("up to {}, rule {}", count(step.max_rounds as usize, "round"), step.rule)
        }
        StepKind::ReviewLoop(step) => format!("up to {}", count(step.max_rounds as usize, "round")),
        StepKind::Council(step) => {
            format!("{} of critique, {} vote", count(step.rounds as usize, "round"), step.rule)
        }
        StepKind::Manager(step) => {
            format!("{} plans up to {}", step.manager, count(step.max_tasks, "task"))
        }
        StepKind::Approval(step) => excerpt(step.prompt.trim().lines().next()?),
    })
}

fn roles(kind: &StepKind) -> Vec<(&'static str, &[String])> {
    use std::slice::from_ref;
    match kind {
        StepKind::Agent(_) | StepKind::Sequence(_) | StepKind::Approval(_) => Vec::new(),
        StepKind::Parallel(step) => vec![("join", step.join.as_slice())],
        StepKind::ReviewLoop(step) => {
            vec![
                ("builder", from_ref(&step.builder)),
                ("checks", &step.checks),
                ("reviewers", &step.reviewers),
            ]
        }
        StepKind::Council(step) => {
            vec![("members", &step.members), ("chair", from_ref(&step.chair))]
        }
        StepKind::Manager(step) => {
            vec![
                ("workers", &step.workers),
                ("checks", &step.checks),
                ("reviewer", step.reviewer.as_slice()),
            ]
        }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
