//! Forgetting old runs and chats. One that holds the only copy of a file is kept.

use std::path::Path;

use cadre_repository::Project;
use cadre_store::{ApprovalState, Reader, Run, Txn};
use jiff::Timestamp;

use crate::blocking::blocking;
use crate::error::Error;
use crate::folder::{Kind, ORIGINALS, WORKSPACE, lanes, remove_worktrees};
use crate::state::Engine;

/// This many go in one write, which other writes wait for.
const RUNS_PER_WRITE: usize = 32;

/// What stays, beside all that has not ended.
#[derive(Clone, Copy)]
pub struct Retention {
    /// The newest this many runs, and as many chats.
    pub newest: usize,
    /// Whatever has changed since.
    pub since: Timestamp,
    pub all_chats: bool,
}

#[derive(Default)]
pub struct Pruned {
    pub runs: Vec<String>,
    pub chats: Vec<String>,
    /// Those that were old enough: each id, and why it stays.
    pub kept: Vec<(String, String)>,
}

impl Engine {
    /// Deletes the records and folders of old runs. Their branches stay.
    pub async fn prune(&self, retention: Retention, dry_run: bool) -> Result<Pruned, Error> {
        let listed = self.store.read(move |read| {
            let chats = if retention.all_chats { Vec::new() } else { read.chat_ids()? };
            let older = |ids: Vec<String>| {
                let count = ids.len().saturating_sub(retention.newest);
                ids.into_iter().take(count)
            };
            Ok(older(read.run_ids()?).chain(older(chats)).collect::<Vec<_>>())
        });
        let mut pruned = Pruned::default();
        for ids in listed.await?.chunks(RUNS_PER_WRITE) {
            let (engine, ids) = (self.clone(), ids.to_vec());
            let (mut going, kept) =
                blocking(move || engine.sort_out(&ids, retention.since)).await?;
            pruned.kept.extend(kept);
            if !dry_run && !going.is_empty() {
                // The records go first, so that nothing can resume a run whose folder is going.
                let (engine, removed) = (self.clone(), self.store.write(|txn| remove(txn, going)));
                let removed = removed.await?;
                going = blocking(move || engine.remove_folders(removed)).await;
            }
            for run in going {
                let list = match Kind::of(&run) {
                    Kind::InPlace(_) => &mut pruned.chats,
                    Kind::Worktree(_) | Kind::Scratch => &mut pruned.runs,
                };
                list.push(run.id);
            }
        }
        Ok(pruned)
    }

    /// Of those that ended before `since`, the ones that may go, and the others with why not.
    fn sort_out(&self, ids: &[String], since: Timestamp) -> Result<Sorted, Error> {
        let stored = self.store.read_blocking(|read| {
            let found = ids.iter().filter_map(|id| existing(read, id).transpose());
            let mut runs = found.collect::<cadre_store::Result<Vec<_>>>()?;
            runs.retain(|run| run.status.has_ended() && run.updated_at < since);
            let with_use = |run| Ok((self.present_use(read, &run)?, run));
            runs.into_iter().map(with_use).collect::<cadre_store::Result<Vec<_>>>()
        });
        let (mut going, mut kept) = (Vec::new(), Vec::new());
        for (present_use, run) in stored? {
            let only_copy = || {
                only_copy(&run, &self.run_dir(&run.id)).unwrap_or_else(|error| {
                    Some(format!("its files could not be checked: {error}"))
                })
            };
            match present_use.or_else(only_copy) {
                Some(why) => kept.push((run.id, why)),
                None => going.push(run),
            }
        }
        Ok((going, kept))
    }

