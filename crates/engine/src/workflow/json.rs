//! Lenient reading of the JSON that models answer with, and the schemas that ask for it.

use serde_json::{Map, Value, json};

pub(super) type Object = Map<String, Value>;

/// The first of `names` that is there, as text.
pub(super) fn text(object: &Object, names: &[&str]) -> String {
    names.iter().find_map(|name| scalar(object.get(*name)?)).unwrap_or_default()
}

pub(super) fn yes_or_no(object: &Object, names: &[&str]) -> Option<bool> {
    match text(object, names).to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A lone value counts as a list of one.
pub(super) fn list<'a>(object: &'a Object, name: &str) -> &'a [Value] {
    match object.get(name) {
        None | Some(Value::Null) => &[],
        Some(Value::Array(items)) => items,
        Some(lone) => std::slice::from_ref(lone),
    }
}

/// The schema of an object that needs all of `properties`.
pub(super) fn object_of(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({ "type": "object", "required": required, "properties": properties })
}

pub(super) fn list_of(least: usize, items: Value) -> Value {
    json!({ "type": "array", "minItems": least, "items": items })
}

pub(super) fn string() -> Value {
    json!({ "type": "string" })
}

pub(super) fn one_of<T: serde::Serialize>(choices: &[T]) -> Value {
    json!({ "type": "string", "enum": choices })
}
