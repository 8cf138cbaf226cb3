//! How much of a chat's past is shown. The oldest turns go first, a few at a time, so that the
//! requests in between share a prefix.

use cadre_providers::estimate_tokens;
use cadre_store::Turn;

use crate::text::headline;

const TURNS_PER_BATCH: usize = 4;
const MOST_NAMED: usize = 8;
/// Between this many steps and twice as many are looked at for each call, so that a call costs the
/// same however long the work has gone on. No agent of an org may take that many.
pub(crate) const STEPS_RECALLED: usize = 100;

/// How many of the first steps among `turns` are passed over. A step is a reply that calls tools.
pub(super) fn steps_forgotten<'a>(turns: impl Iterator<Item = &'a Turn>) -> usize {
    let steps = turns.filter(|turn| matches!(turn, Turn::Reply(reply) if !reply.calls.is_empty()));
    (steps.count() / STEPS_RECALLED).saturating_sub(1) * STEPS_RECALLED
}

/// The latest turns whose words fit in `room`, when none is longer than a `page`, and a note of those
/// before them.
pub(super) fn recent(
    earlier: &[Vec<Turn>],
    room: u64,
    page: u64,
) -> (&[Vec<Turn>], Option<String>) {
    let words = |turn: &Turn| match turn {
        Turn::Task { text, .. } => estimate_tokens(text).min(page),
        Turn::Reply(reply) => estimate_tokens(&reply.text).min(page),
        _ => 0,
    };
    let mut used = 0;
    let fitting = earlier.iter().rev().take_while(|turns| {
        used += turns.iter().map(words).sum::<u64>();
        used <= room
    });
    let too_old = earlier.len() - fitting.count();
    // The turn just before stays even if it is long: the message may mean nothing without it.
    let first = too_old.next_multiple_of(TURNS_PER_BATCH).min(earlier.len().saturating_sub(1));
    let (dropped, kept) = earlier.split_at(first);
    let named = dropped[dropped.len().saturating_sub(MOST_NAMED)..].iter().flatten();
    let lines = named.filter_map(|turn| match turn {
        Turn::Task { text, .. } => Some(format!("\n- {}", headline(text, 120))),
        _ => None,
    });
    let lines: String = lines.collect();
    (kept, (first > 0).then(|| format!("## The user's earlier messages, no longer shown{lines}")))
}
