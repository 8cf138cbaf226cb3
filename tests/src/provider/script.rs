use std::collections::{HashMap, VecDeque};

use super::{Reply, Request};
use crate::Repo;

type Rule = Box<dyn FnMut(&Request) -> Option<Reply> + Send>;

/// What the model does. A rule that has a reply comes first, then the agent's next line. With
/// neither, a manager plans one task for `engineer`, a reviewer approves, and others are done.
#[derive(Default)]
pub struct Script {
    rules: Vec<Rule>,
    lines: HashMap<String, VecDeque<Reply>>,
}

impl Script {
    /// An `engineer` that gives these replies in turn.
    pub fn engineer(lines: impl IntoIterator<Item = Reply>) -> Self {
        Self::default().agent("engineer", lines)
    }

    /// An `engineer` that mends [`Repo::broken`] in four calls: read, edit, check and answer.
    pub fn fixing() -> Self {
        Self::engineer([
            Reply::read("shapes.py"),
            Repo::fix(),
            Reply::check("tests"),
            Reply::say("Fixed the area."),
        ])
    }

    pub fn agent(mut self, id: &str, lines: impl IntoIterator<Item = Reply>) -> Self {
        self.lines.entry(id.to_owned()).or_default().extend(lines);
        self
    }

    pub fn rule(mut self, rule: impl FnMut(&Request) -> Option<Reply> + Send + 'static) -> Self {
        self.rules.push(Box::new(rule));
        self
    }

    pub(super) fn reply_to(&mut self, request: &Request) -> Reply {
        let ruled = self.rules.iter_mut().find_map(|rule| rule(request));
        let scripted = ruled.or_else(|| self.lines.get_mut(request.agent())?.pop_front());
        scripted.unwrap_or_else(|| match request {
            _ if request.has(r#"{"approve":"#) => Reply::approve(),
            _ if request.has(r#"{"tasks":"#) => Reply::plan(&[("mend", "engineer", &[])]),
            _ => Reply::say("Done."),
        })
    }
}
