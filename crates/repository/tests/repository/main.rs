//! Everything here runs the real git.
#![cfg(test)]

mod apply;
mod commits;
#[cfg(unix)]
mod filters;
mod lanes;
mod project;
mod recovery;
mod rig;
#[cfg(unix)]
mod snapshots;
mod thin_clones;
#[cfg(unix)]
mod untrusted;
