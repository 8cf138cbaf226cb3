//! Fetches providers' keys without blocking, and without asking a locked keychain on every call.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cadre_providers::{KeyError, KeySpec, Keys, Provider, SecretString};
use parking_lot::Mutex;

/// How long a failed search stands before the slow sources are asked again.
pub(crate) const SEARCH_AGAIN_AFTER: Duration = Duration::from_secs(55);

pub(crate) struct Credentials {
    pub keys: Arc<Keys>,
    failures: Mutex<HashMap<KeySpec, (Instant, KeyError)>>,
    /// Held during a search, so that many runs wait on one and share its result.
    searching: tokio::sync::Mutex<()>,
}

impl Credentials {
    pub(crate) fn new(keys: Arc<Keys>) -> Self {
        Self { keys, failures: Mutex::default(), searching: tokio::sync::Mutex::default() }
    }

    /// `Ok(None)` for a provider that takes no key.
    pub(crate) async fn key_of(
        &self,
        provider: &Provider,
    ) -> Result<Option<SecretString>, KeyError> {
        let Some(spec) = &provider.key else { return Ok(None) };
        if let Some(key) = self.keys.cached(spec) {
            return Ok(Some(key.secret));
        }
        let _turn = self.searching.lock().await;
        if let Some((when, error)) = self.failures.lock().get(spec)
            && when.elapsed() < SEARCH_AGAIN_AFTER
        {
            return Err(error.clone());
        }
        let (keys, wanted) = (Arc::clone(&self.keys), spec.clone());
        let found = tokio::task::spawn_blocking(move || keys.lookup(&wanted)).await;
        let found = found.unwrap_or_else(|error| Err(KeyError::Unavailable(error.to_string())));
        found.map(|key| Some(key.secret)).inspect_err(|error| {
            self.failures.lock().insert(spec.clone(), (Instant::now(), error.clone()));
        })
    }

    pub(crate) fn forget_failures(&self) {
        self.failures.lock().clear();
    }
}
