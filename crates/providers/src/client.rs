//! The one adapter: OpenAI-compatible chat over HTTP.

use secrecy::SecretString;

use crate::{ChatRequest, Exchange, Fault, FaultClass, Model, Quirks};

#[derive(Debug, Default)]
pub struct Client;

impl Client {
    pub fn new() -> Self {
        Self
    }

    pub async fn chat(&self, _: &Model, _: Option<&SecretString>, _: &ChatRequest, _: &Quirks) -> Exchange {
        Fault::new(FaultClass::Rejected, "the adapter lands in the next commit").into()
    }
}
