use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cadre_repository::{Checkout, Project};
use tempfile::TempDir;

pub(crate) const BRANCH: &str = "cadre/run";
pub(crate) const POEM: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";

/// An owner's repository with one commit, and room beside it for worktrees.
pub(crate) struct Rig {
    temp: TempDir,
    pub(crate) repo: PathBuf,
    pub(crate) base: String,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(&[]).unwrap()
    }

    /// `None` if this git does not know the options.
    pub(crate) fn with(init_options: &[&str]) -> Option<Self> {
        let temp = tempfile::tempdir().unwrap();
        let repo = dunce::canonicalize(temp.path()).unwrap().join("the owner's prøject");
        fs::create_dir(&repo).unwrap();
        try_git(&repo, &[&["init", "-b", "main"], init_options].concat()).ok()?;
        for (name, value) in [
            ("user.name", "Owner"),
            ("user.email", "owner@example.com"),
            ("core.autocrlf", "false"),
        ] {
            git(&repo, &["config", name, value]);
        }
        let base = commit(
            &repo,
            &[("poem.txt", POEM), ("src/lib.py", "x = 1\n"), (".gitignore", "*.log\n")],
        );
        Some(Self { temp, repo, base })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.temp.path()).unwrap().join(name)
    }

    pub(crate) fn project(&self) -> Project {
        Project::open(&self.repo).unwrap()
    }

    pub(crate) fn checkout(&self) -> Checkout {
        self.project().checkout(self.path("run/workspace"), BRANCH, &self.base).unwrap()
    }

    /// The bytes of the owner's files, index, configuration and branch.
    pub(crate) fn owners_state(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = [".git/index", ".git/config", ".git/HEAD", ".git/refs/heads/main"]
            .map(String::from)
            .to_vec();
        files.extend(
            git(&self.repo, &["ls-files", "--cached", "--others"]).lines().map(String::from),
        );
        files
            .into_iter()
            .map(|file| (file.clone().into(), fs::read(self.repo.join(file)).unwrap_or_default()))
            .collect()
    }
}

fn try_git(dir: &Path, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new("git");
    command
        .current_dir(dir)
        .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
    let output =
        command.args(["-c", "protocol.file.allow=always"]).args(arguments).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

#[track_caller]
pub(crate) fn git(dir: &Path, arguments: &[&str]) -> String {
    try_git(dir, arguments).unwrap()
}

pub(crate) fn write(dir: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        let path = dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

#[track_caller]
pub(crate) fn read(dir: &Path, path: &str) -> String {
    fs::read_to_string(dir.join(path)).unwrap()
}

/// A commit by the owner.
pub(crate) fn commit(dir: &Path, files: &[(&str, &str)]) -> String {
    write(dir, files);
    git(dir, &["add", "-A"]);
    git(dir, &["commit", "--allow-empty", "-m", "By the owner"]);
    git(dir, &["rev-parse", "HEAD"])
}

/// A commit by an agent.
#[track_caller]
pub(crate) fn work(checkout: &Checkout, files: &[(&str, &str)]) -> String {
    write(checkout.dir(), files);
    checkout.commit_all("By an agent", &|_| None).unwrap().commit.unwrap().id
}

pub(crate) fn changed_paths(checkout: &Checkout, from: &str, to: &str) -> Vec<String> {
    checkout.changes(from, to).unwrap().into_iter().map(|change| change.path).collect()
}

pub(crate) fn skip(what: &str) {
    assert!(
        std::env::var_os("CADRE_TESTS_STRICT").is_none_or(|strict| strict != "1"),
        "{what} is missing"
    );
    eprintln!("skipped: {what} is missing");
}
