//! Which model is picked.

use crate::*;

/// Names are a family and a number; `fast` models are those of family `f`.
fn pick(wishes: &Wishes, offers: &[(&str, u64)]) -> String {
    let profiles = offers.iter().zip(1..).map(|((name, _), priority)| Profile {
        family: name[..1].to_owned(),
        tier: if name.starts_with('f') { Tier::Fast } else { Tier::Strong },
        priority,
        ..profile(name, [])
    });
    let bench = Bench::at("2026-06-10T12:00:00Z", profiles.collect());
    let keys: Vec<_> = offers.iter().map(|(name, _)| key(name)).collect();
    let waits: Vec<_> =
        keys.iter().zip(offers).map(|(key, (_, wait))| (key, seconds(*wait))).collect();
    keys[bench.book.choose(wishes, &waits, seconds(90)).unwrap()].model.clone()
}

fn strong() -> Wishes {
    Wishes::tier(Tier::Strong)
}

#[test]
fn the_tier_comes_first_then_the_wait_then_the_priority() {
    assert_eq!(pick(&strong(), &[("f1", 0), ("a1", 30), ("b1", 20), ("b2", 20)]), "b1");
    assert_eq!(pick(&strong(), &[("a1", 91), ("f1", 0)]), "f1");
    assert_eq!(pick(&strong(), &[("a1", 500), ("f1", 400)]), "f1");
}

#[test]
fn a_reviewer_leaves_its_tier_before_it_joins_the_builders_family() {
    let reviewer = Wishes { avoid_families: vec!["a".to_owned()], ..strong() };
    assert_eq!(pick(&reviewer, &[("a1", 0), ("f1", 40)]), "f1");
    assert_eq!(pick(&reviewer, &[("a1", 0), ("f1", 4000)]), "a1");
}

#[test]
fn a_builder_keeps_to_its_family_and_takes_the_reserve_last() {
    let builder =
        Wishes { prefer_family: Some("a".to_owned()), keep_a_family_in_reserve: true, ..strong() };
    assert_eq!(pick(&builder, &[("b1", 0), ("a1", 30)]), "a1");
    assert_eq!(pick(&builder, &[("a1", 4000), ("b1", 30), ("c1", 0)]), "b1");
    assert_eq!(pick(&builder, &[("a1", 4000), ("b1", 4000), ("c1", 0)]), "c1");
}

#[test]
fn a_failing_model_is_the_last_resort() {
    let wary = Wishes { avoid_models: vec![key("a1")], ..strong() };
    assert_eq!(pick(&wary, &[("a1", 0), ("f1", 60)]), "f1");
    assert_eq!(pick(&wary, &[("a1", 0)]), "a1");
}

#[test]
fn headroom_breaks_a_tie() {
    let mut bench =
        Bench::at("2026-06-10T12:00:00Z", vec![profile("a", [rpd(9)]), profile("b", [rpd(9)])]);
    bench.call("a", 1, &[]);
    let offers = [(&key("a"), seconds(0)), (&key("b"), seconds(0))];
    assert_eq!(bench.book.choose(&strong(), &offers, seconds(90)), Some(1));
}
