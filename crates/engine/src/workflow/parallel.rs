use cadre_org::{Agent, Org, Parallel, Step};
use futures_util::FutureExt;

use super::gate::Gate;
use super::lane::Lane;
use super::{Output, place_of, unchecked};
use crate::halt::Flow;
use crate::host::{Assignment, background};
use crate::run::{Scope, doers, fan_out, is_writer};
use crate::step_keys;

pub(super) async fn run(
    scope: &Scope<'_>,
    step: &Parallel,
    join_task: String,
    prev: &str,
) -> Flow<Output> {
    let org = &scope.run.org;
    let writers: Vec<_> = step.steps.iter().map(|branch| first_writer(org, branch)).collect();
    let may_collide = org.budget.max_parallel > 1 && writers.iter().flatten().count() > 1;
    let outputs = fan_out::all(scope.run, step.steps.len(), |index| {
        let branch = &step.steps[index];
        let place = place_of(scope, index, branch);
        let Some(builder) = writers[index].filter(|_| may_collide) else {
            return super::run(place, branch, prev);
        };
        async move {
            let checks: Vec<_> = branch.walk().flat_map(Step::checks).cloned().collect();
            let lane = Lane::open(&place).await?;
            let output = super::run(lane.scope(), branch, prev).await?;
            lane.land(output, builder, &Gate::strict(scope, &checks)).await
        }
        .boxed()
    });

    let mut all = Output::default();
    let labels = step.steps.iter().enumerate().map(|(index, branch)| label(index, branch));
    let sections: Vec<_> =
        labels.zip(outputs.await?).map(|(label, it)| (label, all.absorb(it))).collect();
    all.text = match step.join.as_ref().filter(|_| !all.is_blocked) {
        Some(joiner) => {
            let parts = sections.into_iter().map(|(label, text)| background(label, text));
            let assignment = Assignment::new(scope.run.agent(joiner)?, join_task).given(parts);
            all.absorb(unchecked(scope.child(step_keys::JOIN), assignment).await?)
        }
        None => {
            let sections = sections.iter().map(|(label, text)| format!("### {label}\n{text}"));
            sections.collect::<Vec<_>>().join("\n\n")
        }
    };
    Ok(all)
}

fn first_writer<'a>(org: &'a Org, branch: &Step) -> Option<&'a Agent> {
    branch.walk().flat_map(doers).filter_map(|id| org.agent(id)).find(|agent| is_writer(agent))
}

fn label(index: usize, branch: &Step) -> String {
    let title = Some(&branch.title).filter(|title| !title.is_empty());
    let name = title.or(branch.id.as_ref()).or(doers(branch).first());
    name.cloned().unwrap_or_else(|| format!("{} {}", branch.kind.name(), index + 1))
}
