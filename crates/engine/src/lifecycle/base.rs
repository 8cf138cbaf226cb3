//! The commit that a run builds on: chosen when a job of the queue begins, and moved by an update.

use cadre_repository::Project;
use cadre_store::{ProjectRef, Reader, Run, Status, Txn, Wait, WaitReason};
use jiff::Timestamp;

use crate::blocking::blocking;
use crate::checks::{self, BaseTree};
use crate::error::Error;
use crate::folder::fetched_sets;
use crate::halt::{Flow, Halt};
use crate::run::CHECKS_FILE;
use crate::state::Engine;
use crate::step_keys;

/// Where the work is that a job builds on.
pub(super) enum Foundation {
    /// On the owner's branch that the job is for.
    Target,
    /// On this branch, which the owner has not applied.
    Branch(String),
    Unfinished,
    /// With why, and what the owner can do.
    Refused(String),
}

pub(super) fn foundation(
    read: Reader<'_>,
    after: Option<&str>,
    job: &str,
) -> cadre_store::Result<Foundation> {
    let Some(id) = after else { return Ok(Foundation::Target) };
    let refused = |state: &str, fix: &str| {
        Foundation::Refused(format!(
            "it builds on run {id}, which {state}; {fix}`cadrectl queue remove {job}`"
        ))
    };
    Ok(match read.find_run(id)? {
        // It is pruned only once the jobs that build on it have been reviewed.
        None | Some(Run { applied_to: Some(_), .. }) => Foundation::Target,
        Some(Run { discarded: true, .. }) => refused("was discarded", ""),
        Some(Run { status: Status::Succeeded, project: Some(project), .. }) => {
            Foundation::Branch(project.branch)
        }
        Some(run) if run.status.has_ended() => refused(
            &format!("was not accepted ({})", run.status.name()),
            "see to that with `cadrectl review`, or ",
        ),
        Some(_) => Foundation::Unfinished,
    })
}

impl Engine {
    pub(super) async fn foundation_of(&self, run: &Run) -> cadre_store::Result<Foundation> {
        let (id, after) = (run.id.clone(), run.queue.as_ref().and_then(|it| it.after.clone()));
        self.store.read(move |read| foundation(read, after.as_deref(), &id)).await
    }

    /// Bases a job of the queue on its branch's head as that is now.
    pub(super) async fn begin(&self, job: Run) -> Flow<Run> {
        let (id, key) = (job.id.clone(), job.id.clone());
        let begin = move |txn: &mut Txn<'_>| {
            txn.update_run(&id, |job| {
                job.queue.iter_mut().for_each(|entry| entry.has_begun = true);
                job.allowance.days_from = Some(Timestamp::now());
            })
        };
        let Some(project) = job.project.clone() else {
            self.store.write(begin).await?;
            return Ok(self.record(&job.id).await?);
        };
        let branch = match self.foundation_of(&job).await? {
            Foundation::Target => project.target,
            Foundation::Branch(branch) => Some(branch),
            // The run that it builds on was taken up again a moment ago.
            Foundation::Unfinished | Foundation::Refused(_) => {
                let wait = Wait { reason: WaitReason::Queue, until: None, detail: String::new() };
                return Err(Halt::park(wait));
            }
        };
        let asked_for = self.store.read(move |read| read.request(&key)).await?.base;
        let revision = branch
            .map(|name| format!("refs/heads/{name}"))
            .or(asked_for.filter(|it| !it.starts_with("HEAD")));
        let commit = blocking(move || {
            Project::open(&project.root)?.resolve(Some(&revision.unwrap_or(project.base)))
        });
        self.move_base(&job, commit.await?, begin).await
    }

    /// Makes `commit` the run's base, with the checks and the dependencies that it has. `also`
    /// lands in the same transaction.
    pub(super) async fn move_base(
        &self,
        run: &Run,
        commit: String,
        also: impl FnOnce(&mut Txn<'_>) -> cadre_store::Result<()> + Send + 'static,
    ) -> Flow<Run> {
        let Some(ProjectRef { root, subfolder, .. }) = run.project.clone() else {
            return Ok(run.clone());
        };
        let (id, key, folder) = (run.id.clone(), run.id.clone(), self.run_dir(&run.id));
        let (env, base) =
            (self.store.read(move |read| read.request(&key)).await?.env, commit.clone());
        let found = blocking(move || {
            let project = Project::open(root)?;
            fetched_sets(&folder)
                .iter()
                .try_for_each(|set| project.remove_worktree(folder.join(set)))?;
            Ok::<_, Error>(
                checks::of_project(&BaseTree::new(&project, &subfolder, &base)?, &env)?.yaml,
            )
        });
        let checks = found.await.map_err(Halt::failed)?;
        self.refuse_key(CHECKS_FILE, &checks, run.demo).await.map_err(Halt::failed)?;
        let moved = self.store.write(move |txn| {
            txn.put_step(&id, step_keys::CHECKS, &checks)?;
            txn.remove_step(&id, step_keys::BASELINE)?;
            txn.update_run(&id, |run| {
                run.project.iter_mut().for_each(|project| project.base.clone_from(&commit));
                // That yes was for the tests as they differed from the old base.
                run.accepted = None;
            })?;
            also(txn)?;
            txn.read().run(&id)
        });
        Ok(moved.await?)
    }
}