    /// What the store says that an ended run is still needed for.
    fn present_use(&self, read: Reader<'_>, run: &Run) -> cadre_store::Result<Option<String>> {
        let id = &run.id;
        let asked =
            read.approvals_of(id)?.into_iter().find(|it| it.state == ApprovalState::Pending);
        let schedule = read.schedules()?.into_iter().find(|it| it.last_run.as_ref() == Some(id));
        let left_out = read.report(id)?.and_then(|report| report.kept_out.into_iter().next());
        Ok(if self.audiences.has(id) {
            Some("someone has it open".to_owned())
        } else if let Some(asked) = asked {
            Some(format!("it waits for an answer: `cadrectl approve {}`", asked.id))
        } else if let Some(schedule) = schedule {
            Some(format!("it is the latest run of schedule {}", schedule.id))
        } else {
            let file =
                left_out.filter(|_| run.project.is_some() && self.workspace_dir(id).exists());
            file.map(|file| uncommitted(&file.path, &self.workspace_dir(id)))
        })
    }

    fn remove_folders(&self, runs: Vec<Run>) -> Vec<Run> {
        for run in &runs {
            let folder = self.run_dir(&run.id);
            let project = run.project.as_ref().filter(|_| has_entries(&folder));
            let freed = project.map(|project| remove_worktrees(&project.root, &folder));
            let error = match (freed, std::fs::remove_dir_all(&folder)) {
                (Some(Err(error)), _) => error.to_string(),
                (_, Err(error)) if folder.exists() => error.to_string(),
                _ => continue,
            };
            tracing::warn!(run = run.id, error, "a pruned run's folder was not cleanly removed");
        }
        runs
    }
}

type Sorted = (Vec<Run>, Vec<(String, String)>);

/// Removes those that are still as they were when they were looked at, and returns them.
fn remove(txn: &mut Txn<'_>, runs: Vec<Run>) -> cadre_store::Result<Vec<Run>> {
    let mut unchanged = Vec::new();
    for run in runs {
        unchanged.extend(existing(txn.read(), &run.id)?.filter(|now| *now == run));
    }
    txn.remove_runs(&unchanged.iter().map(|run| run.id.clone()).collect::<Vec<_>>())?;
    Ok(unchanged)
}

/// Someone else may be deleting runs too.
fn existing(read: Reader<'_>, id: &str) -> cadre_store::Result<Option<Run>> {
    match read.run(id) {
        Err(cadre_store::Error::Missing { .. }) => Ok(None),
        found => found.map(Some),
    }
}

/// Says what in a run's folder exists nowhere else, if anything does.
fn only_copy(run: &Run, folder: &Path) -> cadre_repository::Result<Option<String>> {
    let workspace = folder.join(WORKSPACE);
    if let Kind::InPlace(owners) = Kind::of(run) {
        let originals = folder.join(ORIGINALS);
        let project = has_entries(&originals).then(|| Project::open(&owners).ok()).flatten();
        for original in originals.read_dir().into_iter().flatten().flatten() {
            if !project.as_ref().map_or(Ok(false), |it| it.has_copy_of(&original.path()))? {
                let why = "it can undo edits to files that git has no copy of";
                return Ok(Some(format!("{why}; `cadrectl chats rm` deletes it anyway")));
            }
        }
        return Ok(None);
    }
    if let Some(lane) = lanes(folder).first() {
        return Ok(Some(format!("{} holds parallel work that was not merged", lane.display())));
    }
    if !has_entries(&workspace) {
        return Ok(None);
    }
    let Some(project) = &run.project else {
        return Ok(Some(format!("its files are only in {}; move them", workspace.display())));
    };
    let changed = Project::open(&project.root)?.missing_from(&project.branch, &workspace)?;
    let work = changed.iter().find(|path| !cadre_checks::is_litter(path));
    Ok(work.map(|path| uncommitted(path, &workspace)))
}

fn uncommitted(path: &str, workspace: &Path) -> String {
    format!(
        "{path} is not on its branch; take what you need from {}, and delete that",
        workspace.display()
    )
}

/// A fresh workspace's `.git` only points to its history.
fn has_entries(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|entries| entries.flatten().any(|it| it.file_name() != ".git"))
}
