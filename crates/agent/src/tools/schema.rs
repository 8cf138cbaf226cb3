//! A tool's parameters, and the JSON Schema that a model is given for them.

use cadre_providers::ToolSpec;
use serde_json::{Map, Value, json};

use super::Tool;

pub(super) struct Parameter {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    pub(super) is_required: bool,
}

pub(super) enum Kind {
    Text,
    Integer,
    Flag,
    OneOf(&'static [&'static str]),
    List(&'static Kind),
    Object(&'static [Parameter]),
}

pub(super) const fn required(name: &'static str, kind: Kind) -> Parameter {
    Parameter { name, kind, is_required: true }
}

pub(super) const fn optional(name: &'static str, kind: Kind) -> Parameter {
    Parameter { name, kind, is_required: false }
}

impl Tool {
    pub(super) fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name.to_owned(),
            aliases: self.aliases.split_whitespace().map(String::from).collect(),
            description: self.description.to_owned(),
            parameters: Kind::Object(self.parameters).schema(),
        }
    }
}

impl Kind {
    pub(super) fn schema(&self) -> Value {
        match self {
            Self::Text => json!({ "type": "string" }),
            Self::Integer => json!({ "type": "integer" }),
            Self::Flag => json!({ "type": "boolean" }),
            Self::OneOf(choices) => json!({ "type": "string", "enum": choices }),
            Self::List(item) => json!({ "type": "array", "items": item.schema() }),
            Self::Object(fields) => {
                let properties: Map<_, _> =
                    fields.iter().map(|it| (it.name.to_owned(), it.kind.schema())).collect();
                let mut schema = json!({ "type": "object", "properties": properties });
                let required: Vec<_> =
                    fields.iter().filter(|it| it.is_required).map(|it| it.name).collect();
                if !required.is_empty() {
                    schema["required"] = json!(required);
                }
                schema
            }
        }
    }
}
