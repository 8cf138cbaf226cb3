//! Where runs wait between jobs: the repository's own `refs/cadre/runs/ID`.
//!
//! Only those who can push can change a ref, and only those who can clone can read it. The Actions
//! cache would not do: a fork's pull request can read it, and a comment's job cannot write it.
//!
//! Each ref is one commit on the run's base, holding a ticket and a snapshot. It only ever moves by
//! compare-and-swap, so two jobs never work on one run.

use std::fmt::Write;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::Git;
use crate::runner;
use crate::settings::Author;
use crate::snapshot::Snapshot;

const REFS: &str = "refs/cadre/runs";
const TICKET: &str = "ticket.json";
/// GitHub warns of a file over 50 MiB, and refuses one over 100.
const PART_BYTES: usize = 48 << 20;

/// What a later job must know before it has a daemon to ask.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(crate) run_id: String,
    pub(crate) goal: String,
    pub(crate) issue: Option<u64>,
    pub(crate) author: Author,
    pub(crate) base_branch: String,
    pub(crate) base_commit: String,
    pub(crate) branch: String,
    /// The branch's commit.
    pub(crate) tip: String,
    /// The checkout and the home, whose paths are part of the state.
    pub(crate) folders: [PathBuf; 2],
    pub(crate) due: Timestamp,
    /// A job has the run. If that job dies, this time passes and another takes over.
    pub(crate) claimed_until: Option<Timestamp>,
}

/// A run's place on the shelf.
pub(crate) struct Slot {
    pub(crate) ticket: Ticket,
    /// Where the remote ref is; empty while there is none.
    commit: String,
}

/// The runs on the shelf, the soonest due first.
pub(crate) fn list(git: &Git) -> Result<Vec<Slot>> {
    if !git.remote_has(&format!("{REFS}/*"))? {
        return Ok(Vec::new());
    }
    git.fetch(&format!("+{REFS}/*:{REFS}/*"))?;
    let mut slots = Vec::new();
    let refs = git.text(&["for-each-ref", "--format=%(objectname) %(refname)", REFS])?;
    for (commit, name) in refs.lines().filter_map(|line| line.split_once(' ')) {
        let ticket = git.pipe(&["cat-file", "blob", &format!("{commit}:{TICKET}")], &[]);
        match ticket.and_then(|ticket| Ok(serde_json::from_slice(&ticket)?)) {
            Ok(ticket) => slots.push(Slot { ticket, commit: commit.to_owned() }),
            Err(error) => runner::annotate("warning", &format!("Skipped {name}: {error}")),
        }
    }
    slots.sort_by_key(|slot| slot.ticket.due);
    Ok(slots)
}

impl Slot {
    pub(crate) fn new(ticket: Ticket) -> Self {
        Self { ticket, commit: String::new() }
    }

    pub(crate) fn is_saved(&self) -> bool {
        !self.commit.is_empty()
    }

    /// Fails if another job has moved the ref since it was listed.
    pub(crate) fn claim(&mut self, git: &Git, until: Timestamp) -> Result {
        // A run that keeps killing its jobs goes to the back of the queue.
        (self.ticket.claimed_until, self.ticket.due) = (Some(until), until);
        let entries = git.text(&["ls-tree", &self.commit])?;
        let parts = entries.lines().filter(|entry| !entry.ends_with(TICKET));
        self.write(git, parts.flat_map(|entry| [entry, "\n"]).collect())
    }

    pub(crate) fn save(&mut self, git: &Git, snapshot: &Snapshot, due: Timestamp) -> Result {
        (self.ticket.claimed_until, self.ticket.due) = (None, due);
        let Snapshot { home, worktrees, objects } = snapshot;
        // The token may not push a commit that changes workflows, so this one keeps its parent's.
        let workflows = git.text(&["ls-tree", &self.ticket.base_commit, ".github"])?;
        let mut entries: String = workflows.lines().flat_map(|entry| [entry, "\n"]).collect();
        for (name, bytes) in [("home", home), ("worktrees", worktrees), ("objects", objects)] {
            for (index, part) in bytes.chunks(PART_BYTES).enumerate() {
                add_entry(&mut entries, git, &format!("{name}.{index:03}"), part)?;
            }
        }
        self.write(git, entries)
    }

    pub(crate) fn load(&self, git: &Git) -> Result<Snapshot> {
        let names = git.text(&["ls-tree", "--name-only", &self.commit])?;
        let join = |name: &str| {
            let parts = names.lines().filter(|part| part.starts_with(name));
            let read =
                |part| git.pipe(&["cat-file", "blob", &format!("{}:{part}", self.commit)], &[]);
            parts.map(read).collect::<Result<Vec<_>>>().map(|parts| parts.concat())
        };
        Ok(Snapshot {
            home: join("home")?,
            worktrees: join("worktrees")?,
            objects: join("objects")?,
        })
    }

    pub(crate) fn clear(&self, git: &Git) -> Result {
        if self.is_saved() { git.swap(&self.name(), &self.commit, "") } else { Ok(()) }
    }

    fn write(&mut self, git: &Git, mut entries: String) -> Result {
        add_entry(&mut entries, git, TICKET, &serde_json::to_vec_pretty(&self.ticket)?)?;
        let tree = git.text_from(&["mktree"], entries.as_bytes())?;
        let (base, message) = (&self.ticket.base_commit, "Keep a run's state between jobs");
        let commit =
            git.text(&["commit-tree", "--no-gpg-sign", "-p", base, "-m", message, &tree])?;
        git.swap(&self.name(), &self.commit, &commit)?;
        self.commit = commit;
        Ok(())
    }

    fn name(&self) -> String {
        format!("{REFS}/{}", self.ticket.run_id)
    }
}

impl Ticket {
    pub(crate) fn branch_ref(&self) -> String {
        format!("refs/heads/{}", self.branch)
    }
}

fn add_entry(entries: &mut String, git: &Git, name: &str, content: &[u8]) -> Result {
    let blob = git.text_from(&["hash-object", "-w", "--stdin"], content)?;
    writeln!(entries, "100644 blob {blob}\t{name}").ok();
    Ok(())
}
