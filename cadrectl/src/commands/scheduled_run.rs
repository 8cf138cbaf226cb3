use std::path::PathBuf;

use cadre_client::{Client, Home};
use clap::Args;

use crate::error::Result;

/// What Python Cadre's timer calls: start the daemon, and wake the runs that are due
#[derive(Args)]
pub(crate) struct ScheduledRun {
    /// Instead of CADRE_HOME
    home: Option<PathBuf>,
}

impl ScheduledRun {
    pub(crate) async fn run(self) -> Result {
        let home = self.home.map_or_else(Home::from_env, Home::at)?;
        super::resume::wake_due_runs(&Client::connect_or_start(&home).await?).await.map(drop)
    }
}
