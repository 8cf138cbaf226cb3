//! Knowledge of test tools: detecting them, reading their output and noticing weakened tests.
//!
//! Everything here is a pure function of text.

mod litter;
mod pattern;
mod secrets;

pub use litter::is_litter;
pub use secrets::{find_key, mask_keys};
