//! The hooks, in the real runners.

mod compiled;
mod later_steps;
mod node;
mod python;
mod reading;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cadre_checks::{Hooks, Layout, Plan, Reported, Reports, Selection, Test};
use tempfile::TempDir;

use crate::Project;

/// A project on disk, in a folder whose name needs quoting.
struct Bench {
    root: TempDir,
    tree: Project,
    env: BTreeMap<String, String>,
    runs_all: bool,
}

struct Ran {
    reported: Reported,
    output: String,
    exit: Option<i32>,
}

fn skip(why: &str) {
    assert!(env::var("CADRE_TESTS_STRICT").as_deref() != Ok("1"), "{why}");
    eprintln!("skipped: {why}");
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

impl Bench {
    /// Nothing, if `program` is missing. `tests/run` puts the runners that it installs on a PATH.
    fn needing(program: &str, files: &[(&str, &str)]) -> Option<Self> {
        let is_kept = |name: &str| {
            ["HOME", "JAVA_HOME", "CARGO_HOME"].contains(&name) || name.starts_with("RUSTUP_")
        };
        let mut env = BTreeMap::from_iter(env::vars().filter(|(name, _)| is_kept(name)));
        let path = ["CADRE_TEST_RUNNERS", "PATH"].into_iter().flat_map(env::var);
        env.insert("PATH".to_owned(), path.collect::<Vec<_>>().join(":"));
        env.insert("PYTHONDONTWRITEBYTECODE".to_owned(), "1".to_owned());
        env.insert("CI".to_owned(), "true".to_owned());
        let root = TempDir::new().unwrap();
        let bench = Self { root, tree: Project::of(files), env, runs_all: true };
        files.iter().for_each(|(path, text)| write(&bench.project().join(path), text));
        if bench.find(program).is_none() {
            skip(&format!("{program} is not installed"));
            return None;
        }
        Some(bench)
    }

    fn project(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("my project")
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        env::split_paths(&self.env["PATH"]).map(|it| it.join(program)).find(|it| it.is_file())
    }

    fn change(&self, path: &str, text: &str) {
        write(&self.project().join(path), text);
    }

    fn run(&self, line: &str) -> Ran {
        self.run_only(line, &[])
    }

    fn run_only(&self, line: &str, only: &[&str]) -> Ran {
        self.run_command(&["sh", "-c", line], only)
    }

    fn run_command(&self, command: &[&str], only: &[&str]) -> Ran {
        let strings = |words: &[&str]| Vec::from_iter(words.iter().map(|it| it.to_string()));
        let (command, only) = (strings(command), Selection::new(&strings(only)));
        let (folder, reports) =
            (TempDir::with_prefix("the hooks").unwrap(), TempDir::new().unwrap());
        let plan = Plan::new(&command, "", None, &self.tree);
        let project = self.project().to_str().unwrap().to_owned();
        let hooks = Hooks {
            plan: &plan,
            folder: folder.path().to_str().unwrap(),
            reports: reports.path().to_str().unwrap(),
            top: &project,
            runs_all: self.runs_all,
            only: &only,
        };
        for file in hooks.files(&|program| self.find(program).is_some()) {
            write(&folder.path().join(file.path), file.text);
        }
        let mut env = self.env.clone();
        for it in hooks.prefixes() {
            let rest = env.get(it.variable).map(|rest| format!("{}{rest}", it.separator));
            env.insert(it.variable.to_owned(), it.text + &rest.unwrap_or_default());
        }
        let mut child = Command::new("env");
        child.args(hooks.command(&command)).env_clear().envs(env).current_dir(self.project());
        let ended = child.output().unwrap();

        let read = |number: usize| fs::read_to_string(reports.path().join(number.to_string())).ok();
        let hooked: Vec<_> = (0..).map_while(read).collect();
        let layout = Layout { top: project.clone(), project };
        let mask = |text: &str| text.replace("hunter2", "[masked]");
        let reports =
            Reports { plan: &plan, only: &only, layout: &layout, tree: &self.tree, mask: &mask };
        let output = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
        Ran { reported: reports.read(&hooked, &[]), output, exit: ended.status.code() }
    }
}

/// Each test as its outcome and its id.
fn outcomes(reported: &Reported) -> Vec<String> {
    let word = |test: &Test| match test {
        Test::Passed => "passed",
        Test::Failed { .. } => "failed",
        Test::Skipped { .. } => "skipped",
        Test::Unloadable { .. } => "unloadable",
    };
    reported.tests.by_id.iter().map(|(id, test)| format!("{} {id}", word(test))).collect()
}

impl Ran {
    #[track_caller]
    fn gives(&self, expected: &[&str]) -> &Self {
        assert_eq!(outcomes(&self.reported), expected, "{}", self.output);
        assert!(!self.reported.tests.is_partial, "{}", self.output);
        self
    }

    #[track_caller]
    fn has_files(&self, expected: &[&str]) -> &Self {
        assert_eq!(Vec::from_iter(&self.reported.tests.files), expected);
        self
    }

    #[track_caller]
    fn explains(&self, id: &str, part: &str) -> &Self {
        let test = &self.reported.tests.by_id[id];
        let says = |text: &String| text.contains(part) && !text.contains("my project");
        let does = matches!(test, Test::Failed { text } | Test::Unloadable { text } if says(text));
        assert!(does, "{test:?}");
        self
    }

    #[track_caller]
    fn prints(&self, part: &str) -> &Self {
        assert!(self.output.contains(part), "{part:?} is missing from:\n{}", self.output);
        self
    }

    #[track_caller]
    fn was_skipped_by(&self, id: &str, file: &str) -> &Self {
        assert_eq!(self.reported.tests.by_id[id], Test::Skipped { by: Some(file.to_owned()) });
        self
    }

    #[track_caller]
    fn exits_0_but(&self, objection: &str) {
        assert_eq!(self.exit, Some(0), "{}", self.output);
        let said = self.reported.objection.as_deref().unwrap_or_default();
        assert!(said.contains(objection), "{said:?}\n{}", self.output);
    }

    #[track_caller]
    fn passes(&self) -> &Self {
        assert_eq!((self.exit, &self.reported.objection), (Some(0), &None), "{}", self.output);
        self
    }
}
