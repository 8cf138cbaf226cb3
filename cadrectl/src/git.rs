//! Running git in a repository that we made ourselves.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::error::{Error, Result};

pub(crate) fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // Inside a git hook these would point at the user's own repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        git.env_remove(variable);
    }
    git.current_dir(folder);
    git
}

pub(crate) fn run(folder: &Path, arguments: &[&str]) -> Result {
    match command(folder).args(arguments).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            Err(Error::new(format!("git failed: {}", String::from_utf8_lossy(&output.stderr))))
        }
        Err(error) => {
            Err(Error::new(format!("cannot run git: {error}"))
                .hint("install git, and put it on PATH"))
        }
    }
}

/// Makes an empty folder a repository whose one commit holds `files`.
pub(crate) fn init<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>,
) -> Result {
    // Its own settings, so that the user's identity, signing and hooks are neither needed nor used.
    let steps: [&[&str]; 5] = [
        &["init", "--quiet"],
        &["config", "user.name", "Cadre"],
        &["config", "user.email", "cadre@cadre.invalid"],
        &["config", "commit.gpgsign", "false"],
        &["config", "core.hooksPath", ".git/no-hooks"],
    ];
    steps.iter().try_for_each(|arguments| run(folder, arguments))?;
    commit(folder, files, "Start the project")
}

/// Writes `files`, and commits them with any other changes.
pub(crate) fn commit<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>,
    message: &str,
) -> Result {
    for (name, content) in files {
        let file = folder.join(name);
        let written = fs::create_dir_all(file.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&file, content));
        written.map_err(Error::file("write", &file))?;
    }
    run(folder, &["add", "--force", "."])?;
    run(folder, &["commit", "--quiet", "--message", message])
}
