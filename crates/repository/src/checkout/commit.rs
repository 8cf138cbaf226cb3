//! Turns the files in a checkout into a tree, and a tree into a commit.
//!
//! `git add` would enter nested repositories and run what their configuration names, and would store
//! a secret before anyone had looked at it. So changes are listed, vetted, and only then staged.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;

use super::Checkout;
use crate::git::{listing, lossy, read_up_to, records};
use crate::history::{RawChange, raw_changes};
use crate::{Commit, Result, files};

/// How much of each file is shown to a [`KeepOut`].
const LARGEST_VETTED: usize = 8 << 20;
const DRAFT_INDEX: &str = "cadre-index";
/// Command lines have a limit.
const PATHS_PER_COMMAND: usize = 100;

/// A file, or its removal, that is about to be committed.
#[derive(Clone, Copy, Debug)]
pub struct NewContent<'a> {
    pub path: &'a str,
    pub is_new: bool,
    /// The lines that the committed version does not have.
    pub added_text: &'a str,
}

/// Says why a file must stay out of a commit, if it must. It stays in the folder either way.
pub type KeepOut<'a> = dyn Fn(&NewContent) -> Option<String> + 'a;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Committed {
    /// `None` when there was nothing to commit.
    pub commit: Option<Commit>,
    /// Each path that was left out, and why.
    pub kept_out: Vec<(String, String)>,
}

struct Staged {
    tree: String,
    kept_out: Vec<(String, String)>,
}

enum Verdict {
    Add,
    Remove,
    KeepOut(String),
}

impl Checkout {
    /// Commits every change that is neither ignored nor kept out, and concludes a merge that had conflicts.
    pub fn commit_all(&self, message: &str, keep_out: &KeepOut) -> Result<Committed> {
        let _turn = self.take_turn()?;
        let head = self.current()?;
        let merge = self.open_merge(&head);
        let Staged { tree, mut kept_out } =
            self.stage(merge.as_ref().map_or(&head, |merge| &merge.to), keep_out)?;
        for submodule in &self.submodules {
            kept_out.extend(submodule.edits()?);
        }
        if merge.is_none() && tree == self.history.tree_of(&head)? {
            return Ok(Committed { commit: None, kept_out });
        }
        let parents: Vec<&str> =
            [head.as_str()].into_iter().chain(merge.iter().map(|merge| &*merge.theirs)).collect();
        let commit = self.history.commit(&tree, &parents, message)?;
        self.move_head(&commit.id, Some(&head))?;
        files::rename(&self.place.file(DRAFT_INDEX), &self.place.file("index"))?;
        Ok(Committed { commit: Some(commit), kept_out })
    }

    /// The id of the tree that [`Self::commit_all`] would commit now. The same files give the same id.
    pub fn snapshot(&self, keep_out: &KeepOut) -> Result<String> {
        let _turn = self.take_turn()?;
        let head = self.current()?;
        Ok(self.stage(&self.open_merge(&head).map_or(head, |merge| merge.to), keep_out)?.tree)
    }

    /// Those of these files that `.gitignore` keeps out of commits.
    pub fn ignored_among(&self, paths: &[String]) -> Result<Vec<String>> {
        let mut suspects: BTreeSet<&str> = paths.iter().map(String::as_str).collect();
        if suspects.len() > PATHS_PER_COMMAND {
            // Those that are committed are not ignored, and in a long run that is nearly all.
            for tracked in records(&self.git.call(["ls-files", "-z"]).bytes()?) {
                suspects.remove(lossy(tracked).as_str());
            }
        }
        let mut ignored = Vec::new();
        for some in Vec::from_iter(suspects).chunks(PATHS_PER_COMMAND) {
            let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
            ignored.extend(records(&self.git.call(list).args(some).bytes()?).map(lossy));
        }
        Ok(ignored)
    }

    /// The files in `folder` that git tracks although `.gitignore` matches them, from that folder.
    pub fn tracked_though_ignored(&self, folder: &str) -> Result<Vec<String>> {
        let listed = self.git.call(crate::git::TRACKED_THOUGH_IGNORED).bytes()?;
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        Ok(records(&listed)
            .filter_map(|path| path.strip_prefix(prefix.as_bytes()))
            .map(lossy)
            .collect())
    }

    /// A change there is never committed.
    pub fn is_in_submodule(&self, path: &str) -> bool {
        self.submodules.iter().any(|submodule| Path::new(path).starts_with(&submodule.path))
    }

