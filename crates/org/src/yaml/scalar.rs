//! Where YAML 1.1, which Python Cadre reads, differs from serde_yaml's 1.2.

use serde_yaml::{Number, Value};

/// The value of an unquoted scalar.
pub(super) fn resolve(text: &str) -> Value {
    if matches!(text, "" | "~" | "null" | "Null" | "NULL") {
        return Value::Null;
    }
    parse_bool(text)
        .map(Value::Bool)
        .or_else(|| parse_number(text).map(Value::Number))
        .unwrap_or_else(|| text.into())
}

pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    (is_any(["true", "yes", "on"]).then_some(true))
        .or(is_any(["false", "no", "off"]).then_some(false))
}

/// Reads `300_000` too, but not `060`, which is 48 in one version of YAML and 60 in the other.
pub(crate) fn parse_number(text: &str) -> Option<Number> {
    starts_like_a_number(text).then(|| text.replace('_', "").parse().ok())?
}

/// Whether serde_yaml would leave this text unquoted though YAML 1.1 reads a boolean, number, time or date.
pub(super) fn changes_in_yaml_1_1(text: &str) -> bool {
    if text.parse::<Number>().is_ok() || matches!(text, "true" | "false") {
        return false;
    }
    let numeric = |c: char| c.is_ascii_hexdigit() || "_:.+- xTtZ".contains(c);
    parse_bool(text).is_some()
        || matches!(text, "=" | "<<")
        || starts_like_a_number(text) && text.chars().all(numeric)
}

fn starts_like_a_number(text: &str) -> bool {
    text.trim_start_matches(['+', '-', '.']).starts_with(|c: char| c.is_ascii_digit())
}
