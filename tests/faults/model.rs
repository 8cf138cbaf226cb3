//! A model that does the [job](crate::job), and numbers its replies so that each can be traced.

use std::sync::Arc;

use cadre_tests::{Mischief, Reply, Request, Script};
use parking_lot::{Mutex, MutexGuard};
use serde_json::json;

use crate::job;

/// A place in one agent's conversation. It is asked twice only if the first reply was not stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Question {
    pub(crate) agent: String,
    pub(crate) role: String,
    /// The number of the reply that it follows.
    pub(crate) follows: Option<usize>,
    /// The agent was told that its files are not as it left them.
    pub(crate) has_lost_work: bool,
}

type Spoiler = Box<dyn FnMut(&Question) -> Option<Mischief> + Send>;

/// Clones are the same model, so it can be behind several providers.
#[derive(Clone, Default)]
pub(crate) struct Model {
    /// A reply's number is its question's place here.
    asked: Arc<Mutex<Vec<Question>>>,
    spoiler: Arc<Mutex<Option<Spoiler>>>,
}

impl Model {
    pub(crate) fn script(&self) -> Script {
        let model = self.clone();
        Script::default().rule(move |request| Some(model.reply_to(request)))
    }

    pub(crate) fn asked(&self) -> MutexGuard<'_, Vec<Question>> {
        self.asked.lock()
    }

    pub(crate) fn spoil(&self, how: impl FnMut(&Question) -> Option<Mischief> + Send + 'static) {
        *self.spoiler.lock() = Some(Box::new(how));
    }

    pub(crate) fn behave(&self) {
        *self.spoiler.lock() = None;
    }

    /// How many runs have come to their last call.
    pub(crate) fn runs_nearly_done(&self) -> usize {
        let asked = self.asked();
        let last = asked.iter().filter(|it| it.role == "resolver");
        last.map(|it| &it.agent).collect::<std::collections::BTreeSet<_>>().len()
    }

    fn reply_to(&self, request: &Request) -> Reply {
        let agent = request.agent();
        let role = match agent.split('-').next().unwrap() {
            _ if request.has("These files conflict") => "resolver",
            role => role,
        };
        let messages = request.body["messages"].as_array().unwrap();
        let latest = messages.iter().rfind(|message| message["role"] == "assistant");
        let latest = latest.map(|message| mark_in(message["content"].as_str().unwrap()).unwrap());
        let question = Question {
            agent: agent.to_owned(),
            role: role.to_owned(),
            follows: latest.map(|(number, _)| number),
            has_lost_work: request.latest().contains("no longer hold what you wrote"),
        };
        let mut asked = self.asked();
        let mark = |next_step: usize| format!("<reply {} {next_step}>", asked.len());
        let (steps, step) = (job::steps(role), latest.map_or(0, |(_, next_step)| next_step));
        let reply = match steps.get(step) {
            _ if role == "judge" => {
                Reply::say(json!({ "approve": true, "summary": mark(0), "issues": [] }))
            }
            _ if question.has_lost_work => Reply::say(mark(steps.len())).and(job::rewrite(role)),
            Some(calls) => Reply::say(mark(step + 1)).and(calls.clone()),
            None => Reply::say(mark(step)),
        };
        let mischief = self.spoiler.lock().as_mut().and_then(|spoiler| spoiler(&question));
        asked.push(question);
        mischief.into_iter().fold(reply, Reply::spoiled)
    }
}

/// The number of the reply with this text, and the step that comes after it.
pub(crate) fn mark_in(text: &str) -> Option<(usize, usize)> {
    let (number, step) = text.split_once("<reply ")?.1.split_once('>')?.0.split_once(' ')?;
    Some((number.parse().ok()?, step.parse().ok()?))
}
