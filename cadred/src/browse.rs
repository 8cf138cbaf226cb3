//! Looking into a run's folders, which agents and their code have written. Everything here blocks.

use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, OpenOptions};

use crate::error::{Error, Result};

const MOST_FILES: usize = 2000;
const MOST_ENTRIES: usize = 10 * MOST_FILES;
const LARGEST_MB: u64 = 2;
const UNLISTED: [&str; 4] = [".git", "node_modules", ".venv", "__pycache__"];

pub(crate) struct Entry {
    pub(crate) path: String,
    pub(crate) size: u64,
    pub(crate) modified: Option<SystemTime>,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) files: Vec<Entry>,
    pub(crate) truncated: bool,
}

/// A folder that no path or link leads out of. One that is not there has no files.
pub(crate) struct Folder(Option<Dir>);

impl Folder {
    /// `within` is resolved under `top`, since a check could have put a link in its place.
    pub(crate) fn open(top: &Path, within: &str) -> Self {
        let top = Dir::open_ambient_dir(top, ambient_authority());
        Self(top.and_then(|top| top.open_dir(format!("./{within}"))).ok())
    }

    /// Regular files, those nearest the top being kept when there are too many.
    pub(crate) fn list(&self) -> Listing {
        let mut listing = Listing::default();
        let Some(top) = &self.0 else { return listing };
        let (mut ahead, mut seen) = (VecDeque::from([String::new()]), 0);
        'walk: while let Some(folder) = ahead.pop_front() {
            for entry in top.read_dir(format!("./{folder}")).into_iter().flatten().flatten() {
                seen += 1;
                if seen > MOST_ENTRIES || listing.files.len() == MOST_FILES {
                    listing.truncated = true;
                    break 'walk;
                }
                let (Ok(name), Ok(metadata)) = (entry.file_name().into_string(), entry.metadata())
                else {
                    continue;
                };
                if UNLISTED.contains(&name.as_str()) {
                    continue;
                }
                let path = format!("{folder}{name}");
                if metadata.is_dir() {
                    ahead.push_back(path + "/");
                } else if metadata.is_file() {
                    let modified = metadata.modified().ok().map(|time| time.into_std());
                    listing.files.push(Entry { path, size: metadata.len(), modified });
                }
            }
        }
        listing.files.sort_by(|a, b| a.path.cmp(&b.path));
        listing
    }

    pub(crate) fn read(&self, path: &str) -> Result<Vec<u8>> {
        let missing = || Error::NotFound(format!("The run has no file `{path}`."));
        let file = self.open_regular(path).ok_or_else(missing)?;
        let (mut content, limit) = (Vec::new(), LARGEST_MB << 20);
        let size = file.take(limit + 1).read_to_end(&mut content);
        if size.map_err(Error::io("read", Path::new(path)))? as u64 > limit {
            return Err(Error::WrongState(format!(
                "`{path}` is over {LARGEST_MB} MB. Open it in the workspace that `cadrectl show` names."
            )));
        }
        Ok(content)
    }

    /// A pipe is refused without waiting on it.
    fn open_regular(&self, path: &str) -> Option<File> {
        if path.split(['/', '\\']).any(|name| name.eq_ignore_ascii_case(".git")) {
            return None;
        }
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        let file = self.0.as_ref()?.open_with(path, options.read(true)).ok()?;
        file.metadata().ok()?.is_file().then_some(file)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn only_regular_files_inside_the_folder_are_shown() {
        let root = tempfile::tempdir().unwrap();
        let (top, secret) = (root.path().join("workspace"), root.path().join("secret"));
        fs::create_dir_all(top.join("src")).unwrap();
        for file in [&secret, &top.join("src/a.py"), &top.join(".git")] {
            fs::write(file, "text").unwrap();
        }
        symlink(&secret, top.join("link")).unwrap();
        symlink("..", top.join("up")).unwrap();
        assert!(
            std::process::Command::new("mkfifo").arg(top.join("pipe")).status().unwrap().success()
        );

        let folder = Folder::open(&top, "");
        let listed: Vec<_> = folder.list().files.into_iter().map(|it| (it.path, it.size)).collect();
        assert_eq!(listed, [("src/a.py".to_owned(), 4)]);
        assert_eq!(folder.read("src/a.py").unwrap(), b"text");
        for path in
            ["../secret", secret.to_str().unwrap(), "link", "up/secret", ".git", "pipe", "src", ""]
        {
            assert!(matches!(folder.read(path), Err(Error::NotFound(_))), "{path}");
        }
        assert!(Folder::open(&top, "up").list().files.is_empty());
    }

    #[test]
    fn too_much_is_said_to_be_too_much() {
        let top = tempfile::tempdir().unwrap();
        for number in 0..MOST_FILES {
            fs::write(top.path().join(number.to_string()), "").unwrap();
        }
        fs::write(top.path().join("large"), vec![0; (LARGEST_MB << 20) as usize + 1]).unwrap();
        let folder = Folder::open(top.path(), "");
        let listing = folder.list();
        assert_eq!((listing.files.len(), listing.truncated), (MOST_FILES, true));
        assert!(matches!(folder.read("large"), Err(Error::WrongState(_))));
    }
}
