//! Checks: the commands that decide whether work is done.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::words::words;

/// An element of a command that stands for the Python interpreter.
pub const PYTHON_PLACEHOLDER: &str = "{python}";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    /// The program and its arguments; never empty, and no shell reads it.
    pub command: Vec<String>,
    pub description: String,
    pub timeout: Duration,
    pub runner: Runner,
}

impl Check {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
    /// The longest `timeout` that a file may give.
    pub const MAX_TIMEOUT: Duration = Duration::from_secs(1800);

    /// A check with every optional key at its default.
    pub fn new(name: impl Into<String>, command: Vec<String>) -> Self {
        Self {
            name: name.into(),
            command,
            description: String::new(),
            timeout: Self::DEFAULT_TIMEOUT,
            runner: Runner::Subprocess,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Runner {
    Subprocess,
    Container(Container),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Container {
    pub engine: ContainerEngine,
    pub image: String,
    /// Names of the variables that are passed in.
    pub env: Vec<String>,
    /// As the engine spells it, such as `512m`.
    pub memory: String,
    pub cpus: f64,
    pub pids_limit: u32,
}

impl Container {
    /// A container with every optional key at its default.
    pub fn new(engine: ContainerEngine, image: impl Into<String>) -> Self {
        Self { engine, image: image.into(), env: Vec::new(), memory: "512m".to_owned(), cpus: 1.0, pids_limit: 256 }
    }
}

words! {
    pub ContainerEngine {
        Docker = "docker",
        Podman = "podman",
    }
}

/// A repository's `.cadre/checks.yaml`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChecksFile {
    pub checks: Vec<Check>,
    pub setup: Option<Setup>,
}

/// The command that fetches a repository's dependencies.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub command: Vec<String>,
    pub timeout: Duration,
}

impl Setup {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(900);
}

/// Whether an environment variable's name suggests a secret, which no check may see.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["KEY", "TOKEN", "SECRET", "PASSW", "CREDENTIAL", "AUTH"].iter().any(|part| name.contains(part))
}
