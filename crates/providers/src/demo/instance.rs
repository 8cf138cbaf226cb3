//! Builds the simplest value that a JSON Schema accepts.

use serde_json::{Value, json};

use super::MARK;

const MAX_ITEMS: u64 = 32;

/// `topic` goes into titles, so that plans and commits say what they are about.
pub(super) fn of(schema: &Value, topic: &str) -> Value {
    build(schema, "answer", 1, topic)
}

/// `name` is the property being filled, and `position` its item's place in the enclosing list.
fn build(schema: &Value, name: &str, position: u64, topic: &str) -> Value {
    let given = [&schema["default"], &schema["const"], &schema["enum"][0]];
    if let Some(value) = given.into_iter().find(|value| !value.is_null()) {
        return value.clone();
    }
    if let Some(choice) = schema["anyOf"].get(0).or(schema["oneOf"].get(0)) {
        return build(choice, name, position, topic);
    }
    let implied = if schema["properties"].is_object() { "object" } else { "string" };
    match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or(implied) {
        "object" => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            Value::Object(
                properties
                    .map(|(name, schema)| (name.clone(), build(schema, name, position, topic)))
                    .collect(),
            )
        }
        "array" => {
            let count = schema["minItems"].as_u64().unwrap_or(0).min(MAX_ITEMS);
            (1..=count).map(|position| build(&schema["items"], name, position, topic)).collect()
        }
        "boolean" => json!(true),
        "null" => Value::Null,
        "integer" | "number" => match (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
            (Some(minimum), _) if minimum > 1.0 => schema["minimum"].clone(),
            (_, Some(maximum)) if maximum < 1.0 => schema["maximum"].clone(),
            _ => json!(1),
        },
        _ => {
            let text = match (name, position) {
                ("id", _) => format!("demo-{position}"),
                ("title", 1) => format!("{MARK} {topic}"),
                ("title", _) => format!("{MARK} {topic} ({position})"),
                (_, 1) => format!("{MARK} Scripted {name}."),
                _ => format!("{MARK} Scripted {name} ({position})."),
            };
            let longest = schema["maxLength"].as_u64().and_then(|length| length.try_into().ok());
            text.chars().take(longest.unwrap_or(usize::MAX)).collect::<String>().into()
        }
    }
}
