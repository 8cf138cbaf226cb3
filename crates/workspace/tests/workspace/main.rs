#![expect(clippy::unwrap_used, reason = "helpers that only tests call")]

mod edits;
mod encodings;
mod exactness;
mod finding;
mod guards;
mod operations;
mod patches;
mod paths;
mod reading;
mod secrets;
mod symbols;

use std::fs;
use std::path::PathBuf;

use cadre_workspace::{Change, FileError, Files, Rules};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

struct Project {
    folder: TempDir,
    files: Files,
}

impl Project {
    fn of(contents: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let rules = Rules {
            protect_cadre_dir: true,
            read_only: vec!["node_modules".to_owned()],
            ..Rules::default()
        };
        let project = Self { files: Files::open(folder.path(), rules).unwrap(), folder };
        for (path, content) in contents {
            project.put(path, content);
        }
        project
    }

    fn at(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), content).unwrap();
    }

    fn get(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    /// Each is applied twice, which must be harmless.
    fn apply(&self, changes: &[Change]) {
        changes.iter().flat_map(|it| [it, it]).for_each(|it| self.files.apply(it).unwrap());
    }

    fn write(&self, path: &str, content: &str) -> Result<Vec<u8>, FileError> {
        self.files.apply(&self.files.plan_write(path, content)?)?;
        Ok(fs::read(self.at(path)).unwrap())
    }

    fn edit(
        &self,
        path: &str,
        old: &str,
        new: &str,
        line: Option<usize>,
    ) -> Result<Vec<u8>, FileError> {
        self.files.apply(&self.files.plan_edit(path, old, new, line)?)?;
        Ok(fs::read(self.at(path)).unwrap())
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
