//! The protocol's values as plain Rust ones.

use jiff::Timestamp;

pub(crate) fn time(at: Option<prost_types::Timestamp>) -> Option<Timestamp> {
    at.and_then(|at| Timestamp::new(at.seconds, at.nanos).ok())
}

pub(crate) fn milliseconds(duration: Option<prost_types::Duration>) -> u64 {
    let duration = duration.and_then(|duration| std::time::Duration::try_from(duration).ok());
    duration.map_or(0, |duration| duration.as_millis().try_into().unwrap_or(u64::MAX))
}

/// `yes`, `no` or `unknown`, as `config.yaml` spells it.
pub(crate) fn trains(training: crate::api::Training) -> String {
    if training == crate::api::Training::Unspecified {
        "unknown".to_owned()
    } else {
        training.word()
    }
}

/// The random end of a run's id, which is enough to name it.
pub(crate) fn short_id(run_id: &str) -> &str {
    run_id.rsplit('-').next().unwrap_or(run_id)
}
