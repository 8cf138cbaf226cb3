//! What each assistant needs to be told to start the bridge.

use std::path::Path;

use serde_json::{Value, json};

/// A program that can use MCP servers.
pub struct Host {
    /// What the user types.
    pub name: &'static str,
    /// The file that the snippet belongs in.
    pub file: &'static str,
    key: &'static str,
    names_transport: bool,
    /// The host's variable for the open folder, if the bridge has no other way to learn it.
    open_folder: Option<&'static str>,
}

const PLAIN: Host =
    Host { name: "", file: "", key: "mcpServers", names_transport: false, open_folder: None };
const WORKSPACE_FOLDER: Option<&str> = Some("${workspaceFolder}");

impl Host {
    /// Every host that there is a snippet for.
    pub const ALL: &[Self] = &[
        Self { name: "claude-code", file: ".mcp.json", names_transport: true, ..PLAIN },
        Self {
            name: "vscode",
            file: ".vscode/mcp.json",
            key: "servers",
            names_transport: true,
            open_folder: WORKSPACE_FOLDER,
        },
        Self {
            name: "cursor",
            file: ".cursor/mcp.json",
            names_transport: true,
            open_folder: WORKSPACE_FOLDER,
            ..PLAIN
        },
        Self { name: "windsurf", file: "~/.codeium/windsurf/mcp_config.json", ..PLAIN },
        Self { name: "antigravity", file: "~/.gemini/config/mcp_config.json", ..PLAIN },
    ];

    /// The JSON that makes the host run `cadrectl mcp`, on `home` if that is not the default one.
    pub fn snippet(&self, cadrectl: &Path, home: Option<&Path>) -> Value {
        let mut server = json!({ "command": cadrectl.to_string_lossy(), "args": ["mcp"] });
        if self.names_transport {
            server["type"] = "stdio".into();
        }
        if let Some(folder) = self.open_folder {
            server["env"]["CADRE_PROJECT"] = folder.into();
        }
        if let Some(home) = home {
            server["env"]["CADRE_HOME"] = home.to_string_lossy().into();
        }
        json!({ self.key: { "cadre": server } })
    }
}
