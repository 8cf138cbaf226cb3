//! A run from its admission to its end, and what its owner can do to it on the way.

mod accept;
mod admit;
mod branch;
mod control;
mod drive;
mod preflight;
mod rehearsal;

pub use branch::Diff;
pub use control::pause_now;
pub use rehearsal::{Rehearsal, RehearsedCheck};
