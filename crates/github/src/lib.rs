//! Cadre on GitHub: issues become goals, runs become pull requests, and reviews become further goals.
//!
//! [`action`] does this in a workflow, and [`Upstream`] in the owner's own repository.

pub mod action;
mod api;
mod error;
mod feedback;
mod git;
mod issue;
mod job_log;
mod owner;
mod proposal;
mod text;

pub use error::Error;
pub use owner::{Publishing, Remotes, Upstream};
pub use proposal::Published;
