//! A run from its admission to its end, and what its owner can do to it on the way.

mod accept;
mod admit;
mod apply;
mod base;
mod branch;
mod control;
mod dispatch;
mod drive;
mod foundation;
mod merges;
mod permission;
mod preflight;
mod queue;
mod rehearsal;
mod summary;
mod update;

pub use branch::Diff;
pub use control::pause_now;
pub use dispatch::Dispatch;
pub use permission::Permission;
pub use queue::{Added, Jobs, ListItem};
pub use rehearsal::{Rehearsal, RehearsedCheck};
pub use summary::QueueSummary;
