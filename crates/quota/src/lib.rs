//! Rate-limit buckets, reset clocks, choice of model and forecasts.
//!
//! Nothing here does I/O or reads a clock: time is an argument.

mod limit;

pub use limit::{Lesson, Limit, ModelKey, Origin, Refill, Room, Scarce, Scope, Tier, Unit, Window};
