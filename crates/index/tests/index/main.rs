//! The index, on small projects in temporary folders.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod cache;
mod evidence;
mod map;
mod passages;

use std::fs;

use cadre_index::{Clues, Ranking};
use cadre_workspace::{Files, Rules};
use tempfile::TempDir;

struct Project {
    folder: TempDir,
    files: Files,
}

impl Project {
    fn of(contents: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let project = Self { files: Files::open(folder.path(), Rules::default()).unwrap(), folder };
        contents.iter().for_each(|(path, content)| project.put(path, content));
        project
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn rank(&self, task: &str) -> Ranking {
        cadre_index::rank(&self.files, Clues::of(task), None)
    }
}

/// The path and symbol of the best passage.
fn best(ranking: &Ranking) -> String {
    let excerpts = ranking.likely(10_000);
    excerpts.first().map(|it| format!("{} {}", it.path, it.symbol)).unwrap_or_default()
}
