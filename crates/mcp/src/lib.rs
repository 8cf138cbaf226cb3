//! Cadre as an MCP server. The bridge tells the daemon that it acts for a model, and it is the
//! daemon that then lets it neither approve nor allow execution.

mod arguments;
mod host;
mod project;
mod reply;
mod summary;
mod tools;
mod wait;

use cadre_client::Home;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

pub use host::Host;

/// Serves one client on standard input and output, until it hangs up.
pub async fn serve(home: Home) -> Result<(), Box<dyn std::error::Error>> {
    match tools::Bridge::new(home).serve(rmcp::transport::io::stdio_pipes()).await {
        Ok(session) => Ok(session.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
