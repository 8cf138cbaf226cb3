//! Keeps what a change replaces, where there is no commit to go back to.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;

use cadre_workspace::{Change, FileError, Files};
use serde::{Deserialize, Serialize};

use crate::folder::ORIGINALS;
use crate::halt::Flow;
use crate::run::Scope;

/// By path.
pub(crate) type Edits = BTreeMap<String, Edit>;

/// Digests of one file. `None` is no file.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Edit {
    pub(crate) before: Option<String>,
    /// Each content that the agent gave it.
    pub(crate) written: BTreeSet<Option<String>>,
    /// Its permissions before, for if it is removed.
    pub(crate) mode: Option<u32>,
}

impl Scope<'_> {
    pub(super) async fn keep_original(&self, change: &Change) -> Flow<Result<(), FileError>> {
        let Some(journal) = &self.run.policy.undo_journal else { return Ok(Ok(())) };
        let journal = self.run_wide(journal);
        let mut edits: Edits = journal.stored().await?.unwrap_or_default();
        let edit = edits.entry(change.path.clone()).or_default();
        if !edit.written.contains(&change.before) {
            *edit = Edit { before: change.before.clone(), ..Edit::default() };
            if let Some(digest) = &change.before {
                let (path, copy) =
                    (change.path.clone(), self.run.dir().join(ORIGINALS).join(digest));
                let keep = move |files: &Files| {
                    files.bytes(&path).map(|bytes| save(&copy, &bytes).map(|()| files.mode(&path)))
                };
                match self.folder.read(keep).await {
                    Ok(mode) => edit.mode = mode?,
                    Err(unreadable) => return Ok(Err(unreadable)),
                }
            }
        }
        edit.written.insert(change.after.clone());
        journal.finish(edits, None).await.map(Ok)
    }
}

fn save(copy: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = copy.with_extension("new");
    copy.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut options = std::fs::OpenOptions::new();
    // The original may hold a key, and may have been its owner's alone.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    std::fs::rename(draft, copy)
}
