//! Removing what runs have left behind.

mod cleanup;
mod prune;

pub use prune::{Pruned, Retention};
