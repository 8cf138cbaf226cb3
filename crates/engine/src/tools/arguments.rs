use cadre_providers::ToolSpec;
use cadre_store::Call;
use serde_json::{Map, Value};

/// The arguments of a call that has passed [`check`].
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
}

/// Says which required argument is missing. All of them are text; what could be repaired has been.
pub(super) fn check(call: &Call, spec: &ToolSpec) -> Result<(), String> {
    let required = spec.parameters["required"].as_array().into_iter().flatten();
    let missing = |name: &&str| !call.arguments.get(*name).is_some_and(Value::is_string);
    let Some(name) = required.filter_map(Value::as_str).find(missing) else { return Ok(()) };
    let names = |map: &Map<String, Value>| map.keys().cloned().collect::<Vec<_>>().join(", ");
    let takes = spec.parameters["properties"].as_object().map(names).unwrap_or_default();
    Err(format!(
        "{} needs `{name}` as a string. It takes ({takes}); you sent ({})",
        spec.name,
        names(&call.arguments)
    ))
}
