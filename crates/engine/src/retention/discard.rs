//! Throwing away a run's work, but nothing of the owner's unless they have seen it named.

use cadre_repository::{Project, listed};
use cadre_store::{ProjectRef, Run};

use crate::blocking::blocking;
use crate::delivery::AgentsCommits;
use crate::error::Error;
use crate::folder::{WORKSPACE, has_entries, lanes, remove_worktrees};
use crate::state::Engine;

impl Engine {
    /// Names each commit and file of the owner's that a discard would delete the only copy of.
    pub async fn at_stake(&self, id: &str) -> Result<(Run, Vec<String>), Error> {
        let (engine, (run, project)) = (self.clone(), self.ended_project_run(id).await?);
        blocking(move || {
            let named = match engine.owners_things(&run.id, &project) {
                Err(Error::WrongState(why)) => vec![format!("what could not be checked: {why}")],
                named => named?,
            };
            Ok((run, named))
        })
        .await
    }

    /// Deletes an ended run's worktrees and its branch, if all that is [at stake](Self::at_stake)
    /// is among `confirmed`.
    pub async fn discard(&self, id: &str, confirmed: &[String]) -> Result<Run, Error> {
        let (_, mut at_stake) = self.at_stake(id).await?;
        at_stake.retain(|thing| !confirmed.contains(thing));
        if !at_stake.is_empty() {
            return Err(Error::WrongState(format!(
                "nothing was deleted, as you have no other copy of {}; take what you need, or run \
                 `cadrectl discard {id} --yes`",
                listed(&at_stake)
            )));
        }
        let ((run, ProjectRef { root, branch, .. }), folder) =
            (self.ended_project_run(id).await?, self.run_dir(id));
        let id = run.id.clone();
        blocking(move || {
            remove_worktrees(&root, &folder)?.map_or(Ok(()), |it| it.delete_branch(&branch))
        })
        .await?;
        self.free_caches().await?;
        // Its stored steps now describe work that is gone.
        self.store
            .write(move |txn| {
                txn.update_run(&id, |run| (run.discarded, run.awaits_review) = (true, false))
            })
            .await?;
        Ok(Run { discarded: true, awaits_review: false, ..run })
    }

    /// Blocks.
    fn owners_things(&self, run: &str, project: &ProjectRef) -> Result<Vec<String>, Error> {
        let folder = self.run_dir(run);
        let mut tops = lanes(&folder);
        tops.insert(0, folder.join(WORKSPACE));
        tops.retain(|top| has_entries(top));
        if tops.is_empty() && !project.root.exists() {
            return Ok(Vec::new());
        }
        let repository = Project::open(&project.root)?;
        let worktrees = tops.iter().map(|top| repository.worktree(top));
        let worktrees = worktrees.collect::<Result<Vec<_>, _>>()?;

        let agents = self.store.read_blocking(|read| AgentsCommits::load(read, run))?;
        let mut commits = repository.commits_only_in(&project.branch, &worktrees)?;
        commits.retain(|commit| !agents.has(commit));
        let mut named = Vec::from_iter(
            commits.iter().map(|it| format!("commit {:.12} ({})", it.id, it.subject)),
        );
        for worktree in &worktrees {
            let files = self.sole_files(run, &repository, worktree)?.into_iter();
            let owners = files.filter(|file| !file.is_agents);
            named.extend(owners.map(|file| worktree.dir().join(file.path).display().to_string()));
        }
        Ok(named)
    }
}
