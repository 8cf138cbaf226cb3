//! Whether a command may run, and in what. Only the owner can make that nothing: not an org file,
//! not a repository, and never a silent fallback.

use cadre_org::{Check, ContainerEngine, Runner, SandboxMode};
use cadre_sandbox::{ContainerSpec, Containment, Preference};
use cadre_store::{ApprovalKind, Exec};

use crate::Engine;
use crate::halt::Flow;
use crate::run::Scope;

impl Engine {
    /// What checks run in on this machine, or why nothing works and what to do.
    pub async fn containment(&self) -> Result<Containment, String> {
        let mode = self.sandbox.lock().mode;
        match mode {
            SandboxMode::Off => Ok(Containment::Bare),
            SandboxMode::Auto => cadre_sandbox::detect(Preference::Auto).await,
            SandboxMode::Bubblewrap => cadre_sandbox::detect(Preference::Bubblewrap).await,
            SandboxMode::Landlock => cadre_sandbox::detect(Preference::Landlock).await,
        }
    }
}

/// `None` if the owner has refused. One answer covers the whole run.
pub(super) async fn for_runner(scope: &Scope<'_>, runner: &Runner) -> Flow<Option<Containment>> {
    let run = scope.run;
    let found = match runner {
        Runner::Container(container) => Ok(Containment::Container(spec(container))),
        Runner::Subprocess if run.request.no_sandbox => Ok(Containment::Bare),
        Runner::Subprocess => run.engine.containment().await,
    };
    let (place, question, containment) = match (found, run.request.exec) {
        (Ok(found), Exec::Allowed)
        | (Ok(found @ Containment::Container(_)), Exec::ContainerOnly) => {
            return Ok(Some(found));
        }
        (Ok(found), _) => {
            let how = found.describe();
            (
                "@exec",
                format!("May the checks run? They execute code that the agents write.\n{how}"),
                found,
            )
        }
        (Err(why), _) => {
            let risk =
                "Code that the agents write could then reach all of your files and the network.";
            (
                "@bare",
                format!("May the checks run with no sandbox?\n{risk}\n{why}"),
                Containment::Bare,
            )
        }
    };
    let prompt = question + &run.checks.all.iter().map(listed).collect::<String>();
    let decision = scope.run_wide(place).ask_owner("", ApprovalKind::Exec, prompt).await?;
    Ok(decision.approved.then_some(containment))
}

fn listed(check: &Check) -> String {
    format!("\n- {}: {}", check.name, check.command.join(" "))
}

fn spec(container: &cadre_org::Container) -> ContainerSpec {
    ContainerSpec {
        engine: match container.engine {
            ContainerEngine::Docker => cadre_sandbox::Engine::Docker,
            ContainerEngine::Podman => cadre_sandbox::Engine::Podman,
        },
        image: container.image.clone(),
        env: container.env.clone(),
        memory: container.memory.clone(),
        cpus: container.cpus,
        pids_limit: container.pids_limit,
    }
}
