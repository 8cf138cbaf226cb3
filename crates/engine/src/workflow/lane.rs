//! A builder that works alongside others gets a worktree of its own, which code merges back.

use cadre_org::{Agent, MemoryRole, ReviewRule};
use cadre_repository::{Error, Merged};
use cadre_workspace::Files;

use super::Output;
use super::gate::Gate;
use super::review_loop::Loop;
use crate::folder::{Folder, LANES, digest_name};
use crate::halt::Flow;
use crate::host::{Assignment, excerpt};
use crate::run::Scope;
use crate::{delivery, prompts, step_keys};

/// A builder gets this many goes at a conflict, and as many at checks that a merge broke.
const TRIES: u32 = 2;
const MERGE: &str = "Merge parallel work";
/// A few short files that conflict come with the task, which saves a call.
const CONFLICTS_SHOWN: usize = 3;
const CONFLICT_BYTES: usize = 4000;

pub(super) struct Lane<'a> {
    parent: Scope<'a>,
    /// `None` once it has landed: the steps in it are then only read back from the store.
    folder: Option<Folder>,
    start: String,
}

impl<'a> Lane<'a> {
    pub(super) async fn open(parent: &Scope<'a>) -> Flow<Self> {
        let start = async {
            let _landing = parent.folder.landing.lock().await;
            parent.commit("Work so far").await
        };
        let start = parent.child(step_keys::LANE).once(start).await?;
        let mut lane = Self { parent: parent.clone(), folder: None, start };
        if lane.landed().stored::<Vec<String>>().await?.is_none() {
            let name = digest_name(parent.path.as_bytes(), 6);
            let top = parent.run.dir().join(LANES).join(name);
            let tip = parent.run_wide(&step_keys::tip(&top)).stored().await?;
            let filter = parent.run.engine.filter(&parent.run.id, &top).await?;
            let commit = tip.unwrap_or_else(|| lane.start.clone());
            lane.folder = Some(parent.folder.lane(top, commit, filter).await?);
        }
        Ok(lane)
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        self.parent.at(self.folder.as_ref().unwrap_or(self.parent.folder))
    }

    fn landed(&self) -> Scope<'a> {
        self.parent.child(step_keys::LANDED)
    }

    /// Merges the lane's work into its parent. What `builder` cannot put right is added to `output`.
    pub(super) async fn land(
        &self,
        mut output: Output,
        builder: &Agent,
        gate: &Gate<'_>,
    ) -> Flow<Output> {
        // Work that was not accepted alone is not made to pass here.
        let gate = if output.left.is_empty() { gate } else { &Gate::default() };
        let left = self.landed().once(self.merge(builder, gate)).await?;
        output.left.extend(left);
        Ok(output)
    }

    /// Takes the parent's latest commit into the lane, so that the parent only ever moves forward to
    /// a commit that is whole. Returns what is left.
    async fn merge(&self, builder: &Agent, gate: &Gate<'_>) -> Flow<Vec<String>> {
        let (parent, lane) = (self.parent.folder, self.scope());
        let _landing = parent.landing.lock().await;
        let mut left = Vec::new();
        // The parent can have moved again only if this was interrupted.
        for attempt in 1.. {
            let place = lane.child(step_keys::merge(attempt));
            let onto =
                place.child(step_keys::ONTO).once(parent.git(|checkout| checkout.head())).await?;
            let conflicts = place.child(step_keys::CONFLICTS).once(take_in(&lane, &onto)).await?;
            let unresolved = place
                .child(step_keys::UNRESOLVED)
                .once(resolve(&place, builder, conflicts))
                .await?;
            if !unresolved.is_empty() {
                let (files, folder) = (unresolved.join(", "), lane.folder.top().display());
                let why = format!(
                    "{}'s work conflicts with a teammate's in {files}; it is kept in {folder}",
                    builder.id
                );
                return Ok(vec![why]);
            }
            if onto != self.start {
                left = recheck(&place, builder, gate).await?;
            }
            // Done again, it would commit whatever a later attempt has left unresolved.
            if place.child(step_keys::ADVANCED).once(self.advance_parent(&place, onto)).await? {
                break;
            }
        }
        self.parent.answer_for(lane.folder).await?;
        if lane.folder.hand_over_uncommitted(parent).await? {
            lane.folder.git(|checkout| checkout.remove()).await?;
        }
        Ok(left)
    }

    /// Returns false if the merge with `onto` is no longer the one that is needed.
    async fn advance_parent(&self, place: &Scope<'_>, onto: String) -> Flow<bool> {
        let head = place.commit(MERGE).await?;
        let (parent, tip) = (self.parent.folder, head.clone());
        let is_precious = precious_files(place).await?;
        let advance = parent.git(move |checkout| match checkout.head()? {
            now if now != onto && now != head => Ok(false),
            _ => match checkout.fast_forward(&head, &is_precious) {
                // The merge was lost with the lane's folder.
                Err(Error::NotFastForward(_)) => Ok(false),
                done => done.map(|()| true),
            },
        });
        let has_advanced = advance.await?;
        if has_advanced {
            place.run_wide(&step_keys::tip(parent.top())).finish(tip, None).await?;
        }
        Ok(has_advanced)
    }
}

