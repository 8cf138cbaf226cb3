use cadre_quota::{ModelKey, Outcome};
use cadre_store::{Batch, EventKind, Origin};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ActiveRun;
use crate::folder::Folder;
use crate::halt::Flow;
use crate::step_keys;

/// A place in a run's workflow.
///
/// The path is the key under which the work done there is stored: see [`step_keys`].
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub(crate) run: &'a ActiveRun,
    /// Where files are read and written: the run's own folder, or a lane.
    pub(crate) folder: &'a Folder,
    pub(crate) goal: &'a str,
    /// The commit since which no work has been accepted, if an earlier pass left some. Reviewers
    /// then judge all of it.
    pub(crate) unaccepted_since: Option<&'a str>,
    /// The commit that an earlier pass delivered, if one was accepted.
    pub(crate) accepted_tip: Option<&'a str>,
    pub(crate) path: String,
}

impl<'a> Scope<'a> {
    pub(crate) fn root(run: &'a ActiveRun) -> Self {
        Self {
            run,
            folder: &run.folder,
            goal: &run.request.goal,
            unaccepted_since: None,
            accepted_tip: None,
            path: String::new(),
        }
    }

    pub(crate) fn child(&self, name: impl std::fmt::Display) -> Self {
        let separator = if self.path.is_empty() { "" } else { "/" };
        Self { path: format!("{}{separator}{name}", self.path), ..*self }
    }

    /// A place for something that happens once in the whole run, whichever step needs it first.
    pub(crate) fn run_wide(&self, name: &str) -> Self {
        Self::root(self.run).child(name)
    }

    pub(crate) fn at<'b>(&self, folder: &'b Folder) -> Scope<'b>
    where
        'a: 'b,
    {
        Scope { folder, ..self.clone() }
    }

    pub(crate) fn origin(&self, agent: &str) -> Origin {
        Origin { step: self.path.clone(), agent: agent.to_owned() }
    }

    /// The stored output of this place, or else that of `work`, which is then stored.
    pub(crate) async fn once<T>(&self, work: impl Future<Output = Flow<T>>) -> Flow<T>
    where
        T: Serialize + DeserializeOwned + Clone + Send + 'static,
    {
        if let Some(output) = self.stored().await? {
            return Ok(output);
        }
        let output = work.await?;
        self.finish(output.clone(), None).await?;
        Ok(output)
    }

    /// Logs `event` the first time that the workflow passes here.
    pub(crate) async fn announce(&self, agent: &str, event: EventKind) -> Flow<()> {
        self.announce_with(agent, event, None).await
    }

    /// As [`Self::announce`], and enters an outcome in a model's track record.
    pub(crate) async fn announce_with(
        &self,
        agent: &str,
        event: EventKind,
        outcome: Option<(ModelKey, Outcome)>,
    ) -> Flow<()> {
        let marker = self.child(step_keys::ANNOUNCED);
        if marker.stored::<bool>().await?.is_some() {
            return Ok(());
        }
        let ((run, path), origin, mut batch) = (marker.key(), self.origin(agent), Batch::new());
        batch.push(move |txn| {
            txn.put_step(&run, &path, &true)?;
            txn.add_event(&run, origin, event)
        });
        self.submit(batch, outcome).await
    }

    /// Stores `batch`, and with it any outcome for a model's track record.
    pub(crate) async fn submit(
        &self,
        batch: Batch,
        outcome: Option<(ModelKey, Outcome)>,
    ) -> Flow<()> {
        Ok(match outcome {
            Some((model, outcome)) => self.run.engine.gateway.note(&model, outcome, batch).await,
            None => self.run.store().submit(batch).await,
        }?)
    }

    pub(crate) async fn stored<T: DeserializeOwned + Send + 'static>(&self) -> Flow<Option<T>> {
        let (run, path) = self.key();
        Ok(self.run.store().read(move |read| read.step(&run, &path)).await?)
    }

    pub(crate) async fn finish(
        &self,
        output: impl Serialize + Send + 'static,
        event: Option<(Origin, EventKind)>,
    ) -> Flow<()> {
        let (run, path) = self.key();
        let written = self.run.store().write(move |txn| {
            txn.put_step(&run, &path, &output)?;
            event.map_or(Ok(()), |(origin, event)| txn.add_event(&run, origin, event))
        });
        Ok(written.await?)
    }

    /// The run's id and this path, to move into a store closure.
    pub(crate) fn key(&self) -> (String, String) {
        (self.run.id.clone(), self.path.clone())
    }
}
