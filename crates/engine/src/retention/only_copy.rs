//! The one rule for removing a run's folder: what has no other copy stays, and so does what cannot
//! be compared. It goes by content, and never by time.

use std::path::Path;

use cadre_repository::Project;
use cadre_store::Run;

use crate::delivery::{Digests, digests};
use crate::folder::{Kind, ORIGINALS, WORKSPACE, lanes};
use crate::state::Engine;
use crate::step_keys;

impl Engine {
    /// Says what in a run's folder may exist nowhere else, if anything does. Blocks.
    pub(super) fn only_copy(&self, run: &Run) -> cadre_store::Result<Option<String>> {
        let (by_products, report) = self.store.read_blocking(|read| {
            Ok((read.step(&run.id, step_keys::BY_PRODUCTS)?, read.report(&run.id)?))
        })?;
        let (folder, workspace) = (self.run_dir(&run.id), self.workspace_dir(&run.id));
        let left_out = report.and_then(|report| report.kept_out.into_iter().next());
        if let Some(file) = left_out.filter(|_| run.project.is_some() && workspace.exists()) {
            return Ok(Some(uncommitted(&file.path, &workspace)));
        }
        let found = find(run, &folder, &by_products.unwrap_or_default());
        Ok(found.unwrap_or_else(|error| Some(format!("its files could not be checked: {error}"))))
    }
}

fn find(
    run: &Run,
    folder: &Path,
    by_products: &Digests,
) -> cadre_repository::Result<Option<String>> {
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
    let Some(mut changed) = digests(&workspace, changed) else {
        return Ok(Some(format!(
            "{} has too many uncommitted files to compare",
            workspace.display()
        )));
    };
    // Such as a generated version file that was copied in.
    let owners = digests(&project.root, changed.keys().cloned().collect()).unwrap_or_default();
    changed.retain(|path, digest| {
        let has_a_copy = digest.is_some() && owners.get(path) == Some(digest);
        !has_a_copy && by_products.get(path) != Some(digest)
    });
    Ok(changed.keys().next().map(|path| uncommitted(path, &workspace)))
}

fn uncommitted(path: &str, workspace: &Path) -> String {
    format!(
        "{path} is not on its branch; take what you need from {}, and delete that",
        workspace.display()
    )
}

/// A scratch folder's `.git` only points to its history.
pub(super) fn has_entries(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|entries| entries.flatten().any(|it| it.file_name() != ".git"))
}
