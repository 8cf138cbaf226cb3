//! An owner whose `origin` is a bare repository and a mock of GitHub's API.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use cadre_tests::*;

use crate::queue::{add, creating, project, reaches, user};

/// Git is told to go to a folder instead, and the API is on loopback.
pub(crate) const HOST: &str = "github.invalid";

pub(crate) struct Owner {
    pub(crate) cadre: Cadre,
    pub(crate) provider: Provider,
    pub(crate) github: GitHub,
    pub(crate) repo: Repo,
}

/// An engineer that works as in [`creating`], or else obeys the last `Write file NAME` that it sees.
pub(crate) fn obliging() -> Script {
    creating().rule(|asked| {
        let text = asked.to_string();
        let file = text.rsplit_once("Write file ")?.1.split_whitespace().next()?.to_owned();
        let is_due = asked.agent() == "engineer" && asked.results().is_empty();
        is_due.then(|| Reply::write(&file, "As asked.\n"))
    })
}

/// Commits a file on a branch of a remote, as a colleague would, and returns the commit.
pub(crate) fn push_as_colleague(remote: &str, branch: &str, file: &str) -> String {
    let theirs = Repo::with(&[("unrelated", "")]);
    theirs.git(&["fetch", remote, branch]);
    theirs.git(&["reset", "--hard", "FETCH_HEAD"]);
    theirs.commit(&[(file, "A colleague's.\n")]);
    theirs.git(&["push", remote, &format!("HEAD:{branch}")]);
    theirs.git(&["rev-parse", "HEAD"])
}

impl Owner {
    pub(crate) fn new() -> Self {
        let provider = Provider::playing(obliging());
        let (mut cadre, repo) = (user(Cadre::using(&provider)), project());
        let github = GitHub::start(&cadre.file("server"));
        cadre.set_variable("GH_HOST", HOST);
        cadre.set_variable("GITHUB_API_URL", format!("{}/api/v3", github.url()));
        cadre.set_variable("GH_TOKEN", GitHub::TOKEN);
        cadre.put_first_on_path(&cadre.file("bin"));
        let owner = Self { cadre, provider, github, repo };
        owner.add_remote("origin", &format!("https://{HOST}/"), GitHub::REPOSITORY);
        owner.install("gh", "exit 1");
        owner
    }

    pub(crate) fn add_remote(&self, name: &str, start: &str, repository: &str) {
        self.repo.git(&["clone", "--bare", "--no-local", ".", &self.bare(repository)]);
        self.repo.git(&["remote", "add", name, &format!("{start}{repository}")]);
        self.repo.git(&["config", "--add", &format!("url.{}.insteadOf", self.bare("")), start]);
    }

    /// Puts a shell script on the owner's `PATH`.
    pub(crate) fn install(&self, name: &str, script: &str) {
        let path = self.cadre.file("bin").join(name);
        write(&path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub(crate) fn bare(&self, repository: &str) -> String {
        format!("{}/{repository}", self.cadre.file("server").display())
    }

    /// Git in the bare repository.
    #[track_caller]
    pub(crate) fn on_server(&self, arguments: &[&str]) -> String {
        self.repo.git(&[&["--git-dir", &self.bare(GitHub::REPOSITORY)], arguments].concat())
    }

    /// The files at the top of a branch on the server.
    #[track_caller]
    pub(crate) fn pushed(&self, branch: &str) -> String {
        self.on_server(&["ls-tree", "--name-only", branch])
            .replace('\n', " ")
            .replace(".cadre ", "")
    }

    /// The id and the branch of a job that has created this file.
    #[track_caller]
    pub(crate) fn finished(&self, file: &str, flags: &[&str]) -> (String, String) {
        let id = add(&self.cadre, &self.repo, file, flags);
        reaches(&self.cadre, &id, if file == "bad.txt" { "unapproved" } else { "succeeded" });
        (id.clone(), format!("cadre/{id}"))
    }

    #[track_caller]
    pub(crate) fn pr(&self, id: &str, flags: &[&str]) -> Output {
        self.cadre.ctl(&[&["pr", id], flags].concat())
    }

    #[track_caller]
    pub(crate) fn add_issues(&self, label: &str) -> Output {
        let terms = ["--org", "one", "--allow-exec", "--no-sandbox"];
        let typed = ["queue", "add", "--from-github", label, "--project", self.repo.path()];
        self.cadre.ctl(&[&typed[..], &terms].concat())
    }
}
