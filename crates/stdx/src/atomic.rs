//! Writing a file so that a crash leaves the old content or the new, never a part of either.
//!
//! The content goes into a draft beside the file. The draft is synced, and then renamed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

/// Who may read and write the file.
#[derive(Clone, Copy)]
pub enum Mode {
    /// Only its owner, if it is new. A file that is replaced keeps its permissions.
    Private,
    /// Whoever the umask allows, if it is new. A file that is replaced keeps its permissions.
    Umask,
    /// These Unix permission bits, whether or not it is new.
    Exactly(u32),
}

/// Writes `path`, in place of any file or link that is there.
pub fn replace(path: &Path, content: impl Read, mode: Mode) -> io::Result<()> {
    Ok(fill(draft_beside(path, mode)?, path, content, mode)?.persist(path).map(drop)?)
}

/// Like [`replace`], for a path with only one writer. The draft has a fixed name, so one that a crash
/// left is cleared by the next write.
pub fn replace_via(draft: &Path, path: &Path, content: impl Read, mode: Mode) -> io::Result<()> {
    clear(draft)?;
    let draft =
        NamedTempFile::from_parts(create_new(draft, mode)?, TempPath::try_from_path(draft)?);
    Ok(fill(draft, path, content, mode)?.persist(path).map(drop)?)
}

/// Like [`replace_via`], but makes `path` a symbolic link to `target`.
pub fn link_via(draft: &Path, path: &Path, target: &Path) -> io::Result<()> {
    clear(draft)?;
    cfg_select! {
        unix => std::os::unix::fs::symlink(target, draft)?,
        _ => std::os::windows::fs::symlink_file(target, draft)?,
    }
    fs::rename(draft, path)
}

/// Saves a private file that people also edit, and makes its folder if need be. A link is followed,
/// so that a file kept among the owner's dotfiles stays linked.
pub fn save(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(folder_of(&target)?)?;
    replace(&target, content, Mode::Private)
}

/// Writes `path`, or fails with [`ErrorKind::AlreadyExists`].
pub fn create(path: &Path, content: impl Read, mode: Mode) -> io::Result<()> {
    Ok(fill(draft_beside(path, mode)?, path, content, mode)?.persist_noclobber(path).map(drop)?)
}

/// Sets Unix permission bits. Windows keeps only whether the owner may write.
pub fn set_mode(path: &Path, bits: u32) -> io::Result<()> {
    let permissions = cfg_select! {
        unix => std::os::unix::fs::PermissionsExt::from_mode(bits),
        _ => {{
            let mut permissions = path.metadata()?.permissions();
            permissions.set_readonly(bits & 0o200 == 0);
            permissions
        }}
    };
    fs::set_permissions(path, permissions)
}

fn folder_of(path: &Path) -> io::Result<&Path> {
    Ok(path.parent().ok_or(ErrorKind::InvalidInput)?)
}

fn clear(draft: &Path) -> io::Result<()> {
    match fs::remove_file(draft) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

fn draft_beside(path: &Path, mode: Mode) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder_of(path)?, |draft| create_new(draft, mode))
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn create_new(path: &Path, mode: Mode) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    if !matches!(mode, Mode::Umask) {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options.write(true).create_new(true).open(path)
}

/// Makes `draft` ready to take the place of `path`.
fn fill(
    mut draft: NamedTempFile,
    path: &Path,
    mut content: impl Read,
    mode: Mode,
) -> io::Result<NamedTempFile> {
    match (mode, path.symlink_metadata()) {
        (Mode::Exactly(bits), _) => set_mode(draft.path(), bits)?,
        (_, Ok(old)) if old.is_file() => draft.as_file().set_permissions(old.permissions())?,
        _ => {}
    }
    io::copy(&mut content, draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn state(path: &Path) -> (String, u32) {
        (fs::read_to_string(path).unwrap(), path.metadata().unwrap().permissions().mode() & 0o777)
    }

    #[test]
    fn a_write_that_fails_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let (file, draft) = (folder.path().join("file"), folder.path().join("draft"));
        create(&file, "old".as_bytes(), Mode::Private).unwrap();
        fs::write(&draft, "left by a crash").unwrap();
        // Reading a folder fails, as a full disk would, after some of the content is written.
        let failing = || "new".as_bytes().chain(File::open(folder.path()).unwrap());

        replace(&file, failing(), Mode::Umask).unwrap_err();
        replace_via(&draft, &file, failing(), Mode::Umask).unwrap_err();
        let refusal = create(&file, "new".as_bytes(), Mode::Umask).unwrap_err();

        assert_eq!(refusal.kind(), ErrorKind::AlreadyExists);
        assert_eq!(state(&file), ("old".to_owned(), 0o600));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn only_saving_goes_through_a_link_and_it_keeps_the_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        replace(&file, "old".as_bytes(), Mode::Exactly(0o664)).unwrap();
        symlink(&file, &link).unwrap();

        save(&link, b"saved").unwrap();
        replace(&link, "replaced".as_bytes(), Mode::Private).unwrap();

        assert_eq!(state(&file), ("saved".to_owned(), 0o664));
        assert_eq!(state(&link), ("replaced".to_owned(), 0o600));
    }
}
