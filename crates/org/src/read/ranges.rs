//! The numbers that org and checks files allow, shared by the readers and the JSON Schema.

use std::ops::RangeInclusive;

use crate::Check;

pub(crate) const MAX_TURNS: RangeInclusive<u32> = 1..=30;
pub(crate) const MAX_OUTPUT_TOKENS: RangeInclusive<u32> = 64..=16_000;
pub(crate) const TEMPERATURE: RangeInclusive<f64> = 0.0..=2.0;

pub(crate) const TIMEOUT_SECONDS: RangeInclusive<u32> = 1..=Check::MAX_TIMEOUT.as_secs() as u32;
pub(crate) const MOST_CPUS: f64 = 64.0;
pub(crate) const PIDS_LIMIT: RangeInclusive<u32> = 16..=32_768;

pub(crate) const FEWEST_CALLS: u64 = 1;
pub(crate) const FEWEST_TOKENS: u64 = 1000;
pub(crate) const FEWEST_TOKENS_PER_DAY: u64 = 100;
pub(crate) const MAX_PARALLEL: RangeInclusive<u32> = 1..=16;
pub(crate) const CAP_TOKENS: RangeInclusive<u32> = 0..=20_000;

pub(crate) const MAX_ROUNDS: RangeInclusive<u32> = 1..=10;
pub(crate) const COUNCIL_ROUNDS: RangeInclusive<u32> = 0..=3;
pub(crate) const MAX_OPTIONS: RangeInclusive<u32> = 2..=8;
pub(crate) const MAX_TASKS: RangeInclusive<u32> = 1..=30;
pub(crate) const REVIEW_ROUNDS: RangeInclusive<u32> = 1..=5;
