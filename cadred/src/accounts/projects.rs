//! The repositories that members may work on. Everything here blocks.
//!
//! They are listed one by one, since a run can read all of its repository, and since Cadre's git
//! obeys the configuration of whichever repository it finds.

use std::path::{Path, PathBuf};

use cadre_repository::Project;
use cadre_store::Accounts;

use super::real;
use crate::error::{Error, Result};

/// `folder` as the list holds it, if it is the top of a repository.
pub(crate) fn top(folder: &Path) -> Result<PathBuf> {
    let project = Project::open(folder).map_err(|error| Error::Invalid(error.to_string()))?;
    if !project.subfolder.is_empty() {
        return Err(Error::Invalid(format!(
            "A run on {} can read all of its repository. To share that, give {}.",
            folder.display(),
            project.root.display()
        )));
    }
    Ok(project.root)
}

/// `folder` with no link left in it, if it belongs to a shared repository.
pub(crate) fn require_shared(accounts: &Accounts, folder: &Path) -> Result<PathBuf> {
    // One answer for a folder that is missing and one that is closed, so as not to say which exist.
    let refusal = || not_shared(folder);
    let found = real(folder).ok_or_else(refusal)?;
    let git_dir = |folder: &Path| Some(Project::open(folder).ok()?.git_dir);
    let mut around = accounts
        .projects
        .iter()
        .filter(|root| real(root).is_some_and(|root| found.starts_with(root)));
    let is_shared =
        around.any(|root| git_dir(root).is_some_and(|shared| git_dir(&found) == Some(shared)));
    if is_shared { Ok(found) } else { Err(refusal()) }
}

pub(crate) fn not_shared(folder: &Path) -> Error {
    Error::Denied(format!(
        "{} is not in a repository that is shared with members. The owner can share one with \
         `cadrectl team project add DIR`.",
        folder.display()
    ))
}
