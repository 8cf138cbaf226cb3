use std::fmt;

use jiff::Timestamp;
use serde_json::Value;

/// A chat request as it arrived. It displays as the text of all its messages.
#[derive(Debug, Clone)]
pub struct Request {
    /// The first is 1.
    pub number: usize,
    /// By the provider's clock.
    pub at: Timestamp,
    /// Lines of `name: value`, with names in lower case.
    pub headers: String,
    pub body: Value,
}

impl Request {
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    /// The id that the system prompt gives the agent.
    pub fn agent(&self) -> &str {
        let named = self.texts().next().and_then(|system| system.strip_prefix("You are "));
        named.and_then(|rest| rest.split(' ').next()).unwrap_or_default()
    }

    pub fn has(&self, part: &str) -> bool {
        self.texts().any(|text| text.contains(part))
    }

    /// The text of the last message.
    pub fn latest(&self) -> &str {
        self.texts().last().unwrap_or_default()
    }

    /// The results of tool calls that are still shown, oldest first.
    pub fn results(&self) -> Vec<&str> {
        self.messages().filter(|message| message["role"] == "tool").map(text_of).collect()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.filter_map(|tool| tool["function"]["name"].as_str()).collect()
    }

    /// What the provider bills for the prompt: a token for every four bytes.
    pub fn tokens(&self) -> u64 {
        ["messages", "tools"]
            .map(|part| self.body[part].to_string().len() as u64)
            .iter()
            .sum::<u64>()
            / 4
    }

    /// The tokens that the reply may take.
    pub fn room(&self) -> u64 {
        self.body["max_tokens"]
            .as_u64()
            .or(self.body["max_completion_tokens"].as_u64())
            .unwrap_or(0)
    }

    fn messages(&self) -> impl Iterator<Item = &Value> {
        self.body["messages"].as_array().into_iter().flatten()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.messages().map(text_of)
    }
}

fn text_of(message: &Value) -> &str {
    message["content"].as_str().unwrap_or_default()
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.texts().try_for_each(|text| writeln!(f, "{text}"))
    }
}