/// Merges `commit` into the lane, and returns the files that conflict.
async fn take_in(lane: &Scope<'_>, commit: &str) -> Flow<Vec<String>> {
    lane.child(step_keys::COMMITTED).once(lane.commit("Work in parallel")).await?;
    let (commit, is_precious) = (commit.to_owned(), precious_files(lane).await?);
    let merged = lane.folder.git(move |checkout| checkout.merge(&commit, &is_precious)).await?;
    lane.folder.note_change();
    Ok(match merged {
        Merged::Clean => Vec::new(),
        Merged::Conflicts(files) => files,
    })
}

/// Once agents' work on a project is committed, what else is uncommitted was left by a check, and
/// may be overwritten.
async fn precious_files(scope: &Scope<'_>) -> Flow<impl Fn(&str) -> bool + use<>> {
    let (run, is_fresh) = (scope.run.id.clone(), scope.run.project.is_none());
    let kept_out = scope.run.store().read(move |read| delivery::kept_out(read, &run)).await?;
    Ok(move |path: &str| is_fresh || kept_out.iter().any(|file| file.path == path))
}

/// Returns the files that still conflict.
async fn resolve(
    place: &Scope<'_>,
    builder: &Agent,
    mut conflicts: Vec<String>,
) -> Flow<Vec<String>> {
    let subfolder = place.run.project.as_ref().map(|project| format!("{}/", project.subfolder));
    for attempt in 1..=TRIES {
        if conflicts.is_empty() {
            break;
        }
        let seen = conflicts
            .iter()
            .map(|path| subfolder.as_ref().and_then(|it| path.strip_prefix(it)).unwrap_or(path));
        let seen: Vec<_> = seen.map(String::from).collect();
        let task = prompts::RESOLVE.fill(&[("files", &seen.join(", "))]);
        let read = move |files: &Files| {
            let pages = seen
                .iter()
                .take(CONFLICTS_SHOWN)
                .map(|it| files.read(it, None, None, CONFLICT_BYTES));
            let whole = pages.flatten().filter(|page| page.last_line == page.total_lines);
            whole.map(|page| excerpt(page.path.clone(), page)).collect::<Vec<_>>()
        };
        let shown = place.folder.read(read).await;
        let mut assignment =
            Assignment::new(builder, task).titled("Resolve a conflict").given(shown);
        assignment.task.tools.push(cadre_org::Tool::ReadFile);
        assignment.carry_out(place.child(step_keys::resolve(attempt))).await?;
        conflicts = place.folder.git(|checkout| checkout.unresolved()).await?;
    }
    Ok(conflicts)
}

/// Runs the checks on the merged result, and gives any failure back to the builder.
async fn recheck(place: &Scope<'_>, builder: &Agent, gate: &Gate<'_>) -> Flow<Vec<String>> {
    if gate.checks.is_empty() {
        return Ok(Vec::new());
    }
    place.commit_step(MERGE).await?;
    if gate.admits(place).await? {
        return Ok(Vec::new());
    }
    let repair = Loop {
        builder,
        task: prompts::AFTER_MERGE.text(),
        title: "Repair the merged result".to_owned(),
        background: Vec::new(),
        role: MemoryRole::Builder,
        gate: gate.clone(),
        reviewers: Vec::new(),
        rule: ReviewRule::All,
        rounds: TRIES,
    };
    Ok(repair.run(&place.child(step_keys::REPAIR)).await?.left)
}
