//! Runs jobs side by side, each as soon as the jobs that it depends on have ended.

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;

use super::ActiveRun;
use crate::halt::{Flow, Halt};

/// Runs `count` jobs that do not depend on each other.
pub(crate) async fn all<'a, T: Send>(
    run: &ActiveRun,
    count: usize,
    job: impl Fn(usize) -> BoxFuture<'a, Flow<T>>,
) -> Flow<Vec<T>> {
    graph(run, &vec![Vec::new(); count], |index, _| job(index)).await
}

/// `job` gets its index and the results of its dependencies, which must have no cycle.
///
/// A job that must wait does not interrupt the others, whose calls are already being paid for:
/// the halt is passed up once nothing else can move. A failure abandons them at once.
pub(crate) async fn graph<'a, T: Send>(
    run: &ActiveRun,
    dependencies: &[Vec<usize>],
    job: impl Fn(usize, Vec<&T>) -> BoxFuture<'a, Flow<T>>,
) -> Flow<Vec<T>> {
    let mut results: Vec<Option<T>> = dependencies.iter().map(|_| None).collect();
    let mut unstarted: Vec<usize> = (0..dependencies.len()).collect();
    let mut halted: Vec<(usize, Halt)> = Vec::new();
    let mut running = FuturesUnordered::new();
    loop {
        unstarted.retain(|&index| {
            let inputs = dependencies[index].iter().map(|&input| results[input].as_ref());
            // Jobs that run one at a time share a folder, so one that has halted keeps its place.
            let most = run.org.budget.max_parallel;
            let has_room = running.len() < most && (most > 1 || halted.is_empty());
            let Some(inputs) = inputs.collect::<Option<Vec<_>>>().filter(|_| has_room) else {
                return true;
            };
            let started = job(index, inputs);
            running.push(async move { (index, started.await) });
            false
        });
        let asked = asked_by(&halted);
        tokio::select! {
            biased;
            ended = running.next() => match ended {
                Some((index, Ok(result))) => results[index] = Some(result),
                Some((_, Err(halt))) if halt.is_fatal() => return Err(halt),
                Some((index, Err(halt))) => halted.push((index, halt)),
                None => break,
            },
            answered = run.answered(asked.clone()), if !asked.is_empty() => {
                answered?;
                unstarted.extend(halted.drain(..).map(|(index, _)| index));
            }
        }
    }
    match halted.into_iter().map(|(_, halt)| halt).reduce(Halt::and) {
        Some(halt) => Err(halt),
        None => Ok(results.into_iter().flatten().collect()),
    }
}

fn asked_by(halted: &[(usize, Halt)]) -> Vec<String> {
    let approvals = halted.iter().flat_map(|(_, halt)| match halt {
        Halt::Wait { approvals, .. } => approvals.as_slice(),
        _ => &[],
    });
    approvals.cloned().collect()
}
