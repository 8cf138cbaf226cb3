//! Removing an ended run's worktrees, and on request its branch.

use std::path::{Path, PathBuf};

use cadre_repository::Project;
use cadre_store::{ProjectRef, Run, Status};
use jiff::Timestamp;

use crate::blocking::blocking;
use crate::error::{Error, wrong_state};
use crate::folder::{WORKSPACE, remove_worktrees};
use crate::state::Engine;

impl Engine {
    /// Deletes an ended run's worktrees and its branch.
    pub async fn discard(&self, id: &str) -> Result<Run, Error> {
        let ((run, ProjectRef { root, branch, .. }), folder) =
            (self.ended_project_run(id).await?, self.run_dir(id));
        let id = run.id.clone();
        blocking(move || {
            remove_worktrees(&root, &folder)?.map_or(Ok(()), |it| it.delete_branch(&branch))
        })
        .await?;
        // Its stored steps now describe work that is gone.
        self.store.write(move |txn| txn.update_run(&id, |run| run.discarded = true)).await?;
        Ok(Run { discarded: true, ..run })
    }

    /// Frees the worktrees of ended runs, keeping their work on their branches. Returns their ids.
    pub async fn cleanup(&self, dry_run: bool) -> Result<Vec<String>, Error> {
        let mut freed = Vec::new();
        for run in self.store.read(|read| read.runs(usize::MAX)).await? {
            let (id, folder) = (run.id.clone(), self.run_dir(&run.id));
            let Some(project) = run.project.filter(|_| folder.join(WORKSPACE).exists()) else {
                continue;
            };
            let key = id.clone();
            let (run, report) =
                self.store.read(move |read| Ok((read.run(&key)?, read.report(&key)?))).await?;
            // What was kept out of the commits has no other copy.
            if !run.status.has_ended() || report.is_some_and(|it| !it.kept_out.is_empty()) {
                continue;
            }
            let (place, ended_at) = (project.clone(), run.ended_at.unwrap_or(run.updated_at));
            if blocking(move || was_edited_since(ended_at, &place, &folder.join(WORKSPACE))).await {
                continue;
            }
            match if dry_run { Ok(()) } else { self.free(&run, project.root).await } {
                Ok(()) => freed.push(id),
                Err(error) => tracing::warn!(run = id, %error, "its worktree could not be freed"),
            }
        }
        Ok(freed)
    }

    async fn free(&self, run: &Run, root: PathBuf) -> Result<(), Error> {
        // The commit may have failed when the run ended. A judged branch must stay as it was judged.
        if root.exists() && !matches!(run.status, Status::Succeeded | Status::Unapproved) {
            self.commit_unfinished(run).await?;
        }
        let folder = self.run_dir(&run.id);
        blocking(move || remove_worktrees(&root, &folder)).await?;
        Ok(())
    }

    pub(crate) async fn ended_project_run(&self, id: &str) -> Result<(Run, ProjectRef), Error> {
        let run = self.record(id).await?;
        match run.project.clone() {
            None => Err(Error::WrongState(format!(
                "run {id} has no project and so no branch; its files are in {}",
                self.workspace_dir(id).display()
            ))),
            Some(project) if run.status.has_ended() => Ok((run, project)),
            Some(_) => {
                Err(wrong_state(&run, &format!("let it end, or `cadrectl cancel {id}` first")))
            }
        }
    }
}

/// Whether the owner has worked in a run's worktree. What its checks left there is older.
fn was_edited_since(ended_at: Timestamp, project: &ProjectRef, workspace: &Path) -> bool {
    let is_later = |path: &String| {
        let modified = workspace.join(path).symlink_metadata().and_then(|file| file.modified());
        !cadre_checks::is_litter(path) && modified.is_ok_and(|at| at > ended_at.into())
    };
    let changed =
        Project::open(&project.root).and_then(|it| it.missing_from(&project.branch, workspace));
    changed.is_ok_and(|paths| paths.iter().any(is_later))
}
