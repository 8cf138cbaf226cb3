//! A version of the project that checks run on: a commit, or its code with another commit's tests.

use std::path::Path;

use cadre_checks::{FileChange, Reversal, Suite};
use cadre_org::Check;
use cadre_repository::{Checkout, Project};
use cadre_store::{FileRemark, ProjectRef};
use cap_std::fs::Dir;
use similar::TextDiff;

use crate::blocking::blocking;
use crate::check_run::CheckRun;
use crate::checks::{self, Attempt, BaseTree};
use crate::folder::{JUDGING, digest_name};
use crate::halt::Flow;
use crate::run::Scope;
use crate::step_keys;

#[derive(Clone, PartialEq)]
pub(super) struct Version {
    pub(super) commit: String,
    /// Files that take the place of the commit's, from the repository's top. `None` is no file.
    overlay: Vec<(String, Option<Vec<u8>>)>,
}

/// The code of one commit with the tests of another.
pub(super) struct Mixture {
    pub(super) version: Version,
    pub(super) differences: Vec<TestDifference>,
}

/// How one file's tests differ between the two commits.
pub(super) struct TestDifference {
    pub(super) remark: FileRemark,
    /// From the tests that the mixture has, to those that it does not.
    pub(super) diff: String,
    pub(super) removes_lines: bool,
}

impl Version {
    pub(super) fn of(commit: &str) -> Self {
        Self { commit: commit.to_owned(), overlay: Vec::new() }
    }

    /// Where a run of `check` is stored. Those with another `sample` are identical runs.
    pub(super) fn place<'a>(&self, scope: &Scope<'a>, check: &Check, sample: usize) -> Scope<'a> {
        let digest = digest_name(format!("{}{:?}", self.commit, self.overlay).as_bytes(), 8);
        let version = step_keys::version(scope.run.pass, &digest, sample);
        scope.run_wide(&version).child(step_keys::check(&check.name))
    }

    /// Runs `check` on a checkout of just this version, once in a pass through the workflow.
    pub(super) async fn run(
        &self,
        scope: &Scope<'_>,
        check: &Check,
        sample: usize,
        how: Attempt<'_>,
    ) -> Flow<CheckRun> {
        let (run, place) = (scope.run, self.place(scope, check, sample));
        let _judging = run.judging.lock().await;
        if let Some(stored) = place.stored().await? {
            return Ok(stored);
        }
        let top = run.dir().join(JUDGING);
        if let Some(root) = run.project.as_ref().map(|project| project.root.clone()) {
            let leftover = top.clone();
            blocking(move || Project::open(root)?.remove_worktree(leftover)).await?;
        }
        let filter = scope.folder.filter().clone();
        let folder = scope.folder.lane(top.clone(), self.commit.clone(), filter).await?;
        let version = self.clone();
        folder.explained(blocking(move || version.lay_over(&top)).await).await?;
        let ran = Box::pin(checks::run(&scope.at(&folder), check, how)).await?;
        // The owner may yet allow it.
        if !checks::was_refused(&ran.result) {
            place.finish(ran.clone(), None).await?;
        }
        folder.git(|checkout| checkout.remove()).await?;
        Ok(ran)
    }

    /// Through a confined handle, because the commit may hold links that lead out of the folder.
    fn lay_over(&self, top: &Path) -> std::io::Result<()> {
        let top = Dir::open_ambient_dir(top, cap_std::ambient_authority())?;
        for (path, content) in &self.overlay {
            match top.symlink_metadata(path) {
                Ok(found) if found.is_dir() => top.remove_dir_all(path)?,
                // Writing over a plain file keeps its mode.
                Ok(found) if content.is_none() || !found.is_file() => top.remove_file(path)?,
                _ => {}
            }
            let Some(content) = content else { continue };
            top.create_dir_all(Path::new(".").join(path).with_file_name(""))?;
            top.write(path, content)?;
            #[cfg(unix)]
            if content.starts_with(b"#!") {
                top.set_permissions(path, cap_std::fs::PermissionsExt::from_mode(0o755))?;
            }
        }
        Ok(())
    }
}

impl Mixture {
    pub(super) async fn of(
        scope: &Scope<'_>,
        project: &ProjectRef,
        code_of: &str,
        tests_of: &str,
        suite: Suite,
    ) -> Flow<Self> {
        let (project, code, tests) = (project.clone(), code_of.to_owned(), tests_of.to_owned());
        scope.folder.git(move |checkout| Self::mix(checkout, &project, &code, &tests, &suite)).await
    }

    fn mix(
        checkout: &Checkout,
        project: &ProjectRef,
        code_of: &str,
        tests_of: &str,
        suite: &Suite,
    ) -> cadre_repository::Result<Self> {
        let owners = Project::open(&project.root)?;
        let tree = BaseTree::new(&owners, &project.subfolder, tests_of)?;
        let (mut inside, mut undone) = (Vec::new(), Vec::new());
        let changes = checkout.changes(tests_of, code_of)?;
        for change in &changes {
            let (path, before) = (change.path.clone(), change.before.clone());
            // Where only the start of a file is known, it must be taken to differ from the start.
            let after =
                change.after.clone().map(|it| if change.truncated { "".into() } else { it });
            match tree.within(&path) {
                Some(path) => inside.push(FileChange { path: path.to_owned(), before, after }),
                None => {
                    let reason = "a file outside the project's folder was changed";
                    undone.push(Reversal { path, reason, content: before });
                }
            }
        }
        let from_top = |it: Reversal| Reversal { path: tree.full_path(&it.path), ..it };
        undone.extend(
            cadre_checks::undo_test_changes(&inside, suite, &tree).into_iter().map(from_top),
        );

        let mut mixture = Self { version: Version::of(code_of), differences: Vec::new() };
        let mut holds_no_code = true;
        for change in changes {
            let Some(undo) = undone.iter().find(|it| it.path == change.path) else {
                holds_no_code = false;
                continue;
            };
            // A commit's own bytes are exact where their text, decoded, may not be.
            let content = if undo.content == change.before {
                checkout.read_at(tests_of, &change.path)?
            } else {
                holds_no_code = false;
                undo.content.clone().map(String::into_bytes)
            };
            mixture.differences.push(TestDifference::of(undo, change.after.as_deref()));
            mixture.version.overlay.push((change.path, content));
        }
        if holds_no_code {
            mixture.version = Version::of(tests_of);
        }
        Ok(mixture)
    }
}

impl TestDifference {
    fn of(Reversal { path, reason, content }: &Reversal, changed: Option<&str>) -> Self {
        let diff = TextDiff::configure()
            .timeout(std::time::Duration::from_secs(1))
            .diff_lines(content.as_deref().unwrap_or_default(), changed.unwrap_or_default());
        Self {
            remark: FileRemark { path: path.clone(), reason: reason.to_string() },
            removes_lines: diff.iter_all_changes().any(|it| it.tag() == similar::ChangeTag::Delete),
            diff: diff
                .unified_diff()
                .header(&format!("a/{path}"), &format!("b/{path}"))
                .to_string(),
        }
    }
}
