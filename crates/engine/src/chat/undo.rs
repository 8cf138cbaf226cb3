//! Taking back a turn's edits. A file is put back only if it still holds what the turn left in it,
//! so nothing that the owner has written since is lost.

use std::path::Path;

use cadre_store::{EventKind, Origin, Reader, Undone};
use cadre_workspace::Files;

use super::control::{at_rest, unopenable};
use super::{Message, open};
use crate::delivery::{Edit, Edits};
use crate::error::Error;
use crate::folder::ORIGINALS;
use crate::state::Engine;
use crate::{prompts, step_keys};

impl Engine {
    /// Takes back the edits of the latest turn that has any left.
    pub async fn undo(&self, id: &str) -> Result<Undone, Error> {
        let _alone = self.undoing.lock().await;
        let record = self.record(id).await?;
        let (id, latest) = (record.id.clone(), at_rest(&record)?.turns);
        let found = self.store.read(move |read| latest_edits(read, &id, latest)).await?;
        let (turn, edits) =
            found.ok_or_else(|| Error::WrongState("there are no edits to take back".to_owned()))?;
        let run = open(self, &record).await.map_err(unopenable)?;
        let originals = run.dir().join(ORIGINALS);
        let undone =
            run.folder.change(move |files| put_back(files, &originals, turn, edits)).await?;

        let noted = self.store.write(move |txn| {
            let id = &record.id;
            txn.put_step(id, &step_keys::edits(turn), &Edits::new())?;
            if !undone.restored.is_empty() {
                let mut next = Message::load(txn.read(), id, latest + 1)?;
                next.news.push(prompts::UNDONE.fill(&[("paths", &undone.restored.join(", "))]));
                txn.put_step(id, &step_keys::message(latest + 1), &next)?;
            }
            txn.add_event(id, Origin::default(), EventKind::Undone(undone.clone()))?;
            Ok(undone)
        });
        Ok(noted.await?)
    }
}

fn latest_edits(
    read: Reader<'_>,
    chat: &str,
    latest: u32,
) -> cadre_store::Result<Option<(u32, Edits)>> {
    for turn in (1..=latest).rev() {
        if let Some(edits) =
            read.step::<Edits>(chat, &step_keys::edits(turn))?.filter(|it| !it.is_empty())
        {
            return Ok(Some((turn, edits)));
        }
    }
    Ok(None)
}

/// Safe to repeat after a crash or an error.
fn put_back(files: &Files, originals: &Path, turn: u32, edits: Edits) -> Result<Undone, Error> {
    let mut undone = Undone { turn, ..Undone::default() };
    for (path, edit) in edits {
        if files.digest(&path) == edit.before {
            undone.restored.push(path);
        } else if is_as_left(files, &path, &edit) {
            let failed = |cause: &dyn std::error::Error| {
                Error::WrongState(format!("cannot put {path} back: {cause}"))
            };
            let original = edit.before.map(|digest| std::fs::read(originals.join(digest)));
            let original = original.transpose().map_err(|error| failed(&error))?;
            files
                .put_back(&path, original.as_deref(), edit.mode)
                .map_err(|error| failed(&error))?;
            undone.restored.push(path);
        } else {
            undone.kept.push(path);
        }
    }
    Ok(undone)
}

fn is_as_left(files: &Files, path: &str, edit: &Edit) -> bool {
    edit.written.contains(&files.digest(path))
}
