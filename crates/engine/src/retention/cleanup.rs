//! Removing an ended run's worktrees.

use cadre_store::{ProjectRef, Run};

use super::Pruned;
use crate::blocking::blocking;
use crate::error::{Error, wrong_state};
use crate::folder::remove_worktrees;
use crate::state::Engine;

impl Engine {
    /// Frees the worktrees of ended runs whose branches hold all of their work.
    pub async fn cleanup(&self, dry_run: bool) -> Result<Pruned, Error> {
        let mut outcome = Pruned::default();
        for Run { id, .. } in self.store.read(|read| read.runs(usize::MAX)).await? {
            if !self.workspace_dir(&id).exists() {
                continue;
            }
            // It may have been resumed while earlier ones were freed.
            let (engine, run) = (self.clone(), self.record(&id).await?);
            let Some(project) = run.project.clone().filter(|_| run.status.has_ended()) else {
                continue;
            };
            let free = move || match engine.only_copy(&run)? {
                None if !dry_run => {
                    let removed = remove_worktrees(&project.root, &engine.run_dir(&run.id));
                    Ok(removed.err().map(|error| error.to_string()))
                }
                why => Ok::<_, Error>(why),
            };
            match blocking(free).await? {
                Some(why) => outcome.kept.push((id, why)),
                None => outcome.runs.push(id),
            }
        }
        if !dry_run {
            self.free_caches().await?;
        }
        Ok(outcome)
    }

    pub(crate) async fn ended_project_run(&self, id: &str) -> Result<(Run, ProjectRef), Error> {
        let run = self.record(id).await?;
        match run.project.clone() {
            None => Err(Error::WrongState(format!(
                "run {id} has no project and so no branch; its files are in {}, and `cadrectl apply {id} --into DIR` takes them out",
                self.workspace_dir(id).display()
            ))),
            Some(project) if run.status.has_ended() => Ok((run, project)),
            Some(_) => {
                Err(wrong_state(&run, &format!("let it end, or `cadrectl cancel {id}` first")))
            }
        }
    }
}
