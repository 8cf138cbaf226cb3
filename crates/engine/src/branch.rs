//! What the owner can do with a run's work: see it, take it, or throw it away.

use std::path::{Path, PathBuf};

use cadre_repository::{Applied, Checkout, FileStat, Project};
use cadre_store::{Commit, ProjectRef, Run, Status};

use crate::control::wrong_state;
use crate::site::{self, JUDGING, LANES, SETUP, WORKSPACE};
use crate::{Engine, Error, blocking};

const STAT_LINES: usize = 40;

pub struct Diff {
    pub stat: String,
    pub patch: String,
}

impl Engine {
    /// What the run's branch changes, or everything in a fresh workspace.
    pub async fn diff(&self, id: &str) -> Result<Diff, Error> {
        let (run, folder) = (self.record(id).await?, self.run_dir(id));
        blocking(move || match &run.project {
            Some(ProjectRef { root, base, branch, .. }) => {
                let project = Project::open(root)?;
                Ok(Diff {
                    stat: stat(&project.diff_stat(base, branch)?),
                    patch: project.diff(base, branch)?,
                })
            }
            None => {
                let checkout =
                    Checkout::private(folder.join(site::HISTORY), folder.join(WORKSPACE))?;
                let (start, now) = (checkout.first_commit()?, checkout.snapshot(&site::keep_out)?);
                Ok(Diff {
                    stat: stat(&checkout.diff_stat(&start, &now)?),
                    patch: checkout.diff(&start, &now)?,
                })
            }
        })
        .await
    }

    /// Merges an ended run's branch into the owner's, and says what happened.
    pub async fn apply(&self, id: &str) -> Result<String, Error> {
        let ProjectRef { root, branch, .. } = self.ended_project_run(id).await?.1;
        blocking(move || {
            Ok(match Project::open(&root)?.apply(&branch)? {
                Applied::AlreadyApplied => {
                    format!("Your branch has everything in {branch} already.")
                }
                Applied::FastForward(_) => {
                    format!("Fast-forwarded {} to {branch}.", root.display())
                }
                Applied::Merged(_) => format!("Merged {branch} into {}.", root.display()),
            })
        })
        .await
    }

    /// Deletes an ended run's worktrees and its branch.
    pub async fn discard(&self, id: &str) -> Result<Run, Error> {
        let ((run, ProjectRef { root, branch, .. }), folder) =
            (self.ended_project_run(id).await?, self.run_dir(id));
        let id = run.id.clone();
        blocking(move || {
            let project = Project::open(root)?;
            worktrees(&folder).iter().try_for_each(|worktree| project.remove_worktree(worktree))?;
            project.delete_branch(&branch)
        })
        .await?;
        // Its stored steps now describe work that is gone.
        self.store.write(move |txn| txn.update_run(&id, |run| run.discarded = true)).await?;
        Ok(run)
    }

    /// Frees the worktrees of ended runs, keeping their work on their branches. Returns their ids.
    pub async fn cleanup(&self, dry_run: bool) -> Result<Vec<String>, Error> {
        let mut freed = Vec::new();
        for run in self.store.read(|read| read.runs(usize::MAX)).await? {
            let (id, folder) = (run.id.clone(), self.run_dir(&run.id));
            // Work in a lane is on no branch yet.
            let can_go = run.project.is_some()
                && folder.join(WORKSPACE).exists()
                && lanes(&folder).is_empty();
            if !can_go || !self.record(&id).await?.status.has_ended() {
                continue;
            }
            match if dry_run { Ok(()) } else { blocking(move || free(&run, &folder)).await } {
                Ok(()) => freed.push(id),
                Err(error) => tracing::warn!(run = id, %error, "its worktree could not be freed"),
            }
        }
        Ok(freed)
    }

    async fn ended_project_run(&self, id: &str) -> Result<(Run, ProjectRef), Error> {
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

/// The commits on a run's branch, and their diff stat.
pub(crate) fn summary(project: &ProjectRef) -> cadre_repository::Result<(Vec<Commit>, String)> {
    let ProjectRef { root, base, branch, .. } = project;
    let project = Project::open(root)?;
    let commits =
        project.log(base, branch)?.into_iter().map(|it| Commit { id: it.id, subject: it.subject });
    Ok((commits.collect(), stat(&project.diff_stat(base, branch)?)))
}

fn free(run: &Run, folder: &Path) -> cadre_repository::Result<()> {
    let Some(ProjectRef { root, base, branch, .. }) = &run.project else { return Ok(()) };
    let project = Project::open(root)?;
    // A judged branch must stay at the commit that was judged.
    if !matches!(run.status, Status::Succeeded | Status::Unapproved) {
        let checkout = project.checkout(folder.join(WORKSPACE), branch, base)?;
        checkout.commit_all("cadre(cleanup): Keep unfinished work", &site::keep_out)?;
    }
    worktrees(folder).iter().try_for_each(|worktree| project.remove_worktree(worktree))
}

fn worktrees(folder: &Path) -> Vec<PathBuf> {
    [JUDGING, SETUP, WORKSPACE]
        .map(|name| folder.join(name))
        .into_iter()
        .chain(lanes(folder))
        .collect()
}

fn lanes(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder.join(LANES)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

fn stat(files: &[FileStat]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let shown = &files[..files.len().min(STAT_LINES)];
    let width = shown.iter().map(|file| file.path.chars().count()).max().unwrap_or(0);
    let lines =
        shown.iter().map(|it| format!("{:width$} | +{} -{}\n", it.path, it.added, it.removed));
    let (added, removed) = files.iter().fold((0, 0), |(a, r), it| (a + it.added, r + it.removed));
    let more = if shown.len() < files.len() { "…\n" } else { "" };
    let noun = if files.len() == 1 { "file" } else { "files" };
    format!(
        "{}{more}{} {noun} changed, +{added} -{removed}",
        lines.collect::<String>(),
        files.len()
    )
}
