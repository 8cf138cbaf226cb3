use cadre_store::{FileRemark, Run};

use super::remarks;
use crate::blocking::blocking;
use crate::error::Error;
use crate::folder::{WORKSPACE, reopen};
use crate::state::Engine;

impl Engine {
    /// Puts the work of a step that was cut short on the branch. Returns what was kept out.
    pub(crate) async fn commit_unfinished(&self, run: &Run) -> Result<Vec<FileRemark>, Error> {
        let folder = self.run_dir(&run.id);
        let Some(project) = run.project.clone().filter(|_| folder.join(WORKSPACE).exists()) else {
            return Ok(Vec::new());
        };
        self.learn_keys(run.demo).await;
        if let Err(halt) = self.adopt_unfinished(run).await {
            tracing::warn!(run = run.id, ?halt, "what its last command changed is not known");
        }
        let filter = self.filter(&run.id, WORKSPACE.as_ref()).await?;
        let commit = move || {
            filter.commit(&reopen(&project, &folder)?, "cadre(unfinished): Keep the work so far")
        };
        Ok(remarks(blocking(commit).await?.kept_out))
    }
}
