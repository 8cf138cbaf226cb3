//! Which model serves a call.

use std::cmp::Reverse;
use std::time::Duration;

use crate::{Book, ModelKey, Profile, Tier, Unit};

/// What a caller would like of a model. Each wish gives way rather than leave a call unserved.
#[derive(Clone, Debug)]
pub struct Wishes {
    pub tier: Tier,
    pub avoid_models: Vec<ModelKey>,
    pub avoid_families: Vec<String>,
    pub prefer_family: Option<String>,
    /// Leave one family untouched, for a reviewer.
    pub keep_a_family_in_reserve: bool,
}

impl Wishes {
    /// A tier, and nothing more.
    pub fn tier(tier: Tier) -> Self {
        Self {
            tier,
            avoid_models: Vec::new(),
            avoid_families: Vec::new(),
            prefer_family: None,
            keep_a_family_in_reserve: false,
        }
    }
}

impl Book {
    /// Picks among models, each with its wait, and returns the index of the best. Of those within
    /// `patience`, wishes rank first, so a short wait beats a worse model; then the least wait, the
    /// lowest priority number and the most headroom. If none is within it, the soonest wins.
    pub fn choose(
        &self,
        wishes: &Wishes,
        offers: &[(&ModelKey, Duration)],
        patience: Duration,
    ) -> Option<usize> {
        let patience = patience.max(offers.iter().map(|(_, wait)| *wait).min()?);
        let near = offers.iter().enumerate().filter(|(_, (_, wait))| *wait <= patience);
        let known = near
            .filter_map(|(index, (model, wait))| Some((index, &self.models.get(*model)?.0, *wait)));
        let reserve = reserve_family(wishes, known.clone().map(|(_, profile, _)| profile));
        let best = known.min_by_key(|(_, profile, wait)| {
            let family = &profile.family;
            let unwished = [
                wishes.avoid_models.contains(&profile.key),
                wishes.avoid_families.contains(family),
                profile.tier != wishes.tier,
                reserve == Some(family),
                wishes.prefer_family.as_ref().is_some_and(|preferred| preferred != family),
            ];
            (unwished, *wait, profile.priority, Reverse(self.headroom(&profile.key)))
        });
        best.map(|(index, ..)| index)
    }

    /// The unspent share of the model's fullest bucket, in thousandths.
    fn headroom(&self, model: &ModelKey) -> u64 {
        let timed = self.metered(model).filter(|(bucket, _)| bucket.limit.unit != Unit::InFlight);
        let shares = timed.map(|(bucket, meter)| {
            bucket.usable.saturating_sub(meter.used()).saturating_mul(1000) / bucket.usable.max(1)
        });
        shares.min().unwrap_or(1000)
    }
}

/// The family that the builder would miss least, of the wanted tier if there is one to spare.
fn reserve_family<'a>(
    wishes: &Wishes,
    profiles: impl Iterator<Item = &'a Profile> + Clone,
) -> Option<&'a String> {
    if !wishes.keep_a_family_in_reserve {
        return None;
    }
    let first = profiles.clone().min_by_key(|p| (p.tier != wishes.tier, p.priority))?;
    let builder = wishes.prefer_family.as_ref().unwrap_or(&first.family);
    let others = profiles.filter(|profile| profile.family != *builder);
    others.max_by_key(|p| (p.tier == wishes.tier, p.priority)).map(|profile| &profile.family)
}
