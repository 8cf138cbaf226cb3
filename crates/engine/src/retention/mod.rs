//! Removing what runs have left behind.

mod cleanup;
mod only_copy;
mod prune;

pub use prune::{Pruned, Retention};
