//! Shows a person the code that a run would be shown.

use std::path::PathBuf;

use cadre_agent::THRIFTY_CODE_TOKENS;
use cadre_index::{Clues, Excerpt};
use cadre_repository::Project;

use crate::blocking::blocking;
use crate::error::Error;
use crate::folder::{Kind, owners_files};
use crate::halt::Halt;
use crate::host::code::{BYTES_PER_TOKEN, is_for_agents, recently_changed};
use crate::state::Engine;

impl Engine {
    /// The best code for `task` in a repository's `folder` as it is now, by file. With no number of
    /// `tokens`, it is what a model gets where they are scarce. It calls no model.
    pub async fn locate(
        &self,
        folder: PathBuf,
        task: &str,
        tokens: Option<u64>,
    ) -> Result<Vec<Excerpt>, Error> {
        let task = self.accept_text(task, "text", false).await?;
        let kind = Kind::InPlace(folder.clone());
        let (hidden, recent) =
            (self.hidden_from(kind.clone(), None, false).await, recently_changed(&kind).await);
        let (engine, redactor) = (self.clone(), self.gateway.redactor(false).await);
        let find = move || {
            let root = Project::open(&folder)?.root;
            let cache = engine.index_cache("", &Kind::InPlace(root));
            let files = owners_files(&folder, hidden, &redactor).map_err(|halt| match halt {
                Halt::Failed(reason) => Error::Invalid(reason),
                _ => Error::Invalid(format!("{} cannot be read", folder.display())),
            })?;
            let clues = Clues { task: &task, failure: "", recent: &recent };
            let (is_thrifty, tokens) = (tokens.is_none(), tokens.unwrap_or(THRIFTY_CODE_TOKENS));
            let bytes = (tokens as usize).saturating_mul(BYTES_PER_TOKEN);
            let best = cadre_index::rank(&files, clues, Some(&cache)).excerpts(bytes);
            Ok(Excerpt::joined(cadre_agent::fitting(
                best.into_iter().filter(|it| !is_for_agents(&it.path)),
                tokens,
                is_thrifty,
            )))
        };
        blocking(find).await
    }
}
