//! Version 1 of the state feed, which `docs/state-feed.md` describes. It only reads, never starts
//! a daemon, and passes on no goal, prompt, reply or file text.

mod changes;
mod crews;
mod line;
mod names;
mod reading;
mod source;
mod status;
mod watch;

pub use crews::{Error, Scope, read};
pub use line::Line;
pub use status::*;
pub use watch::Watch;
