//! Tools for an endpoint that has none: they are described in the prompt and called in the text.

use serde_json::{Value, json};

use crate::{ToolCall, ToolSpec};

const INSTRUCTIONS: &str = include_str!("json_protocol.txt");

pub(super) fn instructions(tools: &[ToolSpec]) -> String {
    let lines: Vec<String> = tools.iter().map(signature).collect();
    format!("{INSTRUCTIONS}{}", lines.join("\n"))
}

pub(super) fn call(call: &ToolCall) -> String {
    json!({"tool": call.name, "arguments": call.arguments}).to_string()
}

pub(super) fn result(call: &ToolCall, text: &str) -> String {
    format!("Result of {}:\n{text}", call.name)
}

fn signature(tool: &ToolSpec) -> String {
    let required = tool.parameters["required"].as_array().map_or(&[][..], Vec::as_slice);
    let parameter = |(name, schema): (&String, &Value)| {
        let mark = if required.iter().any(|required| required == name) { "" } else { "?" };
        let kind = match (&schema["enum"], schema["type"].as_str()) {
            (choices @ Value::Array(_), _) => format!("one of {choices}"),
            (_, Some(kind @ ("string" | "integer" | "number" | "boolean"))) => kind.to_owned(),
            _ => return format!("{name}{mark}: {schema}"),
        };
        let about =
            schema["description"].as_str().map(|text| format!(" ({text})")).unwrap_or_default();
        format!("{name}{mark}: {kind}{about}")
    };
    let parameters: Vec<String> =
        tool.parameters["properties"].as_object().into_iter().flatten().map(parameter).collect();
    format!("{}({}): {}", tool.name, parameters.join(", "), tool.description)
}
