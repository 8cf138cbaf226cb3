use serde_json::Value;

use crate::{DayUsage, Result, Txn};

type Write = Box<dyn FnOnce(&mut Txn<'_>) -> Result<()> + Send>;

/// Writes from several places that must land together, such as a reply and the quota it used.
#[derive(Default)]
pub struct Batch(Vec<Write>);

impl Batch {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, write: impl FnOnce(&mut Txn<'_>) -> Result<()> + Send + 'static) {
        self.0.push(Box::new(write));
    }

    /// See [`Txn::put_quota`].
    pub fn put_quota(&mut self, key: String, entry: Value) {
        self.push(move |txn| txn.put_quota(&key, &entry));
    }

    /// See [`Txn::add_usage`].
    pub fn add_usage(&mut self, line: DayUsage) {
        self.push(move |txn| txn.add_usage(line));
    }

    pub(crate) fn apply(self, txn: &mut Txn<'_>) -> Result<()> {
        self.0.into_iter().try_for_each(|write| write(txn))
    }
}
