//! What the tools take. Models read these doc comments, in the input schemas.

use rmcp::schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Job {
    /// The team: a name from cadre_list_orgs.
    pub(crate) org: String,
    /// The job, in words. The team sees nothing of this conversation.
    pub(crate) goal: String,
    /// A folder in a git repository. Leave it out for the open project; "" is a fresh workspace.
    pub(crate) project: Option<String>,
    /// Start from the last commit although there are uncommitted changes, which the team won't see.
    #[serde(default)]
    pub(crate) allow_dirty: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Queued {
    /// The job, in words. The team sees nothing of this conversation.
    pub(crate) goal: String,
    /// The team: a name from cadre_list_orgs. Leave it out for one engineer and a reviewer.
    pub(crate) org: Option<String>,
    /// A folder in a git repository. Leave it out for the open project.
    pub(crate) project: Option<String>,
    /// The id of a run whose branch it builds on, once that is accepted.
    pub(crate) after: Option<String>,
    /// Add it although there are uncommitted changes, which the team won't see.
    #[serde(default)]
    pub(crate) allow_dirty: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Locate {
    /// A task, a bug report or a failure's output.
    pub(crate) text: String,
    /// A folder in a git repository. Leave it out for the open project.
    pub(crate) project: Option<String>,
    /// The most tokens of code, up to 20000. Leave it out for the likeliest few.
    pub(crate) tokens: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Run {
    /// A run's id, a unique part of one, or "last".
    pub(crate) run_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Page {
    /// A run's id, a unique part of one, or "last".
    pub(crate) run_id: String,
    /// Where to read on from, as the end of the previous page says.
    #[serde(default)]
    pub(crate) offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Wait {
    /// A run's id, a unique part of one, or "last".
    pub(crate) run_id: String,
    /// The longest to wait.
    #[serde(default = "under_a_minute")]
    #[schemars(range(min = 1, max = 3600))]
    pub(crate) timeout_seconds: u32,
}

/// Many hosts give up on a call after a minute.
fn under_a_minute() -> u32 {
    50
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Usage {
    /// How many UTC days to cover, today included.
    #[serde(default = "today_only")]
    #[schemars(range(min = 1, max = 30))]
    pub(crate) days: u32,
}

fn today_only() -> u32 {
    1
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub(crate) struct Memory {
    /// "global", "team:ID" or "project". Leave it out for every scope.
    pub(crate) scope: Option<String>,
}
