//! Everything the daemon must not forget, in one redb file.
//!
//! Reads run on a snapshot through [`Reader`]. Writes run on one thread through [`Txn`], where
//! concurrent callers share a commit, because real disks sync slowly.

mod batch;
mod error;
mod read;
mod records;
mod table;
mod write;
mod writer;

use std::path::Path;
use std::sync::Arc;

use redb::{Database, ReadableDatabase};
use tokio::sync::broadcast;

pub use batch::Batch;
pub use error::{Error, Result};
pub use read::Reader;
pub use records::*;
pub use write::Txn;
pub use writer::Pending;
use writer::Writer;

/// redb would otherwise keep up to a gigabyte.
const CACHE_BYTES: usize = 2 << 20;

/// A cheap handle on the store. The file closes when the last one is dropped.
#[derive(Clone)]
pub struct Store {
    database: Arc<Database>,
    writer: Arc<Writer>,
    changes: broadcast::Sender<Arc<str>>,
}

impl Store {
    /// Opens the store at `path`, creating it if need be. Blocks.
    pub fn open(path: &Path) -> Result<Self> {
        let unopenable = |cause: String| Error::Open { path: path.to_owned(), cause };
        let database = Database::builder()
            .set_cache_size(CACHE_BYTES)
            .create(path)
            .map_err(|error| unopenable(error.to_string()))?;
        table::prepare(&database)?;
        let database = Arc::new(database);
        let (changes, _) = broadcast::channel(256);
        let writer = Writer::start(database.clone(), changes.clone())
            .map_err(|error| unopenable(error.to_string()))?;
        Ok(Self { database, writer: Arc::new(writer), changes })
    }

    /// Reads from a consistent snapshot, off the async threads.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(Reader<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.clone();
        tokio::task::spawn_blocking(move || store.read_blocking(read))
            .await
            .map_err(|_| Error::Closed)?
    }

    /// [`Store::read`] for callers that are not async.
    pub fn read_blocking<T>(&self, read: impl FnOnce(Reader<'_>) -> Result<T>) -> Result<T> {
        read(Reader::snapshot(&self.database.begin_read()?))
    }

    /// Queues `write` at once, in call order. All of it lands or none does, whether or not the
    /// result is awaited.
    pub fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&mut Txn<'_>) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        self.writer.enqueue(write)
    }

    /// [`Store::write`] for writes gathered from several places.
    pub fn submit(&self, batch: Batch) -> Pending<()> {
        self.write(|txn| batch.apply(txn))
    }

    /// The id of a run, each time its record or its events have changed. A receiver that lags has
    /// missed nothing but hints: it reads the store again.
    pub fn changes(&self) -> broadcast::Receiver<Arc<str>> {
        self.changes.subscribe()
    }
}
