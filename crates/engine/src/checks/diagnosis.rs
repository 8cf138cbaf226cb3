//! Whether checks fail on the base commit because of where Cadre runs them, and what fixes that.

use std::path::Path;

use cadre_checks::{Diagnosis, EnvironmentFault, Failure, ProjectContext, SetupStep};
use cadre_org::Check;
use cadre_repository::Project;
use cadre_store::{EventKind, ProjectRef};

use super::offer;
use super::project::BaseTree;
use super::run::could_not_start;
use crate::blocking::blocking;
use crate::check_run::CheckRun;
use crate::halt::{Flow, Halt};
use crate::run::{CHECKS_FILE, Scope};
use crate::step_keys;

/// A fault in the environment, as it is explained to the user.
pub(crate) struct Finding {
    pub(crate) check: String,
    /// Its cause, and then what fixes it.
    pub(crate) text: String,
    /// The check can judge nothing until it is fixed.
    pub(crate) is_final: bool,
    /// Resuming the run is enough after the fix. It is not if the fix needs a commit.
    is_resumable: bool,
}

struct Failed {
    check: Check,
    ran: CheckRun,
    /// The sandbox gave a hint, so it may have caused the failure.
    was_blocked: bool,
}

/// Halts if no work could make one of the checks pass, so that no call is spent. Call it before the
/// `baseline` is stored: the run measures that again when it carries on.
pub(crate) async fn require_environment(scope: &Scope<'_>, baseline: &[CheckRun]) -> Flow<()> {
    let (stops, warnings): (Vec<_>, Vec<_>) =
        faults(scope, baseline).await?.into_iter().partition(|it| it.is_final);
    for Finding { check, text, .. } in warnings {
        let text = format!("Check {check} fails in part because {text}");
        scope.run_wide(&step_keys::fault(&check)).announce("", EventKind::Warning { text }).await?;
    }
    if stops.is_empty() {
        return Ok(());
    }
    let said = stops.iter().map(|it| format!("Check {} cannot work: {}\n", it.check, it.text));
    let next = match stops.iter().all(|it| it.is_resumable) {
        true => format!("`cadrectl resume {}`", scope.run.id),
        false => "start a new run".to_owned(),
    };
    Err(Halt::Failed(format!(
        "{}No model was called. Fix that, then {next}",
        String::from_iter(said)
    )))
}

/// One for each check in `baseline` that shows a fault. Halts to offer the usual setup, if that may help.
pub(crate) async fn faults(scope: &Scope<'_>, baseline: &[CheckRun]) -> Flow<Vec<Finding>> {
    let run = scope.run;
    let mut failed = Vec::new();
    for ran in baseline.iter().filter(|it| !it.result.passed) {
        let Some(check) = run.checks.find(&ran.result.name).cloned() else { continue };
        let hint = scope.run_wide(&step_keys::hint(&check.name)).child(step_keys::ANNOUNCED);
        let was_blocked = hint.stored::<bool>().await?.is_some();
        failed.push(Failed { check, ran: ran.clone(), was_blocked });
    }
    let Some(project) = run.project.as_ref().filter(|_| !failed.is_empty()) else {
        return Ok(Vec::new());
    };
    let (of, goal) = (project.clone(), scope.goal.to_owned());
    let mut findings = Vec::new();
    for (check, Diagnosis { fault, is_final }) in
        blocking(move || diagnose(&of, &failed, &goal)).await?
    {
        let cause = cause(&fault);
        let fix = match &fault {
            EnvironmentFault::Toolchain(_) => {
                "Install it, or start a new run from a shell that has it on PATH.".to_owned()
            }
            EnvironmentFault::ReadOnly(path) | EnvironmentFault::Denied(path)
                if Path::new(path).starts_with(&run.engine.home) =>
            {
                "Cadre's own files are closed to checks, so have the check use another path."
                    .to_owned()
            }
            EnvironmentFault::Denied(_) => {
                "If it holds no secret, add it to `settings.sandbox.read` or `.write` in config.yaml."
                    .to_owned()
            }
            EnvironmentFault::ReadOnly(_) => {
                "Add its folder to `settings.sandbox.write` in config.yaml.".to_owned()
            }
            EnvironmentFault::IgnoredFile(path) => format!(
                "Commit it with `git add -f {path}` if it holds no secret, or have the check's command make it."
            ),
            _ if run.checks.setup.is_some() => {
                format!("Install that, or have `setup` in {CHECKS_FILE} do so and start a new run.")
            }
            _ if is_final => {
                let reason = format!("Check {check} cannot work: {cause}.");
                how_to_install(&offer::for_base(scope, project, &reason).await?)
            }
            _ => how_to_install(&[]),
        };
        let is_resumable = !matches!(fault, EnvironmentFault::IgnoredFile(_));
        findings.push(Finding { check, text: format!("{cause}. {fix}"), is_final, is_resumable });
    }
    for result in baseline.iter().map(|it| &it.result).filter(|it| could_not_start(it)) {
        let (check, text) = (result.name.clone(), result.ending.clone());
        if !findings.iter().any(|it| it.check == check && it.is_final) {
            findings.retain(|it| it.check != check);
            findings.push(Finding { check, text, is_final: true, is_resumable: true });
        }
    }
    Ok(findings)
}

fn diagnose(
    project: &ProjectRef,
    failed: &[Failed],
    goal: &str,
) -> cadre_repository::Result<Vec<(String, Diagnosis)>> {
    let owners = Project::open(&project.root)?;
    let tree = BaseTree::new(&owners, &project.subfolder, &project.base)?;
    let ignored = owners.ignored_paths()?;
    let ignored = ignored.iter().filter_map(|path| tree.within(path)).map(String::from);
    let around = ProjectContext {
        tree: &tree,
        packages: &cadre_checks::declared_packages(&tree),
        ignored: &Vec::from_iter(ignored),
        owner_has: &|path| owners.root.join(tree.full_path(path)).exists(),
        goal,
    };
    let diagnosis = |Failed { check, ran, was_blocked }: &Failed| {
        let failure = Failure {
            dir: check.dir.as_deref().unwrap_or_default(),
            output: &ran.result.output,
            tests: &ran.tests,
            was_blocked: *was_blocked,
        };
        Some((check.name.clone(), cadre_checks::diagnose(&failure, &around)?))
    };
    Ok(failed.iter().filter_map(diagnosis).collect())
}

fn cause(fault: &EnvironmentFault) -> String {
    match fault {
        EnvironmentFault::Toolchain(name) | EnvironmentFault::Runner(name) => {
            format!("{name} is not installed where checks look for it")
        }
        EnvironmentFault::Package(name) => format!("the dependency {name} is not installed"),
        EnvironmentFault::Downloads(line) => {
            format!("its dependencies are not downloaded, and checks have no network ({line})")
        }
        EnvironmentFault::ReadOnly(path) => {
            format!("it writes to {path}, which is read-only in the sandbox")
        }
        EnvironmentFault::Denied(path) => format!("the sandbox denies it access to {path}"),
        EnvironmentFault::IgnoredFile(path) => {
            format!("it needs {path}, which git ignores, so a run's checkout lacks it")
        }
    }
}

fn how_to_install(usual: &[SetupStep]) -> String {
    let commands = Vec::from_iter(usual.iter().map(|step| format!("`{step}`"))).join(" and ");
    match commands.replace(cadre_org::PYTHON_PLACEHOLDER, "python3").as_str() {
        "" => "Install that for the project. If it is in an environment that was not active, start a new run from there."
            .to_owned(),
        commands => format!("Run {commands} in your checkout, or name a `setup` in {CHECKS_FILE}."),
    }
}
