use std::path::PathBuf;

use parking_lot::Mutex;

/// The latest folder and commit that were measured, with their size. A start follows its forecast,
/// and walking a large project takes seconds.
#[derive(Default)]
pub(crate) struct Sizes(Mutex<Option<((PathBuf, String), u64)>>);

impl Sizes {
    /// Bytes of source and text. Blocks.
    pub(crate) fn of(&self, folder: PathBuf, commit: String) -> u64 {
        let place = (folder, commit);
        let known = self.0.lock().clone().filter(|(it, _)| *it == place && !place.1.is_empty());
        let bytes = known.map_or_else(|| cadre_workspace::size(&place.0).bytes, |(_, it)| it);
        *self.0.lock() = Some((place, bytes));
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_walked_once_for_a_commit() {
        let (sizes, folder) = (Sizes::default(), tempfile::tempdir().unwrap());
        let size_after_writing = |text: &str, commit: &str| {
            std::fs::write(folder.path().join("a.py"), text).unwrap();
            sizes.of(folder.path().to_owned(), commit.to_owned())
        };
        assert_eq!(size_after_writing("1", "first"), 1);
        assert_eq!(size_after_writing("12", "first"), 1);
        assert_eq!(size_after_writing("123", "second"), 3);
    }
}
