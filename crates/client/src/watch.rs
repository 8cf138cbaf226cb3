//! An event stream that outlives the daemon.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::{Client, Error, convention, v1};

const FIRST_RETRY: Duration = Duration::from_millis(50);
const SLOWEST_RETRY: Duration = Duration::from_secs(1);
/// A daemon that dies this often with no event in between is left dead.
const MOST_REVIVALS: u32 = 3;

/// What a [`Watch`] has to tell.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly every update is an event")]
pub enum Update {
    /// The next event. None is skipped or repeated.
    Event(v1::Event),
    /// The daemon has gone. After a crash it is started again; after a stop it is waited for.
    Disconnected {
        /// Someone told it to stop.
        stopped: bool,
    },
    /// The daemon is back.
    Reconnected,
}

/// A run's events, from [`Client::watch`]. Dropping it does nothing to the run.
#[derive(Debug)]
pub struct Watch {
    updates: mpsc::Receiver<Result<Update, Error>>,
    task: JoinHandle<()>,
}

impl Watch {
    pub(crate) fn start(client: Client, position: v1::WatchRunRequest) -> Self {
        let (sender, updates) = mpsc::channel(16);
        let mut follower = Follower { client, position, sender, revivals: 0 };
        let task = tokio::spawn(async move {
            if let Err(error) = follower.follow().await {
                follower.sender.send(Err(error)).await.ok();
            }
        });
        Self { updates, task }
    }

    /// The next update, or `None` once the run has ended. Safe to use in `select!`.
    pub async fn next(&mut self) -> Result<Option<Update>, Error> {
        self.updates.recv().await.transpose()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Follower {
    client: Client,
    position: v1::WatchRunRequest,
    sender: mpsc::Sender<Result<Update, Error>>,
    revivals: u32,
}

impl Follower {
    async fn follow(&mut self) -> Result<(), Error> {
        loop {
            let stopped = match self.stream().await {
                Err(Error::Rpc(status)) if status.metadata().contains_key(convention::STOPPING) => {
                    true
                }
                Err(error) if error.is_disconnection() && self.revivals < MOST_REVIVALS => false,
                outcome => return outcome,
            };
            self.tell(Update::Disconnected { stopped }).await;
            self.reconnect(stopped).await?;
            self.tell(Update::Reconnected).await;
        }
    }

    async fn stream(&mut self) -> Result<(), Error> {
        let mut stream = self.client.runs().watch_run(self.position.clone()).await?.into_inner();
        while let Some(v1::WatchRunResponse { run_id, event }) = stream.message().await? {
            let Some(event) = event else { continue };
            // `last` may mean another run by the time that we reconnect.
            self.position = v1::WatchRunRequest { run_id, after_seq: event.seq };
            self.revivals = 0;
            self.tell(Update::Event(event)).await;
        }
        Ok(())
    }

    async fn reconnect(&mut self, stopped: bool) -> Result<(), Error> {
        let mut pause = FIRST_RETRY;
        loop {
            sleep(pause).await;
            let home = self.client.home();
            let attempt = if stopped {
                Client::connect(home).await
            } else {
                self.revivals += 1;
                Client::connect_or_start(home).await
            };
            match attempt {
                Err(error) if error.is_disconnection() => pause = SLOWEST_RETRY.min(pause * 2),
                outcome => return outcome.map(drop),
            }
        }
    }

    async fn tell(&self, update: Update) {
        self.sender.send(Ok(update)).await.ok();
    }
}
