//! Folders, as the feed names and finds them.

use std::path::{Path, PathBuf};

use crate::status::Presence;

/// Where systems mount drives that come and go.
const MOUNTS: [&str; 4] = ["/Volumes", "/media", "/run/media", "/mnt"];

/// Each folder's short name, or its whole path if another has the same short name.
pub(crate) fn unique(folders: &[&Path], short: impl Fn(&Path) -> String) -> Vec<String> {
    let names: Vec<_> = folders.iter().map(|folder| short(folder)).collect();
    let choose = |(folder, name): (&&Path, &String)| match names
        .iter()
        .filter(|other| *other == name)
        .count()
    {
        1 => name.clone(),
        _ => folder.display().to_string(),
    };
    folders.iter().zip(&names).map(choose).collect()
}

pub(crate) fn last_part(folder: &Path) -> String {
    folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned()
}

pub(crate) fn presence(folder: &Path) -> Presence {
    let user = PathBuf::from(std::env::var_os("USER").unwrap_or_default());
    let holds_drives = |it: &Path| {
        MOUNTS.iter().any(|mount| it == Path::new(mount) || it == Path::new(mount).join(&user))
    };
    match folder.ancestors().find(|it| it.is_dir()) {
        Some(nearest) if nearest == folder => Presence::Present,
        Some(nearest) if !holds_drives(nearest) => Presence::Missing,
        // On Windows, not even the drive's letter is there.
        _ => Presence::Drive,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_folders_with_the_same_name_go_by_their_paths() {
        let folders = ["/a/app", "/b/app", "/a/site"].map(Path::new);
        assert_eq!(unique(&folders, last_part), ["/a/app", "/b/app", "site"]);
    }
}
