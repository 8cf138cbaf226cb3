//! A tick every few seconds of the wall clock, and at once after a sleep or a jump forward.

use std::sync::Arc;

use tokio::sync::{Notify, oneshot};
use tokio_cron_scheduler::{Job, JobScheduler};

/// A cron job, because a repeated one never fires again after a sleep.
const EVERY_FEW_SECONDS: &str = "*/3 * * * * *";

/// The scheduler polls twice a second, and its tasks outlive its own shutdown. So it gets a
/// runtime to itself, and all of that goes when this is dropped.
pub(super) struct Sweep {
    ticks: Arc<Notify>,
    _alive: oneshot::Sender<()>,
}

impl Sweep {
    pub(super) fn start() -> Self {
        let ticks = Arc::new(Notify::new());
        let (alive, dropped) = oneshot::channel();
        let sender = ticks.clone();
        let thread = std::thread::Builder::new().name("sweep".to_owned()).spawn(move || {
            if let Err(error) = run(sender, dropped) {
                tracing::warn!("the sweep has stopped, so waking may be a little late: {error}");
            }
        });
        if let Err(error) = thread {
            tracing::warn!("the sweep did not start, so waking may be a little late: {error}");
        }
        Self { ticks, _alive: alive }
    }

    pub(super) async fn tick(&self) {
        self.ticks.notified().await;
    }
}

fn run(
    ticks: Arc<Notify>,
    dropped: oneshot::Receiver<()>,
) -> Result<(), Box<dyn std::error::Error>> {
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let scheduler = JobScheduler::new_with_channel_size(8).await?;
        scheduler.add(Job::new(EVERY_FEW_SECONDS, move |_, _| ticks.notify_one())?).await?;
        scheduler.start().await?;
        dropped.await.ok();
        Ok(())
    })
}
