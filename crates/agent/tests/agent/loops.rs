//! A model that repeats itself.

use crate::host::Memory;
use crate::*;

#[test]
fn a_repeated_failure_is_cleared_away_and_tried_warmer_on_another_model() {
    let host = Memory::with(&[("a.py", "total = price * count\n")]);
    let miss = || Reply { text: "MUSING".into(), ..edit("a.py", "total = price + counts", "x") };
    let work = host.play([read("a.py"), miss(), miss(), edit("a.py", "count", "amount")]);

    let (fresh, avoided) = host.state.lock().requests[3].clone();
    assert_eq!((fresh.temperature, avoided), (0.7, 1));
    let shown = &host.sent()[3];
    assert!(!shown.contains("MUSING") && !shown.contains("price + counts"), "{shown}");
    assert!(shown.contains("did not work") && shown.contains("price * count"), "{shown}");
    assert!(!work.gave_up && host.file("a.py").unwrap().contains("amount"));
}

#[test]
fn a_model_that_never_stops_repeating_is_stopped_within_a_few_calls() {
    for step in [read("a.py"), read("nowhere"), edit("a.py", "zzz", "x"), bash("true")] {
        let host = Memory::with(&[("a.py", "one\n")]);
        let work = host.play(vec![step; 30]);
        assert!(work.gave_up && work.calls <= 8, "{work:?}");
    }
}

#[test]
fn a_reply_that_runs_away_gets_a_fresh_start_where_a_long_one_gets_more_room() {
    let counting: String = (0..500).map(|n| format!("item {n},\n")).collect();
    for (text, is_runaway) in [("item,\n".repeat(500), true), (counting, false)] {
        let host = Memory::with(&[]);
        host.play([Reply { flaw: Some(cadre_store::Flaw::CutOff), ..say(&text) }]);
        let requests = &host.state.lock().requests;
        let (first, second) = (&requests[0].0, &requests[1].0);
        assert_eq!(second.temperature > first.temperature, is_runaway);
        assert_eq!(second.max_tokens > first.max_tokens, !is_runaway);
    }
}
