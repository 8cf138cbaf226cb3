//! What the checks say before the team starts, and of what it delivers.

mod report;
pub(crate) mod wording;

use std::path::Path;

use cadre_checks::FileChange;
use cadre_org::Check;
use cadre_repository::{Checkout, Project};
use cadre_store::{CheckResult, FileRemark, ProjectRef, Report};
use cap_std::fs::Dir;

use crate::blocking::blocking;
use crate::checks::{self, BaseTree};
use crate::folder::JUDGING;
use crate::halt::Flow;
use crate::run::Scope;
use crate::step_keys;
pub use report::report_markdown;

const IF_INTENDED: &str = "A goal that needs this should be run with --allow-test-changes";

/// Gets leave to run the checks and proves that they can, before any quota is spent.
pub(crate) async fn before_work(scope: &Scope<'_>) -> Flow<()> {
    let (run, gates) = (scope.run, scope.run.checks.gates());
    let Some(project) = &run.project else {
        return scope
            .child(step_keys::PROGRAMS_FOUND)
            .once(checks::find_programs(scope, &gates))
            .await;
    };
    let place = scope.child(step_keys::BASELINE);
    let Some(baseline) = place.stored::<Vec<CheckResult>>().await? else {
        let mut results = Vec::new();
        for check in &gates {
            results.push(checks::run_on_base(&place, check).await?);
        }
        checks::require_environment(scope, &results).await?;
        return place.finish(Vec::from_iter(results.into_iter().map(|it| it.result)), None).await;
    };
    // The first builder is still to be told of the failures if the run halted before it began.
    let is_usable = !baseline.is_empty() && !baseline.iter().any(checks::was_refused);
    if is_usable && scope.folder.diff_since(&project.base).await?.is_empty() {
        baseline.iter().for_each(|result| scope.folder.remember(result, scope.folder.changes()));
    }
    Ok(())
}

/// Adds to `report` what the checks say of the delivered work.
pub(crate) async fn after_work(scope: &Scope<'_>, report: &mut Report) -> Flow<()> {
    let gates = scope.run.checks.gates();
    match &scope.run.project {
        _ if gates.is_empty() => {}
        None => {
            report.checks_after = checks::run_all(&scope.child(step_keys::FINAL), &gates).await?;
        }
        Some(project) => judge_branch(scope, project, &gates, report).await?,
    }
    let failed = |results: &[CheckResult]| {
        let failing = results.iter().filter(|result| !result.passed);
        failing
            .map(|result| format!("{} ({})", result.name, result.ending))
            .reduce(|a, b| a + ", " + &b)
    };
    if let Some(checks) = failed(&report.checks_after) {
        report.left.push(format!("the delivered work fails its checks: {checks}"));
    }
    if let Some(checks) = failed(&report.checks_with_base_tests) {
        let files = report.altered_tests.iter().map(|it| format!("{} ({})", it.path, it.reason));
        let files = files.collect::<Vec<_>>().join(", ");
        report.left.push(format!(
            "the checks pass only because of changes to the tests: {files}. Without those they fail: {checks}. {IF_INTENDED}"
        ));
    } else if !scope.run.request.allow_test_changes {
        report.left.extend(dodged_tests(report));
    }
    Ok(())
}

/// Code under test can skip a test, or end the runner with a 0, and no test file shows it.
fn dodged_tests(report: &Report) -> Vec<String> {
    let with_base = &report.checks_with_base_tests;
    let judged = if with_base.is_empty() { &report.checks_after } else { with_base };
    let dodged = |(before, after): (&CheckResult, &CheckResult)| {
        let (was, is) = (before.counts?, after.counts.unwrap_or_default());
        (after.passed && is[0] < was[0] + was[1]).then(|| {
            format!(
                "check {} passes without running all its tests: {} passed and {} failed before, and now {} pass and {} are skipped. {IF_INTENDED}",
                after.name, was[0], was[1], is[0], is[2]
            )
        })
    };
    report.checks_before.iter().zip(judged).filter_map(dodged).collect()
}

