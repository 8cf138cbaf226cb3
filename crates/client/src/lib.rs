#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod client;
mod error;
mod home;
mod known_homes;
mod launch;
mod socket;
pub mod v1;
mod watch;

pub use client::{Client, Connection, Identity};
pub use error::Error;
pub use home::Home;
pub use launch::daemon_program;
pub use socket::SocketName;
pub use watch::{Update, Watch};

/// This library's release, which is also that of the daemon that it was written for.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Changes only if old clients could no longer work.
pub const PROTOCOL: u32 = 1;

/// What the daemon and its clients agree on outside the `.proto` files.
pub mod convention {
    /// The request metadata by which a caller gives up rights. Its one value is [`AGENT`].
    pub const CALLER: &str = "cadre-caller";
    /// A caller that acts for a model, and so may neither approve nor allow execution.
    pub const AGENT: &str = "agent";
    /// The id of the agent that is spoken to in a chat.
    pub const ASSISTANT: &str = "assistant";
    /// Metadata on the status that ends a stream because the daemon was told to stop.
    pub const STOPPING: &str = "cadre-stopping";
    /// Metadata on the status that refuses a token, or ends a stream whose token has lapsed.
    pub const BAD_TOKEN: &str = "cadre-bad-token";
    /// The variable that holds the Slack app's bot token. No daemon that a client starts has it.
    pub const SLACK_BOT_TOKEN: &str = "SLACK_BOT_TOKEN";
    /// The variable that holds the Slack app's app-level token, which is withheld likewise.
    pub const SLACK_APP_TOKEN: &str = "SLACK_APP_TOKEN";
    /// The variables that may hold a token for GitHub, which are withheld likewise.
    pub const GITHUB_TOKENS: [&str; 4] =
        ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
    /// `cadred`'s exit code when another daemon has the home.
    pub const EXIT_ALREADY_RUNNING: u8 = 3;
}
