//! The OS keychain: Secret Service, macOS Keychain or Windows Credential Manager.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use keyring::{Entry, Error};
use secrecy::{ExposeSecret, SecretString};

const SERVICE: &str = "cadre";
/// A locked keychain shows a prompt, and waits for ever if no one is there.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub(super) enum Trouble {
    #[error("no OS keychain can be reached ({0})")]
    Absent(String),
    #[error("the OS keychain is locked ({0})")]
    Locked(String),
}

#[derive(Default)]
pub(super) struct Keychain {
    /// Taken by the thread that is talking to the keychain, which may outlive our patience.
    turn: Arc<parking_lot::Mutex<()>>,
}

impl Keychain {
    pub(super) fn get(&self, user: &str) -> Result<Option<SecretString>, Trouble> {
        self.with_entry(user, |entry| entry.get_password().map(SecretString::from))
    }

    pub(super) fn set(&self, user: &str, secret: SecretString) -> Result<(), Trouble> {
        self.with_entry(user, move |entry| entry.set_password(secret.expose_secret())).map(drop)
    }

    pub(super) fn delete(&self, user: &str) -> Result<bool, Trouble> {
        Ok(self.with_entry(user, Entry::delete_credential)?.is_some())
    }

    /// `None` means that there is no such entry.
    fn with_entry<T: Send + 'static>(
        &self,
        user: &str,
        action: impl FnOnce(&Entry) -> Result<T, Error> + Send + 'static,
    ) -> Result<Option<T>, Trouble> {
        let (user, turn) = (user.to_owned(), Arc::clone(&self.turn));
        let (sender, receiver) = mpsc::channel();
        let work = move || {
            let Some(_turn) = turn.try_lock_for(PATIENCE) else { return };
            let outcome = match open(&user).map(|entry| action(&entry)) {
                Ok(Ok(value)) => Ok(Some(value)),
                Ok(Err(Error::NoEntry)) => Ok(None),
                Ok(Err(error)) => Err(Trouble::Locked(cause(&error))),
                Err(error) => Err(Trouble::Absent(cause(&error))),
            };
            sender.send(outcome).ok();
        };
        std::thread::Builder::new()
            .spawn(work)
            .map_err(|error| Trouble::Absent(error.to_string()))?;
        receiver
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| Err(Trouble::Locked("its prompt was not answered".to_owned())))
    }
}

/// Connects afresh. `Entry::new` would remember a failure to connect until the process ends, and a
/// daemon started at boot is often up before the Secret Service.
#[cfg(target_os = "linux")]
fn open(user: &str) -> Result<Entry, Error> {
    use keyring_core::api::CredentialStoreApi;

    let store = zbus_secret_service_keyring_store::Store::new()?;
    Ok(Entry { inner: store.build(SERVICE, user, None)? })
}

#[cfg(not(target_os = "linux"))]
fn open(user: &str) -> Result<Entry, Error> {
    Entry::new(SERVICE, user)
}

fn cause(error: &Error) -> String {
    match error {
        Error::PlatformFailure(cause) | Error::NoStorageAccess(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
