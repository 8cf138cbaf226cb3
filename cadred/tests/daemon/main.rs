//! The daemon's own matters, on the real binary and a real socket.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic)]

mod access;
mod config;
mod launching;
mod library;
mod lifecycle;
mod providers;
mod rig;
mod runs;
mod schedules;
