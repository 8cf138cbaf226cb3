//! Running a run's checks and its agents' commands, in a sandbox and with permission.

mod containment;
mod diagnosis;
mod execute;
mod folder_tree;
mod job;
mod manifests;
mod offer;
mod project;
mod reporting;
mod repositories;
mod run;
mod setup;

use cadre_agent::{about_check, describe_check};
use cadre_store::{Background, CheckResult};

pub use containment::widens_sandbox;
pub(crate) use containment::{for_shell, lacks_shell};
pub(crate) use diagnosis::{faults, require_environment};
pub(crate) use execute::was_refused;
pub(crate) use job::shell_job;
pub use offer::is_offer;
pub use project::ProjectChecks;
pub(crate) use project::{BaseTree, of_project};
pub(crate) use reporting::{Inquiry, Outcome};
pub(crate) use run::{find_programs, run, run_all, run_on_base};
pub(crate) use setup::prepare;

/// The failing results, to go with a task.
pub(crate) fn failures(results: &[CheckResult]) -> Vec<Background> {
    let shown = |result| Background {
        title: "Latest check".to_owned(),
        text: describe_check(result),
        about: about_check(result),
    };
    results.iter().filter(|result| !result.passed).map(shown).collect()
}
