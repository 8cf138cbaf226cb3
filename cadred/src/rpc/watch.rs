//! A run's events as a stream. Each watcher reads the store at its own pace, so a stalled one
//! holds one page and slows no run.

use std::sync::Arc;
use std::time::Duration;

use cadre_client::v1;
use cadre_store::Event;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::broadcast;
use tokio::time::{Instant, sleep};

use super::status;
use super::wire::Wire;
use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::ids;

const PAGE: usize = 64;
/// A busy run's events go out in bunches, or many watchers would take the cores from it.
const LEAST_GAP: Duration = Duration::from_millis(200);

struct Watcher {
    daemon: Arc<Daemon>,
    run: String,
    after: u64,
    page: std::vec::IntoIter<Event>,
    changes: broadcast::Receiver<Arc<str>>,
    last_woken: Option<Instant>,
}

pub(super) async fn events(
    daemon: &Arc<Daemon>,
    request: v1::WatchRunRequest,
) -> Result<BoxStream<'static, tonic::Result<v1::WatchRunResponse>>> {
    let watcher = Watcher {
        daemon: daemon.clone(),
        run: ids::run(&daemon.store, &request.run_id).await?,
        after: request.after_seq,
        page: Vec::new().into_iter(),
        changes: daemon.store.changes(),
        last_woken: None,
    };
    let events = stream::try_unfold(watcher, |mut watcher| async {
        let Some(event) = watcher.next().await? else { return Ok(None) };
        let response =
            v1::WatchRunResponse { run_id: watcher.run.clone(), event: Some(event.wire()) };
        Ok(Some((response, watcher)))
    });
    Ok(events.map_err(|error: Error| status::of(&error, str::to_owned)).boxed())
}

impl Watcher {
    /// `None` once the run has ended and all its events are told.
    async fn next(&mut self) -> Result<Option<Event>> {
        loop {
            if let Some(event) = self.page.next() {
                self.after = event.seq;
                return Ok(Some(event));
            }
            let (run, after) = (self.run.clone(), self.after);
            let read = self.daemon.store.read(move |reader| {
                Ok((reader.events(&run, after, PAGE)?, reader.run(&run)?.status))
            });
            match read.await? {
                (page, _) if !page.is_empty() => self.page = page.into_iter(),
                (_, status) if status.has_ended() => return Ok(None),
                _ => self.changed().await?,
            }
        }
    }

    async fn changed(&mut self) -> Result<()> {
        // Having lagged counts as a change, since ours may be among those missed.
        let ours = async { while self.changes.recv().await.is_ok_and(|run| *run != *self.run) {} };
        self.daemon.stopping.run_until_cancelled(ours).await.ok_or(Error::Stopping)?;
        if let Some(woken) = self.last_woken {
            sleep(LEAST_GAP.saturating_sub(woken.elapsed())).await;
        }
        self.last_woken = Some(Instant::now());
        // The read that follows covers every change announced so far.
        self.changes = self.changes.resubscribe();
        Ok(())
    }
}