async fn judge_branch(
    scope: &Scope<'_>,
    project: &ProjectRef,
    gates: &[&Check],
    report: &mut Report,
) -> Flow<()> {
    let head = scope.folder.git(|checkout| checkout.head()).await?;
    report.checks_before = scope.run_wide(step_keys::BASELINE).stored().await?.unwrap_or_default();
    let were_refused = |results: &[CheckResult]| results.iter().any(checks::was_refused);
    if head == project.base && !were_refused(&report.checks_before) {
        report.checks_after.clone_from(&report.checks_before);
        return Ok(());
    }
    let place = scope.child(step_keys::final_at(&head));
    report.checks_after =
        place.once(on_clean_tree(&place, project, &head, gates, Vec::new())).await?;
    // Leave came late. Without a baseline, tests that are dodged would not show.
    if were_refused(&report.checks_before) && !were_refused(&report.checks_after) {
        let late = place.child(step_keys::BASE);
        report.checks_before = on_clean_tree(&late, project, &project.base, gates, vec![]).await?;
        scope.run_wide(step_keys::BASELINE).finish(report.checks_before.clone(), None).await?;
    }

    let commands = gates.iter().map(|check| check.command.clone()).collect();
    let (of, at) = (project.clone(), head.clone());
    let (mut altered, new_tests) =
        scope.folder.git(move |checkout| altered_tests(checkout, &of, &at, commands)).await?;
    let remarks = |files: &[Altered]| files.iter().map(|it| it.remark.clone()).collect::<Vec<_>>();
    report.altered_tests = remarks(&altered);
    let passes = |results: &[CheckResult]| results.iter().all(|result| result.passed);
    if !passes(&report.checks_before) {
        altered.extend(new_tests);
    }
    if altered.is_empty() || !passes(&report.checks_after) || scope.run.request.allow_test_changes {
        return Ok(());
    }
    let (place, set_aside) = (place.child(step_keys::BASE_TESTS), remarks(&altered));
    report.checks_with_base_tests =
        place.once(on_clean_tree(&place, project, &head, gates, altered)).await?;
    // New tests are worth a remark only if the work does not pass without them.
    if !passes(&report.checks_with_base_tests) {
        report.altered_tests = set_aside;
    }
    Ok(())
}

/// Runs the checks on exactly `commit`, with nothing that the worktree holds besides.
async fn on_clean_tree(
    scope: &Scope<'_>,
    project: &ProjectRef,
    commit: &str,
    gates: &[&Check],
    restored: Vec<Altered>,
) -> Flow<Vec<CheckResult>> {
    let top = scope.run.dir().join(JUDGING);
    let (root, leftover) = (project.root.clone(), top.clone());
    blocking(move || Project::open(root)?.remove_worktree(leftover)).await?;
    let folder =
        scope.folder.lane(top.clone(), commit.to_owned(), scope.folder.filter().clone()).await?;
    blocking(move || restore(&top, &restored)).await?;
    let results = checks::run_all(&scope.at(&folder), gates).await?;
    folder.git(|checkout| checkout.remove()).await?;
    Ok(results)
}

/// A file that could make a check pass without the work being done.
struct Altered {
    remark: FileRemark,
    /// What to judge with in its place; `None` is no file.
    original: Option<Vec<u8>>,
}

/// The suspect files, and apart from them the new tests.
fn altered_tests(
    checkout: &Checkout,
    project: &ProjectRef,
    head: &str,
    commands: Vec<Vec<String>>,
) -> cadre_repository::Result<(Vec<Altered>, Vec<Altered>)> {
    let owners = Project::open(&project.root)?;
    let base = BaseTree::new(&owners, &project.subfolder, &project.base)?;
    let from_base = |path: String, reason: String| {
        Ok(Altered {
            original: checkout.read_at(&project.base, &path)?,
            remark: FileRemark { path, reason },
        })
    };
    let (mut altered, mut changes) = (Vec::new(), Vec::new());
    for change in checkout.changes(&project.base, head)? {
        let Some(path) = base.within(&change.path).map(String::from) else {
            altered.push(from_base(
                change.path,
                "a file outside the project's folder was changed".to_owned(),
            )?);
            continue;
        };
        // Where only the start of a file is known, it must be taken to differ from the start.
        let after = change.after.map(|text| if change.truncated { String::new() } else { text });
        changes.push(FileChange { path, before: change.before, after });
    }
    for suspicion in cadre_checks::tampering(&changes, &commands, &base) {
        let as_it_was =
            changes.iter().any(|it| it.path == suspicion.path && it.before == suspicion.judge_with);
        let (path, reason) = (base.full_path(&suspicion.path), suspicion.reason);
        // The base's own bytes are exact where its text, decoded, may not be.
        altered.push(if as_it_was {
            from_base(path, reason)?
        } else {
            Altered {
                remark: FileRemark { path, reason },
                original: suspicion.judge_with.map(String::into_bytes),
            }
        });
    }
    let new_tests = cadre_checks::new_tests(&changes, &commands, &base)
        .into_iter()
        .map(|path| base.full_path(path));
    let unsuspected = new_tests.filter(|path| altered.iter().all(|it| it.remark.path != *path));
    let new_tests = unsuspected
        .map(|path| from_base(path, "a new test file".to_owned()))
        .collect::<cadre_repository::Result<_>>()?;
    Ok((altered, new_tests))
}

/// Through a confined handle, because the commit may hold links that lead out of the folder.
fn restore(top: &Path, files: &[Altered]) -> std::io::Result<()> {
    let top = Dir::open_ambient_dir(top, cap_std::ambient_authority())?;
    for Altered { remark, original } in files {
        let path = Path::new(&remark.path);
        match top.symlink_metadata(path) {
            Ok(found) if found.is_dir() => top.remove_dir_all(path)?,
            // Writing over a plain file keeps its mode.
            Ok(found) if original.is_none() || !found.is_file() => top.remove_file(path)?,
            _ => {}
        }
        if let Some(content) = original {
            top.create_dir_all(
                path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new(".")),
            )?;
            top.write(path, content)?;
        }
    }
    Ok(())
}
