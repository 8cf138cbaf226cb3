use cadre_org::fill_placeholders;

fn fill(text: &str) -> String {
    fill_placeholders(text, "G{prev}", "P{out.done}", |id| (id == "done").then_some("D{goal}"))
}

#[test]
fn values_are_not_filled_again() {
    assert_eq!(fill("é{goal} {prev}{out.done}"), "éG{prev} P{out.done}D{goal}");
}

#[test]
fn other_braces_and_unfinished_steps_stay() {
    let untouched = r#"{"a": {é}} { goal } {Goal} {out.} {out.later} {out.done.x} {goal"#;
    assert_eq!(fill(untouched), untouched);
    assert_eq!(fill("{{goal}}"), "{G{prev}}");
}
