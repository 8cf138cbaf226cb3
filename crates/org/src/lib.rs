//! Cadre's file formats: org files, `.cadre/checks.yaml` and `config.yaml`. No I/O.
#![allow(dead_code)]

mod check;
mod config;
mod encoding;
mod org;
mod placeholder;
mod problem;
mod step;
mod words;

pub use check::{Check, ChecksFile, Container, ContainerEngine, PYTHON_PLACEHOLDER, Runner, Setup, is_secret_name};
pub use config::{
    AccountLimits, Config, ModelConfig, NotifySettings, Protocol, ProviderConfig, SandboxMode, SandboxSettings,
    Settings, Trains,
};
pub use encoding::{DecodeError, decode};
pub use org::{Agent, Budget, MemoryRole, MemorySettings, Org, Privacy, Tier, Tool};
pub use placeholder::fill_placeholders;
pub use problem::{Problem, Problems};
pub use step::{
    ALL_CHECKS, AgentStep, Approval, Council, Manager, Parallel, ReviewLoop, ReviewRule, Step, StepKind, VoteRule,
};
pub use words::UnknownWord;

// The signatures below are final; their bodies land in the next commit.

pub fn parse_org(_name: &str, _bytes: &[u8]) -> Result<Org, Problems> { unimplemented!() }
pub fn parse_checks(_name: &str, _bytes: &[u8]) -> Result<ChecksFile, Problems> { unimplemented!() }
pub fn parse_config(_name: &str, _bytes: &[u8]) -> Result<Config, Problems> { unimplemented!() }
impl ChecksFile { pub fn to_yaml(&self) -> String { unimplemented!() } }
impl Org { pub fn tree(&self) -> String { unimplemented!() } }

/// `config.yaml` open for editing. Keys that we do not know are kept.
#[derive(Debug, Clone, Default)]
pub struct ConfigFile { config: Config }
impl ConfigFile {
    pub fn parse(_name: &str, _bytes: &[u8]) -> Result<Self, Problems> { unimplemented!() }
    pub fn config(&self) -> &Config { &self.config }
    /// Refuses a provider that would not load again.
    pub fn upsert_provider(&mut self, _provider: &ProviderConfig) -> Result<(), Problems> { unimplemented!() }
    pub fn remove_provider(&mut self, _id: &str) -> Option<ProviderConfig> { unimplemented!() }
    pub fn to_yaml(&self) -> String { unimplemented!() }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Template { pub name: &'static str, pub source: &'static str }
pub fn templates() -> &'static [Template] { &[] }
pub fn template(name: &str) -> Option<&'static Template> { templates().iter().find(|t| t.name == name) }
/// The text of a new org: `source` under another name, with a line that points editors to the schema.
pub fn new_org_text(_source: &str, _name: &str, _schema: &str) -> Result<String, Problems> { unimplemented!() }
pub fn json_schema() -> serde_json::Value { unimplemented!() }
