//! Waiting for a condition, never for a time.

use std::time::{Duration, Instant};

/// Only a failing test waits this long, so it can suit the slowest machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// Looks until `look` finds something, and panics with `what` if it never does.
#[track_caller]
pub fn wait_for<T>(what: &str, look: impl FnMut() -> Option<T>) -> T {
    let Some(found) = within(PATIENCE, look) else { panic!("gave up waiting for {what}") };
    found
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// The pauses grow with the wait: quick things are seen at once, and slow ones cost little.
pub(crate) fn within<T>(patience: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        let found = look();
        if found.is_some() || began.elapsed() > patience {
            return found;
        }
        std::thread::sleep((began.elapsed() / 10).clamp(Duration::from_millis(1), LONGEST_PAUSE));
    }
}
