//! Gives a model one bug after another, and judges what it delivers.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;

use super::bugs::{self, Bug};
use super::models::Model;
use super::orgs;
use super::results;
use super::runner::{CancelReason, Ended, Runner};
use super::score::{Attempt, Ending, Score};
use crate::api::{self, RunStatus, WaitReason};
use crate::args::absolute;
use crate::error::{Error, Result};
use crate::git;
use crate::term::out;

const GOAL: &str = "Make the failing tests pass";

pub(super) struct Bench<'a> {
    runner: &'a Runner<'a>,
    scratch: TempDir,
}

/// What all the tests, visible and held back, say of the package.
struct TestResult {
    passed: bool,
    check: api::CheckResult,
}

impl<'a> Bench<'a> {
    /// Proves on the clean package that git, Python and the sandbox work, so that no model is paid,
    /// or blamed, for a fault of the machine.
    pub(super) async fn set_up(runner: &'a Runner<'a>) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("cadre-trial-").tempdir();
        let scratch = scratch.map_err(Error::file("make a folder in", &env::temp_dir()))?;
        let bench = Self { runner, scratch };
        let tests = bench.judge(&bench.repository(None)?, "checking this machine").await?;
        if !tests.passed {
            let output = tests.check.output;
            return Err(needs_python(format!(
                "the trial's tests fail with no bug put in\n{output}"
            )));
        }
        Ok(bench)
    }

    /// Stops at the first bug that the model does not get a whole try at.
    pub(super) async fn score(&self, model: Model, org: api::OrgRef, bugs: &[Bug]) -> Score {
        let mut score = Score::new(model);
        for (bug, number) in bugs.iter().zip(1..) {
            let label = format!("{}  {number}/{} {}", score.model.id(), bugs.len(), bug.name);
            if let Err(error) = self.attempt(&mut score, &org, bug, &label).await {
                self.cut_short(&mut score, Ending::Failed, &error);
            }
            out::notes([results::progress(&label, &score)]);
            if score.ending != Ending::Finished {
                break;
            }
        }
        score
    }

    async fn attempt(
        &self,
        score: &mut Score,
        org: &api::OrgRef,
        bug: &Bug,
        label: &str,
    ) -> Result {
        let folder = self.repository(Some(bug))?;
        let (org, project) = (Some(org.clone()), absolute(&folder)?);
        let spec = api::RunSpec { org, project, goal: GOAL.to_owned(), ..Default::default() };
        let Ended { run, cut, .. } = self.runner.finish(spec, label).await?;

        let mut attempt = Attempt::new(bug.name, &run);
        let judged = match (&cut, run.status()) {
            (Some(cut), _) => Err(Error::new(cut.describe())),
            (None, RunStatus::Failed) => Err(Error::new(&run.error)),
            (None, RunStatus::Cancelled) => Err(Error::new("its run was cancelled")),
            (None, _) => self.judge_delivery(&folder, &run, &mut attempt, label).await,
        };
        self.runner.discard(&run).await;
        score.attempts.push(attempt);
        if let Err(error) = judged {
            let is_for_quota = cut.is_some_and(|cut| cut.is_for_quota());
            let ending = if is_for_quota { Ending::OutOfQuota } else { Ending::Failed };
            self.cut_short(score, ending, &error);
        }
        Ok(())
    }

    /// Ctrl-C reaches git too, so whatever goes wrong after it is no failure of the model's.
    fn cut_short(&self, score: &mut Score, ending: Ending, error: &Error) {
        score.ending = if self.runner.is_interrupted() { Ending::Interrupted } else { ending };
        score.detail = Some(error.cause().to_owned());
    }

    /// Takes only the package from the run's branch, so that no change to the tests counts.
    async fn judge_delivery(
        &self,
        folder: &Path,
        run: &api::Run,
        attempt: &mut Attempt,
        label: &str,
    ) -> Result {
        attempt.diff = Some(self.runner.diff(run).await?);
        let branch = run.project.as_ref().map_or("", |project| &project.branch);
        git::run(folder, &["restore", "--source", branch, "--", bugs::PACKAGE])?;
        let tests = self.judge(folder, &format!("{label}  held-back tests")).await?;
        (attempt.fixed, attempt.failures) = (Some(tests.passed), tests.check.failures);
        Ok(())
    }

    /// A model may have written the code, so the daemon runs the tests, as it does any run's checks.
    async fn judge(&self, folder: &Path, label: &str) -> Result<TestResult> {
        git::commit(folder, [bugs::HELD_BACK], "Add the held-back tests")?;
        let spec = api::RunSpec {
            org: Some(orgs::judge()),
            goal: "Run the held-back tests".to_owned(),
            project: absolute(folder)?,
            demo: true,
            ..Default::default()
        };
        let Ended { run, mut report, cut } = self.runner.finish(spec, label).await?;
        self.runner.discard(&run).await;
        match (report.checks_before.pop(), cut) {
            (Some(check), _) => {
                // Code under test can end the runner early with a 0, or skip tests.
                let ran_all = check.output.contains(&format!("Ran {} tests", bugs::test_count()));
                let passed = check.passed && ran_all && !check.output.contains("skipped=");
                Ok(TestResult { passed, check })
            }
            // With permission to execute, the only question left is whether to do without a sandbox.
            (None, Some(CancelReason::Wait(wait))) if wait.reason() == WaitReason::Person => {
                Err(Error::new("there is no sandbox here for the code that models write")
                    .hint("see how to get one: cadrectl doctor")
                    .hint("or add --no-sandbox, which gives that code all your own access"))
            }
            (None, Some(cut)) => Err(Error::new(cut.describe())),
            (None, None) => Err(needs_python(run.error)),
        }
    }

    /// A new repository in place of the last, since the daemon keeps a build cache for each path.
    fn repository(&self, bug: Option<&Bug>) -> Result<PathBuf> {
        let folder = self.scratch.path().join("project");
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(Error::file("remove", &folder))?;
        }
        fs::create_dir(&folder).map_err(Error::file("create", &folder))?;
        git::init(&folder, bugs::project(bug))?;
        Ok(folder)
    }
}

fn needs_python(cause: String) -> Error {
    Error::new(cause).hint("a trial needs Python 3.9 or later on PATH")
}
