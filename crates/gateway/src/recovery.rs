//! What the end of a call means: its cost, what it teaches, and what to do after each kind of fault.

use std::collections::HashMap;

use cadre_providers::{Exchange, Fault, FaultClass, Flaw, Keys, Reply, Usage};
use cadre_quota::{Cost, Lesson, ModelKey, Room, Setback};
use cadre_store::Batch;

use crate::desk::{Flight, State};
use crate::errand::Candidate;
use crate::{truncation, wording};

/// After this many, the model is better told what it does wrong than asked the same again.
const MOST_MISFIRES: u32 = 3;
/// How often one call is reshaped for one model before the model is given up.
const MOST_RESHAPINGS: u32 = 6;

/// What has gone wrong for one call so far. What holds for other calls too is in the book.
#[derive(Default)]
pub(crate) struct Troubles {
    misfires: u32,
    models: HashMap<ModelKey, ModelTroubles>,
}

#[derive(Default)]
struct ModelTroubles {
    reshapings: u32,
    /// A size, in raw tokens, that it may accept after refusing a larger one.
    shrunk: Option<u64>,
    /// Why it will not take this call.
    refusal: Option<String>,
}

impl Troubles {
    pub(crate) fn refusal(&self, model: &ModelKey) -> Option<&str> {
        self.models.get(model)?.refusal.as_deref()
    }

    /// A smaller room to try first, after a refusal that named no limit.
    pub(crate) fn shrunk(&self, model: &ModelKey, room: Room) -> Option<Room> {
        let shrunk = self.models.get(model)?.shrunk?;
        Some(Room { tokens: Some(shrunk.min(room.tokens.unwrap_or(u64::MAX))), ..room })
    }

    /// Settles the call. Gives its reply, or what to tell the user before the next attempt.
    pub(crate) fn conclude(
        &mut self,
        candidate: &Candidate,
        flight: Flight<'_>,
        Exchange { outcome, lessons }: Exchange,
        keys: &Keys,
    ) -> Result<Reply, String> {
        let (model, reserved) = (&candidate.model, flight.reserved());
        let cost = match &outcome {
            Ok(reply) => cost_of_reply(reply.usage, reserved),
            Err(fault) => cost_of_fault(&fault.class, reserved),
        };
        if let (Err(Fault { class: FaultClass::BadKey, .. }), Some(spec)) =
            (&outcome, &model.provider.key)
        {
            keys.forget(spec);
        }
        flight.land(cost, &lessons, |state| {
            let concluded = match outcome {
                Ok(reply) => self.answered(state, candidate, reply),
                Err(fault) => self.failed(state, candidate, fault, &lessons),
            };
            // An answer is stored by its caller, in one transaction with the reply.
            if concluded.is_err() {
                let mut batch = Batch::new();
                if cost.requests > 0 {
                    state.tally(&mut batch, &model.key, cost);
                }
                state.save_unawaited(batch);
            }
            concluded
        })
    }

    fn answered(
        &mut self,
        state: &mut State,
        candidate: &Candidate,
        reply: Reply,
    ) -> Result<Reply, String> {
        let Candidate { model, demand, .. } = candidate;
        state.book.answered(&model.key);
        if !reply.usage.reported {
            return Ok(reply);
        }
        let provider = &model.provider;
        if (provider.local || provider.preset.dialect.truncates_silently)
            && let Some(window) = truncation::window(demand.prompt, reply.usage.prompt_tokens)
        {
            state.book.learn(&model.key, Lesson::ContextWindow(window));
            return Err(self.reshape(&model.key, &wording::truncated(model, window)));
        }
        state.book.calibrate(&model.key, demand.prompt, reply.usage.prompt_tokens);
        Ok(reply)
    }

