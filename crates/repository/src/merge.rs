//! Works out a merge away from every checkout, so that a conflict or a crash leaves no trace in one.

use crate::git::{Git, fields_and_path, listing, lossy, records};
use crate::history::History;
use crate::{Error, Result, files};

pub(crate) enum Outcome {
    AlreadyMerged,
    FastForward,
    /// A new commit with both parents, which no branch points to yet.
    Merged(String),
    /// A tree whose conflicting files hold markers.
    Conflicts {
        tree: String,
        paths: Vec<String>,
    },
}

/// `name` is what conflict markers and errors call the commit `theirs`.
pub(crate) fn work_out(git: &Git, ours: &str, theirs: &str, name: &str) -> Result<Outcome> {
    let history = History::of(git);
    let bases = history.merge_bases(ours, theirs)?;
    match bases.as_slice() {
        [] => return Err(Error::Unrelated(name.to_owned())),
        [base] if base == theirs => return Ok(Outcome::AlreadyMerged),
        [base] if base == ours => return Ok(Outcome::FastForward),
        _ => {}
    }

    // `merge-tree --write-tree` does this without a folder, but only from git 2.38.
    let scratch =
        tempfile::tempdir().map_err(Error::io("create a folder in", &std::env::temp_dir()))?;
    let folder = scratch.path().join("files");
    files::create_dir(&folder)?;
    let git = git.on_own_tree(git.git_dir(), &folder).with_index(&scratch.path().join("index"));
    git.call(["read-tree", ours]).run()?;
    let clean =
        git.call(["merge-recursive"]).args(&bases).args(["--", ours, theirs]).answer()?.is_some();
    if clean {
        let tree = git.call(["write-tree"]).line()?;
        return Ok(Outcome::Merged(
            history.commit(&tree, &[ours, theirs], &format!("Merge {name}"))?.id,
        ));
    }

    let unmerged = git.call(["ls-files", "--unmerged", "-z"]).bytes()?;
    let mut paths: Vec<&[u8]> =
        records(&unmerged).filter_map(fields_and_path).map(|(_, path)| path).collect();
    paths.dedup();
    let (present, absent): (Vec<&[u8]>, Vec<&[u8]>) = paths.iter().partition(|path| {
        folder.join(files::path_from(path)).symlink_metadata().is_ok_and(|file| !file.is_dir())
    });
    git.call(["update-index", "--force-remove", "-z", "--stdin"]).input(&listing(absent)).run()?;
    git.call(["update-index", "--add", "--replace", "-z", "--stdin"])
        .input(&listing(present))
        .run()?;
    Ok(Outcome::Conflicts {
        tree: git.call(["write-tree"]).line()?,
        paths: paths.into_iter().map(lossy).collect(),
    })
}
