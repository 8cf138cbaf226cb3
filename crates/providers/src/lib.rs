//! Model providers: presets, dialects, HTTP, error classes and keys.
//!
//! A conversation is neutral. [`Client::chat`] renders it for one provider, repairs what comes back
//! and names what went wrong. It never retries or waits for quota: that is the gateway's job.

mod allowance;
mod catalog;
mod client;
mod conversation;
mod demo;
mod errors;
mod fault;
mod keys;
mod listing;
mod loose_json;
mod naming;
mod network;
mod preset;
mod repair;
mod request;
mod response;
mod setup;
#[cfg(test)]
mod testing;
mod tokens;
mod transport;

pub use cadre_org::{Protocol, Trains};
pub use catalog::{Catalog, Model, Provider};
pub use client::{Client, Listener, Live};
pub use conversation::{ChatRequest, Flaw, Message, Reply, ToolCall, ToolSpec, Usage, each_text};
pub use demo::DEMO_PROJECT;
pub use fault::{Exchange, Fault, FaultClass, Quirks, Rule};
pub use keys::{Key, KeyError, KeySource, KeySpec, Keys};
pub use listing::ListedModel;
pub use loose_json::json_object_in;
pub use naming::{guess_family, guess_tier};
pub use network::Network;
pub use preset::{Dialect, Kind, Pool, Preset, PresetModel, preset, presets};
pub use repair::spoken;
pub use secrecy::SecretString;
pub use setup::{NewProvider, Refresh, SetupError, discover, refresh};
pub use tokens::estimate_tokens;
pub use transport::{Timeouts, is_loopback, root_cause};
