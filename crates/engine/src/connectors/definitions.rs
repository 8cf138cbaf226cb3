//! The servers that a run could have: the owner's, and those of its folder.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cadre_connectors::is_about;
use cadre_org::{McpServer, parse_mcp_servers};

use super::warn;
use crate::blocking::blocking;
use crate::run::ActiveRun;

/// Well over what the parser takes, so that it is the one to refuse.
const READ_BYTES: u64 = 1 << 20;

pub(super) struct Definition {
    pub(super) server: McpServer,
    /// The owner's folder whose `mcp.json` defines it. `None` for one of `config.yaml`.
    pub(super) repository: Option<PathBuf>,
}

/// A repository's server cannot take the place of one of the owner's.
pub(super) async fn of(run: &ActiveRun) -> Vec<Definition> {
    let own = run.engine.connectors.config().mcp_servers.clone();
    let mut all: Vec<_> =
        own.into_iter().map(|server| Definition { server, repository: None }).collect();
    // Not a run's worktree, where its agents write.
    let Some(folder) = run.folder.kind().origin() else {
        return all;
    };
    let folder: PathBuf = folder.components().collect();
    let (name, path) =
        (run.request.tools.mcp_config.clone(), folder.join(&run.request.tools.mcp_config));
    let servers =
        blocking(move || read(&name.to_string_lossy(), &path)).await.unwrap_or_else(|why| {
            warn(run, &format!("the folder's MCP servers are skipped: {why}"));
            Vec::new()
        });
    for server in servers {
        if all.iter().any(|known| is_about(&format!("mcp__{}", server.name), &known.server.name)) {
            warn(
                run,
                &format!(
                    "the folder's MCP server `{}` is skipped: another has its name",
                    server.name
                ),
            );
        } else {
            all.push(Definition { server, repository: Some(folder.clone()) });
        }
    }
    all
}

fn read(name: &str, path: &Path) -> Result<Vec<McpServer>, String> {
    let mut bytes = Vec::new();
    let read = path.metadata().and_then(|found| match found.is_file() {
        true => std::fs::File::open(path)?.take(READ_BYTES).read_to_end(&mut bytes),
        false => Err(io::Error::other("it is not a file")),
    });
    match read {
        Ok(_) => parse_mcp_servers(name, &bytes).map_err(|problems| problems.to_string()),
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(Vec::new())
        }
        Err(error) => Err(format!("cannot read {name}: {error}")),
    }
}
