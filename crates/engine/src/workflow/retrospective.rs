//! Proposes facts for later runs to remember. Nothing that goes wrong here halts a run.

use cadre_knowledge::{NewFact, Scope as FactScope};
use cadre_org::StepKind;
use cadre_store::{ApprovalKind, OWNER, Report};
use serde_json::{Map, Value, json};

use crate::blocking::blocking;
use crate::halt::{Flow, Halt};
use crate::host::memory::{is_private, project_scope, team_scope, warn};
use crate::host::{Assignment, background};
use crate::run::{Scope, find_or_ask};
use crate::state::Engine;
use crate::{prompts, step_keys};

const MOST_PROPOSED: usize = 3;

/// The retrospective, if the org has one.
pub(crate) async fn look_back(scope: &Scope<'_>, report: &Report) {
    let settings = &scope.run.org.memory;
    if settings.enabled
        && settings.retrospective
        && propose(&scope.child(step_keys::RETROSPECTIVE), report).await.is_err()
    {
        warn(scope, "The retrospective could not be held, so no facts were proposed".to_owned());
    }
}

/// Accepts the fact that waited for an approval, or deletes it if no one has approved.
pub(crate) async fn settle(
    engine: &Engine,
    approval: &str,
    approved_by: Option<&str>,
) -> Result<(), String> {
    let (memory, approval, by) =
        (engine.memory(), approval.to_owned(), approved_by.map(String::from));
    let settled = blocking(move || match by {
        Some(by) => memory.approve(&approval, &by),
        None => memory.reject(&approval),
    });
    settled.await.map(drop).map_err(|error| error.to_string())
}

async fn propose(place: &Scope<'_>, report: &Report) -> Flow<()> {
    let run = place.run;
    let manager = run.org.workflow.walk().find_map(|step| match &step.kind {
        StepKind::Manager(step) => run.org.agent(&step.manager),
        _ => None,
    });
    let Some(author) = manager.or(run.org.agents.first()) else { return Ok(()) };
    let checks =
        run.checks.gates().into_iter().map(|it| format!("{}: {}\n", it.name, it.command.join(" ")));
    let account = [
        background("Result", &report.result),
        background("Checks", checks.collect::<String>()),
        background("Not accepted", report.left.join("\n")),
    ];
    let schema = json!({
        "type": "object",
        "properties": { "facts": { "type": "array", "items": { "type": "string" } } },
        "required": ["facts"],
    });
    let assignment = Assignment::new(author, prompts::RETROSPECTIVE.fill(&[("goal", place.goal)]));
    let assignment = assignment.titled("Look back").without_tools().given(account);
    let facts =
        assignment.fill_in(place.clone(), schema, read_facts).await?.1.map_err(Halt::Failed)?;

    let scope = project_scope(run).await.or(team_scope(run)).unwrap_or(FactScope::GLOBAL);
    for (number, text) in (1..).zip(facts) {
        let fact = NewFact {
            private: is_private(run),
            source: format!("run:{}", run.id),
            ..NewFact::new(scope.clone(), text)
        };
        let place = place.child(step_keys::fact(number));
        place.once(submit(&place, &author.id, fact)).await?;
    }
    Ok(())
}

/// Writes the fact down as pending, and asks the owner about it.
async fn submit(place: &Scope<'_>, author: &str, fact: NewFact) -> Flow<()> {
    let run = place.run;
    let id = place
        .child(step_keys::FACT_APPROVAL)
        .once(async { Ok(crate::run::new_approval_id()) })
        .await?;
    let (memory, approval, prompt) =
        (run.engine.memory(), id.clone(), format!("Remember this? {}", fact.text));
    match blocking(move || memory.propose(fact, &approval)).await {
        Ok(Some(_)) => {}
        Ok(None) => return Ok(()),
        Err(error) => {
            warn(place, format!("A proposed fact was dropped: {error}"));
            return Ok(());
        }
    }
    if run.org.memory.auto {
        let record = run.engine.record(&run.id).await?;
        let by = record.confined_by.or(record.user).unwrap_or_else(|| OWNER.to_owned());
        return settle(&run.engine, &id, Some(&by)).await.map_err(Halt::Failed);
    }
    let (run_id, origin) = (run.id.clone(), place.origin(author));
    run.store()
        .write(move |txn| find_or_ask(txn, id, &run_id, origin, ApprovalKind::Memory, prompt))
        .await?;
    Ok(())
}

fn read_facts(answer: &Map<String, Value>) -> Result<Vec<String>, String> {
    let facts = answer
        .get("facts")
        .and_then(Value::as_array)
        .ok_or("`facts` must be a list of sentences")?;
    Ok(facts.iter().filter_map(Value::as_str).take(MOST_PROPOSED).map(String::from).collect())
}