    /// Builds the draft index: `baseline` with the folder's acceptable changes.
    fn stage(&self, baseline: &str, keep_out: &KeepOut) -> Result<Staged> {
        let draft = self.place.file(DRAFT_INDEX);
        let mut output = OsString::from("--index-output=");
        output.push(&draft);
        self.git.call(["read-tree", "--reset"]).args([output]).args([baseline]).run()?;
        let git = self.git.with_index(&draft);

        let tracked = git.call(["diff-files", "--raw", "-z", "--ignore-submodules=all"]).bytes()?;
        let untracked = git.call(["ls-files", "-z", "--others", "--exclude-standard"]).bytes()?;
        let mut changes = raw_changes(&tracked);
        changes.extend(records(&untracked).map(|path| RawChange {
            path,
            before: None,
            after: Some(""),
        }));

        let (mut added, mut removed, mut kept_out) = (Vec::new(), Vec::new(), Vec::new());
        if !changes.is_empty() {
            self.history.blobs(changes.iter().filter_map(|change| change.before), |blobs| {
                for change in &changes {
                    let before = change.before.map(|_| blobs.next(LARGEST_VETTED)).transpose()?;
                    match self.vet(change, before.map(|blob| blob.bytes), keep_out) {
                        Verdict::Add => added.push(change.path),
                        Verdict::Remove => removed.push(change),
                        Verdict::KeepOut(why) => kept_out.push((change, why)),
                    }
                }
                Ok(())
            })?;
        }
        added.extend(self.take_moved(&mut kept_out, &removed, keep_out)?);
        let removed = removed.iter().map(|change| change.path).collect();
        let kept_out =
            kept_out.into_iter().map(|(change, why)| (lossy(change.path), why)).collect();
        for (options, paths) in
            [(&["--force-remove"][..], removed), (&["--add", "--remove", "--replace"], added)]
        {
            if !paths.is_empty() {
                git.call(["update-index"])
                    .args(options)
                    .args(["-z", "--stdin"])
                    .input(&listing(paths))
                    .run()?;
            }
        }
        Ok(Staged { tree: git.call(["write-tree"]).line()?, kept_out })
    }

    /// Takes from `kept_out` the new files that are `removed` ones in another place, and acceptable as
    /// changes to those. Otherwise a test's dummy key, once moved, would be in neither place.
    fn take_moved<'a>(
        &self,
        kept_out: &mut Vec<(&RawChange<'a>, String)>,
        removed: &[&RawChange],
        keep_out: &KeepOut,
    ) -> Result<Vec<&'a [u8]>> {
        let mut moved = Vec::new();
        if removed.is_empty() || kept_out.is_empty() {
            return Ok(moved);
        }
        self.history.blobs(removed.iter().filter_map(|change| change.before), |blobs| {
            for gone in removed.iter().filter(|change| change.before.is_some()) {
                let (was, bytes) = (files::path_from(gone.path), blobs.next(LARGEST_VETTED)?.bytes);
                let is_it = |(new, _): &(&RawChange, String)| {
                    let file = self.place.dir.join(files::path_from(new.path));
                    let is_as_long =
                        || file.metadata().is_ok_and(|it| it.len() == bytes.len() as u64);
                    let is_alike = file.file_name() == was.file_name()
                        || (!bytes.is_empty()
                            && is_as_long()
                            && content(&file).is_ok_and(|it| it == bytes));
                    new.before.is_none()
                        && is_alike
                        && matches!(self.vet(new, Some(bytes.clone()), keep_out), Verdict::Add)
                };
                if let Some(at) = kept_out.iter().position(is_it) {
                    moved.push(kept_out.remove(at).0.path);
                }
            }
            Ok(())
        })?;
        Ok(moved)
    }

    fn vet(&self, change: &RawChange, before: Option<Vec<u8>>, keep_out: &KeepOut) -> Verdict {
        let file = self.place.dir.join(files::path_from(change.path));
        if change.path.ends_with(b"/") {
            return Verdict::KeepOut(
                "it is a git repository of its own; delete its .git to include it".to_owned(),
            );
        }
        if change.after.is_none() {
            let removal = NewContent { path: &lossy(change.path), is_new: false, added_text: "" };
            return keep_out(&removal).map_or(Verdict::Remove, Verdict::KeepOut);
        }
        let after = match content(&file) {
            Ok(after) => after,
            Err(error) => return Verdict::KeepOut(format!("it cannot be read: {error}")),
        };
        if before.as_ref() == Some(&after) {
            return Verdict::Add;
        }
        let added_text = added_lines(before.as_deref().unwrap_or_default(), &after);
        let content = NewContent {
            path: &lossy(change.path),
            is_new: before.is_none(),
            added_text: &added_text,
        };
        keep_out(&content).map_or(Verdict::Add, Verdict::KeepOut)
    }
}

/// What git would store for a file or a link.
pub(super) fn content(path: &Path) -> io::Result<Vec<u8>> {
    match path.symlink_metadata()?.file_type() {
        kind if kind.is_symlink() => Ok(path.read_link()?.into_os_string().into_encoded_bytes()),
        kind if kind.is_file() => read_up_to(File::open(path)?, LARGEST_VETTED as u64),
        _ => Err(io::Error::other("not a regular file")),
    }
}

fn added_lines(before: &[u8], after: &[u8]) -> String {
    let (before, after) = (String::from_utf8_lossy(before), String::from_utf8_lossy(after));
    let known: HashSet<&str> = before.lines().collect();
    after.lines().filter(|line| !known.contains(line)).flat_map(|line| [line, "\n"]).collect()
}
