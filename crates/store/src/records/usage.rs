use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// The part of `prompt_tokens` that was remembered facts.
    pub memory_tokens: u64,
}

impl Tally {
    pub fn tokens(self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }

    /// What has been added to `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            calls: self.calls.saturating_sub(earlier.calls),
            prompt_tokens: self.prompt_tokens.saturating_sub(earlier.prompt_tokens),
            completion_tokens: self.completion_tokens.saturating_sub(earlier.completion_tokens),
            memory_tokens: self.memory_tokens.saturating_sub(earlier.memory_tokens),
        }
    }
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls.saturating_add(other.calls),
            prompt_tokens: self.prompt_tokens.saturating_add(other.prompt_tokens),
            completion_tokens: self.completion_tokens.saturating_add(other.completion_tokens),
            memory_tokens: self.memory_tokens.saturating_add(other.memory_tokens),
        }
    }
}

/// One model's use on one UTC day, by all runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DayUsage {
    pub day: Date,
    pub provider: String,
    pub model: String,
    /// What the provider would bill.
    pub tally: Tally,
    /// Requests that the provider turned away, which are not in `tally`.
    #[serde(default)]
    pub refused: u64,
    /// The calls of `tally` that were stopped or broke off, so that their tokens are estimates.
    #[serde(default)]
    pub cut_short: u64,
}

/// What a finished run cost, for forecasts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sample {
    pub tally: Tally,
    pub worked_ms: u64,
    pub project_bytes: u64,
}
