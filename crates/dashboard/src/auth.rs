//! The one place where a bearer token becomes a connection to the daemon.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use cadre_client::{Client, Home};
use subtle::ConstantTimeEq;
use tokio::sync::OnceCell;

use crate::failure::{Failure, Result};

/// Handlers have no other way to the daemon than the [`Client`] that this leaves in the request.
pub(crate) struct Gate {
    home: Home,
    token: String,
    connection: OnceCell<Client>,
}

impl Gate {
    pub(crate) fn new(home: Home, token: String) -> Self {
        Self { home, token, connection: OnceCell::new() }
    }

    async fn client_for(&self, token: &str) -> Result<Client> {
        if !bool::from(token.as_bytes().ct_eq(self.token.as_bytes())) {
            let advice = "The bearer token is missing or wrong. It is in the file `token` in Cadre's home, and `cadrectl ui` signs you in.";
            return Err(Failure::new(StatusCode::UNAUTHORIZED, advice));
        }
        Ok(self.connection.get_or_try_init(|| Client::connect(&self.home)).await?.clone())
    }
}

pub(crate) async fn admit(
    State(gate): State<Arc<Gate>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let client = gate.client_for(bearer(request.headers()).unwrap_or_default()).await?;
    request.extensions_mut().insert(client);
    Ok(next.run(request).await)
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
