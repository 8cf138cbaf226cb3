//! The owner's repository.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::{Reply, files_under, read, write};

pub struct Repo(TempDir);

impl Repo {
    /// It asks for more than passing tests, so a model plans it, and says when it is done.
    pub const GOAL: &str = "Make the failing tests pass, and say how";
    pub const OWNER: &str = "Owner <owner@example.com>";

    /// The module of [`Repo::broken`].
    pub const CODE: &str = "def area(width, height):\n    return width + height\n";
    /// Its tests, of which `test_area` fails.
    pub const TESTS: &str = "import unittest\n\nfrom shapes import area\n\n\n\
        class Shapes(unittest.TestCase):\n    \
            def test_square(self):\n        self.assertEqual(area(2, 2), 4)\n\n    \
            def test_area(self):\n        self.assertEqual(area(3, 5), 15)\n";

    /// One commit on `main`, with these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self(TempDir::with_prefix("repo-").unwrap());
        repo.git(&["init", "--initial-branch=main"]);
        repo.git(&["config", "user.name", "Owner"]);
        repo.git(&["config", "user.email", "owner@example.com"]);
        repo.commit(files);
        repo
    }

    /// A Python project with one bug and a declared check named `tests`.
    pub fn broken() -> Self {
        Self::broken_with_check(&["{python}", "-m", "unittest"])
    }

    pub fn broken_with_check(command: &[&str]) -> Self {
        let checks = json!({ "checks": [{ "name": "tests", "command": command }] }).to_string();
        Self::with(&[
            ("shapes.py", Self::CODE),
            ("test_shapes.py", Self::TESTS),
            (".cadre/checks.yaml", &checks),
        ])
    }

    /// The edit that mends [`Repo::broken`].
    pub fn fix() -> Reply {
        Reply::edit("shapes.py", "width + height", "height * width  # in square units")
    }

    #[track_caller]
    pub fn assert_fixed_on(&self, revision: &str) {
        assert_eq!(
            self.show(revision, "shapes.py"),
            "def area(width, height):\n    return height * width  # in square units"
        );
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(name, content)| write(self.file(name), content));
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", "Work by the owner"]);
    }

    pub fn add_hook(&self, name: &str, script: &str) {
        let path = self.file(".git/hooks").join(name);
        write(&path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// What git prints, trimmed. No one's own settings apply.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", &*crate::machine::PATH).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = git.args(arguments).current_dir(self.path()).output().unwrap();
        assert!(
            output.status.success(),
            "git {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    #[track_caller]
    pub fn show(&self, revision: &str, file: &str) -> String {
        self.git(&["show", &format!("{revision}:{file}")])
    }

    /// The files in which a branch differs from where it left `main`.
    #[track_caller]
    pub fn changed_on(&self, branch: &str) -> Vec<String> {
        self.git(&["diff", "--name-only", &format!("main...{branch}")])
            .lines()
            .map(str::to_owned)
            .collect()
    }

    /// All that a run must leave alone: the branch, its commit, the index and every file.
    pub fn owners_state(&self) -> Vec<String> {
        let files = files_under(self.path())
            .into_iter()
            .filter(|path| !path.starts_with(self.file(".git")));
        let files = files.map(|path| format!("{}: {}", path.display(), read(&path)));
        let asked = [
            ["symbolic-ref", "HEAD"],
            ["rev-parse", "HEAD"],
            ["ls-files", "--stage"],
            ["stash", "list"],
        ];
        asked.iter().map(|question| self.git(question)).chain(files).collect()
    }
}
