//! Notes what checks leave in a run's worktree, so that it is never confused with the owner's files.

use std::collections::BTreeMap;
use std::path::Path;

use cadre_workspace::{Files, Rules};

use crate::halt::Flow;
use crate::run::Scope;
use crate::step_keys;

/// More files than this are not worth reading twice for each check. Their worktree is then kept.
const MOST_FILES: usize = 5000;

/// By path from the worktree's top. `None` is no file.
pub(crate) type Digests = BTreeMap<String, Option<String>>;

/// Of those of `paths` that no tool is known to make. Blocks.
pub(crate) fn digests(top: &Path, mut paths: Vec<String>) -> Option<Digests> {
    paths.retain(|path| !cadre_checks::is_litter(path));
    let files = Files::open(top, Rules::default()).ok().filter(|_| paths.len() <= MOST_FILES)?;
    Some(paths.into_iter().map(|path| (path.clone(), files.digest(&path))).collect())
}

impl Scope<'_> {
    pub(crate) async fn noting_by_products<T>(&self, check: impl Future<Output = T>) -> Flow<T> {
        // Other worktrees are removed as soon as they have served.
        if self.run.project.is_none() || self.folder.top() != self.run.folder.top() {
            return Ok(check.await);
        }
        let before = self.uncommitted().await?;
        let done = check.await;
        let Some((before, mut made)) = before.zip(self.uncommitted().await?) else {
            return Ok(done);
        };
        made.retain(|path, digest| before.get(path) != Some(digest));
        if !made.is_empty() {
            let place = self.run_wide(step_keys::BY_PRODUCTS);
            let mut known: Digests = place.stored().await?.unwrap_or_default();
            // What a check makes of someone else's file is still theirs.
            made.retain(|path, _| before.get(path).is_none_or(|was| known.get(path) == Some(was)));
            known.extend(made);
            place.finish(known, None).await?;
        }
        Ok(done)
    }

    async fn uncommitted(&self) -> Flow<Option<Digests>> {
        self.folder.git(|checkout| Ok(digests(checkout.dir(), checkout.uncommitted()?))).await
    }
}
