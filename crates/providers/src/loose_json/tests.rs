use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::testing::{seeded, soup};

#[test]
fn slight_breakage_is_forgiven() {
    for (text, expected) in [
        ("Sure {thing}:\n```json\n{\"a\": 1}\n```\nBye", json!({"a": 1})),
        ("{'a': True, b: None, 'c': 'it's', }", json!({"a": true, "b": null, "c": "it's"})),
        ("{\"a\": \"x\" \"b\": [1 2,], // why\n}", json!({"a": "x", "b": [1, 2]})),
        ("{\"a\": \"one\ntwo \\d \\ud83d\\ude00\"}", json!({"a": "one\ntwo \\d 😀"})),
        (r#"{"a": "say("x", {"k": "v"})"}"#, json!({"a": r#"say("x", {"k": "v"})"#})),
        ("{\"a\": \"\"\"x \"y\"\n\"\"\"}", json!({"a": "x \"y\"\n"})),
        (r#"Shaped as {"a": 0}, it is {"a": 1, "b": {"c": 2}}"#, json!({"a": 1, "b": {"c": 2}})),
    ] {
        assert_eq!(json_object_in(text).map(Value::Object), Ok(expected), "{text}");
    }
}

#[test]
fn an_unfinished_object_does_not_yield_its_parts() {
    let error =
        json_object_in(r#"{"approve": false, "issues": [{"approve": true}, {"detail": "th"#)
            .unwrap_err();
    assert_eq!(error, "the JSON object is not valid: it stops in the middle of a string");
    assert_eq!(json_object_in("Yes.").unwrap_err(), "the reply holds no JSON object");
}

const PIECES: &[&str] = &[
    "{", "}", "[", "]", "\"", "'", "\\", "\\u", "d83d", ":", ",", "//", "/*", "1e9", "a", " ",
    "\n", "é",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn valid_json_reads_as_it_does_strictly(key in soup(PIECES), text in soup(PIECES), number: i64) {
        let value = json!({key: [text, number, "", {"x": null}], "z": text});
        for written in [value.to_string(), format!("{value:#}")] {
            prop_assert_eq!(leading_value(&written), Ok((value.clone(), "")));
        }
    }

    #[test]
    fn whatever_is_accepted_has_both_braces(text in soup(PIECES)) {
        let has_both = text.contains('{') && text.contains('}');
        prop_assert!(json_object_in(&text).is_err() || has_both);
    }
}

#[test]
fn a_raw_string_keeps_its_backslashes() {
    let object = json_object_in(r#"{"pattern": r"def \w+\b", "glob": r'*.py'}"#).unwrap();
    assert_eq!([&object["pattern"], &object["glob"]], [r"def \w+\b", "*.py"]);
}
