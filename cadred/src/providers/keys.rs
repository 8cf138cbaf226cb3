//! Providers' keys, off the async threads.

use cadre_providers::{Key, KeySpec, Provider, SecretString};

use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::files::blocking;

/// `None` for a provider that takes no key.
pub(crate) async fn find(daemon: &Daemon, provider: &Provider) -> Result<Option<Key>> {
    let Some(spec) = provider.key.clone() else { return Ok(None) };
    let keys = daemon.gateway.keys().clone();
    blocking(move || {
        keys.lookup(&spec).map(Some).map_err(|error| Error::WrongState(error.to_string()))
    })
    .await
}

pub(crate) fn admit(daemon: &Daemon, pasted: &str) -> Result<SecretString> {
    daemon.gateway.keys().admit(pasted).map_err(|error| Error::Invalid(error.to_string()))
}

pub(super) fn needed(provider: &Provider) -> Error {
    let page = provider.preset.signup_url.as_ref();
    Error::NeedsKey(format!(
        "{} needs a key{}. Give it at the prompt or with --key-stdin, or set {}.",
        provider.id,
        page.map(|page| format!(", from {page}")).unwrap_or_default(),
        provider.key_variables().join(" or ")
    ))
}

/// Puts a key in force, and in the keychain if there is one. Returns notes for the user.
pub(crate) async fn set(
    daemon: &Daemon,
    provider: &Provider,
    pasted: String,
) -> Result<Vec<String>> {
    let Some(spec) = provider.key.clone() else {
        return Err(Error::WrongState(format!(
            "{} takes no key: in config.yaml it is `local`, or has no `key_ref`.",
            provider.id
        )));
    };
    let secret = admit(daemon, &pasted)?;
    let keys = daemon.gateway.keys().clone();
    let notes = blocking(move || {
        let note = match keys.store(&spec, &pasted).and_then(|()| keys.lookup(&spec)) {
            Ok(key) if key.source == cadre_providers::KeySource::Keychain => return Ok(Vec::new()),
            Ok(key) => format!(
                "The key is saved and in use, but after a restart the one from {} would come first. Remove that one.",
                key.source
            ),
            Err(error) => format!("The key is in use until the daemon stops. {error}"),
        };
        keys.hold(&spec, secret);
        Ok(vec![note])
    });
    let notes = notes.await?;
    daemon.gateway.keys_changed();
    Ok(notes)
}

/// Returns whether the keychain had it, and notes for the user.
pub(super) async fn remove(daemon: &Daemon, spec: KeySpec) -> Result<(bool, Vec<String>)> {
    let keys = daemon.gateway.keys().clone();
    Ok(match blocking(move || Ok(keys.remove(&spec))).await? {
        Ok(had_it) => (had_it, Vec::new()),
        Err(error) => (false, vec![error.to_string()]),
    })
}