    fn failed(
        &mut self,
        state: &mut State,
        candidate: &Candidate,
        fault: Fault,
        lessons: &[Lesson],
    ) -> Result<Reply, String> {
        let model = &candidate.model.key;
        let words = fault.message.trim_end_matches('.');
        let setback = match fault.class {
            FaultClass::MinuteLimit => Setback::MinuteLimit,
            FaultClass::DayLimit => Setback::DayLimit,
            FaultClass::Overloaded => Setback::Overloaded,
            FaultClass::Unreachable => Setback::Unreachable,
            FaultClass::NoCredit => Setback::NoCredit,
            FaultClass::BadKey => Setback::BadKey,
            FaultClass::ModelGone => Setback::ModelGone,
            FaultClass::BadGeneration => return self.misfired(candidate, words),
            FaultClass::TooLarge => {
                self.shrink(state, candidate, lessons);
                return Err(
                    self.reshape(model, &format!("{model} found the request too large ({words})."))
                );
            }
            FaultClass::RequestRule(quirks) => {
                state.set_quirks(model.clone(), quirks);
                return Err(self.reshape(
                    model,
                    &format!("{model} wants requests in another form ({words})."),
                ));
            }
            FaultClass::Rejected => {
                return Err(self.give_up(model, &format!("{model} refused the request ({words}).")));
            }
        };
        if candidate.generation != state.generation && setback != Setback::MinuteLimit {
            return Err(format!(
                "{model} failed ({words}), but its settings may have changed. Asking again."
            ));
        }
        state.book.set_back(model, fault.scope, setback, fault.retry_after, words);
        Err(wording::set_back(model, state.book.block(model).as_ref(), state.book.now()))
    }

    fn misfired(&mut self, candidate: &Candidate, words: &str) -> Result<Reply, String> {
        self.misfires += 1;
        if self.misfires < MOST_MISFIRES {
            return Err(format!(
                "{} gave an unusable reply ({words}). Asking again.",
                candidate.model.key
            ));
        }
        Ok(Reply {
            usage: Usage { prompt_tokens: candidate.demand.prompt, ..Usage::default() },
            flaw: Some(Flaw::Garbled(format!("The provider could not read your reply: {words}."))),
            ..Reply::default()
        })
    }

    /// Guesses at a size, unless the refusal has taught one that rules the request out. One such
    /// refusal may be a fluke; from the second on, the guess holds for every call.
    fn shrink(&mut self, state: &mut State, candidate: &Candidate, lessons: &[Lesson]) {
        let Candidate { model, demand, .. } = candidate;
        if !state.book.room(&model.key).holds(*demand) {
            return;
        }
        let guess = demand.total() / 4 * 3;
        self.models.entry(model.key.clone()).or_default().shrunk = Some(guess);
        let named_a_window =
            lessons.iter().any(|lesson| matches!(lesson, Lesson::ContextWindow(_)));
        if !named_a_window && !state.refused_a_size.insert(model.key.clone()) {
            state.book.learn(&model.key, Lesson::ContextWindow(guess));
        }
    }

    fn reshape(&mut self, model: &ModelKey, cause: &str) -> String {
        let troubles = self.models.entry(model.clone()).or_default();
        troubles.reshapings += 1;
        if troubles.reshapings > MOST_RESHAPINGS {
            return self.give_up(model, cause);
        }
        format!("{cause} Asking again to suit it.")
    }

    fn give_up(&mut self, model: &ModelKey, cause: &str) -> String {
        let refusal =
            format!("{cause} Add another model with `cadrectl provider add`, then resume the run.");
        self.models.entry(model.clone()).or_default().refusal = Some(refusal);
        format!("{cause} This call goes to another model, if there is one.")
    }
}

/// Usage that is only our own estimate is charged with the reservation's margin.
fn cost_of_reply(usage: Usage, reserved: Cost) -> Cost {
    let input =
        if usage.reported { usage.prompt_tokens } else { usage.prompt_tokens.max(reserved.input) };
    Cost::call(input, usage.completion_tokens)
}

/// Some providers count even a refused request, so every one that arrived is charged.
fn cost_of_fault(class: &FaultClass, reserved: Cost) -> Cost {
    match class {
        FaultClass::Unreachable => Cost::default(),
        FaultClass::BadGeneration | FaultClass::Overloaded => Cost::call(reserved.input, 0),
        _ => Cost::call(0, 0),
    }
}
