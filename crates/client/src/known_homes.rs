//! The list of this user's homes, by which a tool finds daemons other than its own.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Home};

impl Home {
    /// The homes that a daemon has served for this user, in order of path. Some may have gone since.
    pub fn known() -> Result<Vec<Self>, Error> {
        let list = list_file()?;
        read(&list).map_err(Error::io("read", &list))?.iter().map(Self::at).collect()
    }

    /// Adds this home to [`Home::known`], and drops those that have gone.
    pub fn make_known(&self) -> Result<(), Error> {
        let list = list_file()?;
        add(&list, self.path()).map_err(Error::io("write", &list))
    }
}

fn list_file() -> Result<PathBuf, Error> {
    let named =
        |variable| std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let state = named("XDG_STATE_HOME")
        .or_else(|| named("LOCALAPPDATA").filter(|_| cfg!(windows)))
        .or_else(|| Some(std::env::home_dir()?.join(".local").join("state")));
    Ok(state.ok_or(Error::NoHome)?.join("cadre").join("homes.json"))
}

fn read(list: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let mut file = match File::open(list) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
        opened => opened?,
    };
    file.lock_shared()?;
    parse(&mut file)
}

fn add(list: &Path, home: &Path) -> io::Result<()> {
    fs::create_dir_all(list.parent().unwrap_or(list))?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(list)?;
    file.lock()?;
    let mut homes = parse(&mut file)?;
    homes.retain(|home| home.is_dir());
    homes.insert(home.to_owned());
    let text = serde_json::to_string_pretty(&homes)? + "\n";
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(text.as_bytes())
}

/// A damaged list counts as empty, since each daemon adds itself again when it starts.
fn parse(file: &mut File) -> io::Result<BTreeSet<PathBuf>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(serde_json::from_slice(&bytes).unwrap_or_default())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn homes_added_at_once_are_all_kept_until_they_go() {
        let folder = tempfile::tempdir().unwrap();
        let list = folder.path().join("homes.json");
        fs::write(&list, "[\"damaged").unwrap();
        let mut homes: BTreeSet<_> = (0..8).map(|n| folder.path().join(n.to_string())).collect();
        std::thread::scope(|scope| {
            for home in &homes {
                fs::create_dir(home).unwrap();
                scope.spawn(|| add(&list, home).unwrap());
            }
        });
        assert_eq!(read(&list).unwrap(), homes);

        fs::remove_dir(homes.pop_first().unwrap()).unwrap();
        add(&list, homes.first().unwrap()).unwrap();
        assert_eq!(read(&list).unwrap(), homes);
    }
}
