use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use cadre_sandbox::{
    Access, Containment, Finished, Job, Lending, Limits, Preference, detect, find_program,
    inherited_variable, run,
};
use tempfile::TempDir;

pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// An owner's home that holds a project, and a Cadre home that holds a worktree.
pub(crate) struct Rig {
    pub(crate) _temp: TempDir,
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) worktree: PathBuf,
}

impl Rig {
    pub(crate) fn new() -> Self {
        let temp = tempfile::tempdir().unwrap();
        let home = temp.path().canonicalize().unwrap().join("home");
        let (project, worktree) = (home.join("project"), home.join(".cadre/runs/1/work space"));
        write(&project, &[(".git/HEAD", "ref: refs/heads/main\n")]);
        write(&worktree, &[(".git", "gitdir: elsewhere\n")]);
        Self { _temp: temp, home, project, worktree }
    }

    /// A job with the toolchains of whoever runs the tests.
    pub(crate) fn job(&self, argv: &[&str]) -> Job {
        Job {
            argv: argv.iter().map(|word| (*word).to_owned()).collect(),
            workdir: self.worktree.clone(),
            env: std::env::vars().filter(|(name, _)| inherited_variable(name)).collect(),
            timeout: PATIENCE,
            limits: Limits::NONE,
            load: cadre_sandbox::Load::default(),
            access: Access {
                write: vec![self.worktree.clone()],
                read: vec![self.project.join(".git"), self.worktree.join(".git")],
                hide: vec![self.home.join(".cadre")],
                cache: Some(self.home.join(".cadre/cache")),
                ..Access::default()
            },
        }
    }

    /// A shell script of the made-up owner's, whose home is also `$OWNER`.
    pub(crate) fn shell(&self, script: &str) -> Job {
        let home = self.home.to_str().unwrap();
        let env = [("PATH", "/usr/bin:/bin"), ("HOME", home), ("OWNER", home)];
        Job {
            env: env.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
            ..self.job(&["sh", "-c", script])
        }
    }

    /// Lends `job` these folders of the project.
    pub(crate) fn lending(&self, folders: &[&str], mut job: Job) -> Job {
        job.access.lend = Some(Lending {
            owners: self.project.clone(),
            from: self.project.clone(),
            to: self.worktree.clone(),
            folders: folders.iter().map(PathBuf::from).collect(),
        });
        job
    }

    pub(crate) fn has(&self, program: &str) -> bool {
        let found = find_program(program, &self.job(&[]).env).is_some();
        if !found {
            skip(&format!("{program} is missing"));
        }
        found
    }
}

pub(crate) fn skip(why: &str) {
    assert!(std::env::var_os("CADRE_TESTS_STRICT").is_none_or(|strict| strict != "1"), "{why}");
    eprintln!("skipped: {why}");
}

pub(crate) async fn sandboxes() -> Vec<Containment> {
    let linux = [Preference::Bubblewrap, Preference::Landlock];
    let mut working = Vec::new();
    for preference in if cfg!(target_os = "linux") { &linux[..] } else { &[Preference::Auto] } {
        match detect(*preference).await {
            Ok(containment) => working.push(containment),
            Err(why) => skip(&why),
        }
    }
    working
}

pub(crate) async fn sandboxes_and_bare() -> Vec<Containment> {
    [sandboxes().await, vec![Containment::Bare]].concat()
}

/// Runs a job that must succeed, and returns its output.
pub(crate) async fn passes(containment: &Containment, job: &Job) -> String {
    let finished = run(containment, job).await.unwrap();
    assert!(finished.exit.success(), "{containment:?} {:?}: {finished:#?}", job.argv);
    finished.output
}

/// Runs a job that must fail here, though it passes with no sandbox.
pub(crate) async fn blocked(containment: &Containment, job: &Job) -> Finished {
    let finished = run(containment, job).await.unwrap();
    assert!(!finished.exit.success(), "{containment:?} {:?}: {finished:#?}", job.argv);
    passes(&Containment::Bare, job).await;
    finished
}

/// Files that start with `#!` are made executable.
pub(crate) fn write(dir: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        let path = dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if text.starts_with("#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
}

pub(crate) fn names_in(dir: &Path) -> Vec<String> {
    let mut names: Vec<_> = dir
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

pub(crate) async fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// A `sleep` command that can be told from every other on the machine.
pub(crate) struct Sleep(pub(crate) String);

impl Sleep {
    pub(crate) fn new() -> Self {
        Self(format!("sleep 300.{}", fastrand::u64(..)))
    }

    pub(crate) fn running(&self) -> usize {
        let processes = Command::new("ps").args(["-A", "-o", "args="]).output().unwrap();
        String::from_utf8_lossy(&processes.stdout)
            .lines()
            .filter(|line| line.trim() == self.0)
            .count()
    }

    /// A script that starts two of them, on Linux one in a session of its own, and then waits for the file `go`.
    pub(crate) fn script(&self) -> String {
        let (sleep, detach) = (&self.0, if cfg!(target_os = "linux") { "setsid" } else { "" });
        format!(
            "trap '' TERM; {sleep} & ({detach} {sleep} &); until [ -e go ]; do sleep 0.05; done"
        )
    }
}
