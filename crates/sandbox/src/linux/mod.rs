//! Linux's two sandboxes, and the limits that they share.

pub(crate) mod bubblewrap;
pub(crate) mod landlock;
mod limits;
