use serde_json::{Value, json};

/// A provider in `config.yaml`. It starts out keyless, with none of its quota in reserve.
#[derive(Clone)]
pub struct Entry(Value);

impl Entry {
    pub fn new(id: &str, url: &str) -> Self {
        Self(json!({ "id": id, "base_url": url, "local": true, "reserve_pct": 0, "models": [] }))
    }

    /// Adds a strong model, in a family of its own name unless `settings` says otherwise.
    pub fn model(mut self, name: &str, settings: Value) -> Self {
        let mut model = json!({ "name": name, "family": name, "tier": "strong" });
        model.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        self.0["models"].as_array_mut().unwrap().push(model);
        self
    }

    /// Makes it need the key in `CADRE_KEY_<ID>`.
    pub fn keyed(self) -> Self {
        let id = self.0["id"].clone();
        self.set("local", false).set("key_ref", id)
    }

    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0[name] = value.into();
        self
    }

    pub(crate) fn value(&self) -> &Value {
        &self.0
    }
}
