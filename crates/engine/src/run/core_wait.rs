//! A run's wait for a core.

use cadre_sandbox::Job;

use super::{ActiveRun, paused};
use crate::halt::{Flow, Halt};
use crate::state::Lease;

impl ActiveRun {
    /// Waits until `job` may start. A chat does not wait, since a person is waiting for it.
    pub(crate) async fn wait_for_core(&self, job: &mut Job) -> Flow<Lease<'_>> {
        let lease = self.lease().await?;
        job.load = lease.load.clone();
        Ok(lease)
    }

    async fn lease(&self) -> Flow<Lease<'_>> {
        if self.policy.is_urgent {
            return Ok(self.engine.cores.jump_queue(&self.id));
        }
        let id = self.id.clone();
        tokio::select! {
            biased;
            lease = self.engine.cores.queue(&self.id) => Ok(lease),
            asked = self.until(move |read| Ok(read.run(&id)?.pause_requested)) => {
                asked.and(Err(Halt::park(paused(&self.id))))
            }
        }
    }
}
