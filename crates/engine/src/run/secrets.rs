//! Keeps providers' keys out of what is stored, and of what is sent to models.

use cadre_store::RunRequest;
use serde_json::{Map, Value};

use super::ActiveRun;
use crate::error::Error;
use crate::state::Engine;

const GOAL_BYTES: usize = 256 << 10;

impl Engine {
    /// Call this before taking text for a run or showing its files: only a known key is redacted.
    /// A demo needs no key, so it waits for no keychain.
    pub async fn learn_keys(&self, is_demo: bool) {
        if !is_demo {
            self.gateway.learn_keys().await;
        }
    }

    /// Learns the keys, and drops the variables that hold one.
    pub(crate) async fn without_key_variables(&self, mut request: RunRequest) -> RunRequest {
        self.learn_keys(request.demo).await;
        request.env.retain(|_, value| !self.holds_key(value));
        request.container_env.retain(|_, value| !self.holds_key(value));
        request
    }

    /// Words from the owner that will be stored and sent to models.
    pub(crate) async fn accept_text(
        &self,
        text: &str,
        what: &str,
        is_demo: bool,
    ) -> Result<String, Error> {
        self.learn_keys(is_demo).await;
        match text.trim() {
            "" => Err(Error::Invalid(format!("the {what} is empty; say what should be done"))),
            text if text.len() > GOAL_BYTES => Err(Error::Invalid(format!(
                "the {what} is over {} KiB; put the detail in a file in the project, and name that",
                GOAL_BYTES >> 10
            ))),
            text => Ok(self.gateway.redact(text)),
        }
    }

    /// For a file that is stored and shown as it is, and that redacting would break.
    pub fn refuse_key(&self, file: &str, text: &str) -> Result<(), Error> {
        if self.holds_key(text) {
            return Err(Error::Invalid(format!(
                "{file} holds one of your provider keys, and would be stored and shown with it. \
                 Take the key out; agents and checks need none"
            )));
        }
        Ok(())
    }

    fn holds_key(&self, text: &str) -> bool {
        self.gateway.redact(text) != text
    }
}

impl ActiveRun {
    pub(crate) fn redact(&self, text: &str) -> String {
        self.engine.gateway.redact(text)
    }

    pub(crate) fn redact_fields(&self, fields: &Map<String, Value>) -> Map<String, Value> {
        fields.iter().map(|(name, value)| (self.redact(name), self.redact_value(value))).collect()
    }

    pub(crate) fn redact_value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.redact(text).into(),
            Value::Array(items) => items.iter().map(|item| self.redact_value(item)).collect(),
            Value::Object(fields) => self.redact_fields(fields).into(),
            other => other.clone(),
        }
    }
}
