use cadre_store::Call;
use serde_json::{Map, Value};

use super::Tool;
use super::schema::{Kind, Parameter};

/// The arguments of a call that has passed [`check`].
#[derive(Clone)]
pub(super) struct Arguments(Map<String, Value>);

impl Arguments {
    pub(super) fn of(call: &Call) -> Self {
        Self(call.arguments.clone())
    }

    pub(super) fn text(&self, name: &str) -> String {
        self.0.get(name).and_then(Value::as_str).unwrap_or_default().to_owned()
    }

    pub(super) fn optional_text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.0.get(name)?.as_u64()?.try_into().ok()
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        self.0.get(name).and_then(Value::as_bool).unwrap_or(false)
    }

    /// One value stands for a list of one.
    pub(super) fn list(&self, name: &str) -> &[Value] {
        match self.0.get(name) {
            Some(Value::Array(items)) => items,
            None | Some(Value::Null) => &[],
            Some(one) => std::slice::from_ref(one),
        }
    }
}

/// The text under the first of `names` that an item of a list has. Other agents' names come later.
pub(super) fn field<'a>(item: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| item.get(name)?.as_str())
}

/// Says which required argument is missing. What could be repaired has been.
pub(super) fn check(call: &Call, tool: &Tool) -> Result<(), String> {
    let is_missing = |it: &&Parameter| match call.arguments.get(it.name) {
        None | Some(Value::Null) => true,
        Some(value) => matches!(it.kind, Kind::Text) && !value.is_string(),
    };
    let Some(missing) = tool.parameters.iter().filter(|it| it.is_required).find(is_missing) else {
        return Ok(());
    };
    let kind = if matches!(missing.kind, Kind::List(_)) { "list" } else { "string" };
    let takes: Vec<_> = tool.parameters.iter().map(|it| it.name).collect();
    let sent: Vec<_> = call.arguments.keys().map(String::as_str).collect();
    Err(format!(
        "{} needs `{}` as a {kind}. It takes ({}); you sent ({})",
        tool.name,
        missing.name,
        takes.join(", "),
        sent.join(", ")
    ))
}
