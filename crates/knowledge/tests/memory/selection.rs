use cadre_knowledge::{NewFact, Scope};

use crate::{Home, texts};

const FACTS: &str = "\
- Old <!-- cadre: date=2026-01-01 -->
- Run each test with make, which sets the paths <!-- cadre: date=2026-01-01 -->
- New <!-- cadre: date=2026-02-01 -->
- Newest <!-- cadre: date=2026-02-01 -->
- Tagged <!-- cadre: tags=test -->
- Pinned <!-- cadre: pinned=1 -->
- Private <!-- cadre: pinned=1 private=1 -->
- Pending <!-- cadre: pinned=1 by= approval=a1 -->
- Old
";

#[test]
fn pinned_facts_come_first_then_the_closest_then_the_newest() {
    let home = Home::with_global(FACTS);
    home.memory
        .add(NewFact::new(Scope::team("other").unwrap(), "Another team's"), "owner")
        .unwrap();
    let chosen = home.memory.select(&[Scope::GLOBAL], "Make the Tests pass", 800, false).unwrap();
    let expected = [
        "Pinned",
        "Run each test with make, which sets the paths",
        "Tagged",
        "Newest",
        "New",
        "Old",
    ];
    assert_eq!(texts(&chosen), expected);
}

#[test]
fn the_cap_holds_and_a_long_fact_does_not_shut_out_short_ones() {
    let home = Home::with_global(FACTS);
    let select = |cap| home.memory.select(&[Scope::GLOBAL], "make test", cap, true).unwrap();
    assert_eq!(texts(&select(9)), ["Private", "Pinned", "Tagged"]);
    for cap in 0..40 {
        assert!(select(cap).iter().map(|fact| fact.tokens()).sum::<usize>() <= cap);
    }
}
