//! The `setup` command, which fetches what checks need.

use cadre_org::{Check, Setup};
use cadre_store::{ApprovalKind, Exec};

use super::execute::{Attempt, attempt, cannot_start, was_refused};
use super::job::Purpose;
use crate::folder::SETUP;
use crate::halt::{Flow, Halt};
use crate::run::{CHECKS_FILE, Scope};
use crate::step_keys;

/// Runs the repository's `setup` once, on the base commit, in a folder that no agent can write to:
/// it is the one command with a network. Checks then borrow what it fetched.
pub(crate) async fn prepare(scope: &Scope<'_>, setup: &Setup, base: &str) -> Flow<()> {
    let check = Check { timeout: setup.timeout, ..Check::new("setup", setup.command.clone()) };
    let prompt = format!(
        "May the repository's setup command run, with network access?\n{}",
        setup.command.join(" ")
    );
    let place = scope.run_wide(step_keys::SETUP);
    // `runs cleanup` removes what was fetched, and so may the cap on caches.
    let is_at_hand = scope.run.dir().join(SETUP).exists() && scope.run.cache.has_downloads();
    if place.stored::<bool>().await?.is_some() && is_at_hand {
        return Ok(());
    }
    let is_allowed = (scope.run.request.exec == Exec::Allowed && !scope.run.is_confined().await?)
        || place.ask_owner("", ApprovalKind::Exec, prompt).await?.approved;
    if !is_allowed {
        return Ok(());
    }
    let fetch = async {
        let folder = scope
            .folder
            .lane(scope.run.dir().join(SETUP), base.to_owned(), scope.folder.filter().clone())
            .await?;
        let how = Attempt { purpose: Purpose::Setup, ..Attempt::default() };
        let result = attempt(&place.at(&folder), &check, how).await?.map(|it| it.result);
        match result.map_err(|cause| cannot_start(&check, &cause))? {
            result if result.passed || was_refused(&result) => Ok(true),
            result => Err(Halt::Failed(format!(
                "the `setup` command in {} failed ({}), so no model was called:\n{}",
                CHECKS_FILE,
                result.ending,
                cadre_checks::excerpt(&result.output, 1000)
            ))),
        }
    };
    let fetched = fetch.await?;
    scope.run.cache.note_downloads()?;
    place.finish(fetched, None).await
}
