//! Which folder a job is about.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::RequestContext;

const ROOTS_TIMEOUT: Duration = Duration::from_secs(5);

/// An absolute path, or nothing for a fresh workspace. A relative one starts at the open project.
pub(crate) async fn resolve(given: Option<&str>, context: &RequestContext<RoleServer>) -> String {
    let folder = match given {
        Some("") => None,
        Some(path) if Path::new(path).is_absolute() => Some(path.into()),
        Some(path) => Some(open_project(context).await.unwrap_or_default().join(path)),
        None => open_project(context).await,
    };
    let absolute = folder.and_then(|folder| std::path::absolute(folder).ok());
    absolute.unwrap_or_default().to_string_lossy().into_owned()
}

async fn open_project(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    match from_variables() {
        Some(folder) => Some(folder),
        None => first_root(context).await.or_else(enclosing_repository),
    }
}

/// A host with no folder open leaves its `${placeholder}` as it is.
fn from_variables() -> Option<PathBuf> {
    let mut values = ["CADRE_PROJECT", "CLAUDE_PROJECT_DIR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok());
    values.find(|value| !value.is_empty() && !value.starts_with("${")).map(PathBuf::from)
}

#[expect(deprecated, reason = "hosts that speak the protocol of 2025 still offer roots")]
async fn first_root(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    context.client_capabilities()?.roots?;
    let listed = tokio::time::timeout(ROOTS_TIMEOUT, context.peer.list_roots()).await.ok()?.ok()?;
    url::Url::parse(&listed.roots.first()?.uri).ok()?.to_file_path().ok()
}

fn enclosing_repository() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    here.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}
