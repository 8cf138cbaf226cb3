use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio::time::{Instant, sleep, timeout};
use tonic::metadata::{AsciiMetadataValue, MetadataValue};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};

use crate::v1::account_service_client::AccountServiceClient;
use crate::v1::approval_service_client::ApprovalServiceClient;
use crate::v1::chat_service_client::ChatServiceClient;
use crate::v1::daemon_service_client::DaemonServiceClient;
use crate::v1::memory_service_client::MemoryServiceClient;
use crate::v1::org_service_client::OrgServiceClient;
use crate::v1::provider_service_client::ProviderServiceClient;
use crate::v1::queue_service_client::QueueServiceClient;
use crate::v1::quota_service_client::QuotaServiceClient;
use crate::v1::run_service_client::RunServiceClient;
use crate::v1::schedule_service_client::ScheduleServiceClient;
use crate::watch::Subject;
use crate::{Error, Home, PROTOCOL, VERSION, Watch, convention, launch, socket, v1};

/// A diff can be far larger than tonic's default of 4 MB.
const LARGEST_REPLY: usize = 256 << 20;
const GREETING_TIMEOUT: Duration = Duration::from_secs(20);
const STOP_TIMEOUT: Duration = Duration::from_secs(30);
const STOP_POLL: Duration = Duration::from_millis(5);

/// What the generated clients send their calls through.
pub type Connection = InterceptedService<Channel, Identity>;

/// Who a client says that it is.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Identity {
    /// The user whose home it is.
    Owner,
    /// A program that acts for a model. The daemon lets it neither approve nor allow execution.
    Agent,
    /// The holder of a token, from [`Identity::token`].
    Bearer(AsciiMetadataValue),
}

impl Identity {
    /// Whoever holds this token. The daemon judges it afresh at each call.
    pub fn token(secret: &str) -> Self {
        let unsendable = |_| MetadataValue::from_static("Bearer");
        let mut value: AsciiMetadataValue =
            format!("Bearer {secret}").parse().unwrap_or_else(unsendable);
        value.set_sensitive(true);
        Self::Bearer(value)
    }
}

impl Interceptor for Identity {
    fn call(&mut self, mut request: tonic::Request<()>) -> tonic::Result<tonic::Request<()>> {
        let (name, value) = match self {
            Self::Owner => return Ok(request),
            Self::Agent => (convention::CALLER, MetadataValue::from_static(convention::AGENT)),
            Self::Bearer(value) => ("authorization", value.clone()),
        };
        request.metadata_mut().insert(name, value);
        Ok(request)
    }
}

/// A connection to one home's daemon. Clones share it, and it reconnects at the next call.
#[derive(Debug, Clone)]
pub struct Client {
    home: Home,
    channel: Channel,
    identity: Identity,
}

macro_rules! services {
    ($($(#[$doc:meta])* $method:ident: $client:ident,)*) => {$(
        $(#[$doc])*
        pub fn $method(&self) -> $client<Connection> {
            $client::with_interceptor(self.channel.clone(), self.identity.clone())
                .max_decoding_message_size(LARGEST_REPLY)
        }
    )*};
}

impl Client {
    /// Connects to a running daemon, and checks that it is not older than this library.
    pub async fn connect(home: &Home) -> Result<Self, Error> {
        let client = Self::connect_any_version(home).await?;
        let mut daemon = client.daemon();
        let greeting = timeout(GREETING_TIMEOUT, daemon.get_version(v1::GetVersionRequest {}));
        let silent =
            |_| Error::io("get an answer from", home.socket())(io::ErrorKind::TimedOut.into());
        check_version(greeting.await.map_err(silent)??.into_inner())?;
        Ok(client)
    }

    /// [`Client::connect`], first starting the daemon if it is not running.
    ///
    /// It is started through the OS service if the home has one, and otherwise as
    /// [`daemon_program`](crate::daemon_program), detached from this process and its terminal.
    pub async fn connect_or_start(home: &Home) -> Result<Self, Error> {
        match Self::connect(home).await {
            Err(error) if error.is_disconnection() => launch::start(home).await,
            outcome => outcome,
        }
    }

    /// Connects to a running daemon of any release, as for asking its status or stopping it.
    pub async fn connect_any_version(home: &Home) -> Result<Self, Error> {
        let target = home.clone();
        let connector = tower::service_fn(move |_| {
            let home = target.clone();
            async move { socket::connect(&home).await.map(TokioIo::new) }
        });
        let channel = Endpoint::from_static("http://localhost")
            .connect_with_connector(connector)
            .await
            .map_err(|error| unreachable_daemon(home, &error))?;
        Ok(Self { home: home.clone(), channel, identity: Identity::Owner })
    }

    /// The same connection, used as someone else.
    #[must_use]
    pub fn with_identity(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }

    /// The home that the daemon serves.
    pub fn home(&self) -> &Home {
        &self.home
    }

    services! {
        /// Users, tokens, teams and the audit log.
        accounts: AccountServiceClient,
        /// What runs ask of people.
        approvals: ApprovalServiceClient,
        /// Conversations with one agent.
        chats: ChatServiceClient,
        /// The daemon itself.
        daemon: DaemonServiceClient,
        /// Facts that are remembered between runs.
        memory: MemoryServiceClient,
        /// Org files.
        orgs: OrgServiceClient,
        /// Providers, their keys and their models.
        providers: ProviderServiceClient,
        /// What providers allow, and what has been spent.
        quota: QuotaServiceClient,
        /// Starting, following and steering runs.
        runs: RunServiceClient,
        /// Jobs that work one after another.
        queue: QueueServiceClient,
        /// Runs that start by the clock.
        schedules: ScheduleServiceClient,
    }

    /// Those of this process's variables that the daemon wants: toolchains and provider keys.
    pub async fn environment(&self) -> Result<v1::Environment, Error> {
        self.environment_for(None).await
    }

    /// [`Self::environment`], and also the variables that the container checks of `spec` name.
    pub async fn environment_for(
        &self,
        spec: Option<v1::RunSpec>,
    ) -> Result<v1::Environment, Error> {
        let mut all: BTreeMap<String, String> = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        let request = v1::SelectVariablesRequest { names: all.keys().cloned().collect(), spec };
        let wanted = self.daemon().select_variables(request).await?.into_inner().names;
        let variables = wanted.iter().filter_map(|name| all.remove_entry(name)).collect();
        Ok(v1::Environment { variables })
    }

    /// Follows a run's events after number `after_seq`, across restarts of the daemon.
    ///
    /// Must be called within a Tokio runtime.
    pub fn watch(&self, run_id: &str, after_seq: u64) -> Watch {
        Watch::start(self.clone(), Subject::Run, run_id, after_seq)
    }

    /// Follows a chat as [`Self::watch`] does a run, and lets it work until this is dropped.
    pub fn attach(&self, chat_id: &str, after_seq: u64) -> Watch {
        Watch::start(self.clone(), Subject::Chat, chat_id, after_seq)
    }

    /// Stops the daemon, and waits until it has let go of the home.
    pub async fn stop_daemon(&self) -> Result<(), Error> {
        let pid = self.pid().await?;
        match self.daemon().shutdown(v1::ShutdownRequest {}).await.map_err(Error::from) {
            Err(error) if !error.is_disconnection() => return Err(error),
            _ => {}
        }
        let deadline = Instant::now() + STOP_TIMEOUT;
        // Another client may start a new daemon before we see the lock free.
        while self.home.is_locked() && !self.pid().await.is_ok_and(|current| current != pid) {
            if Instant::now() > deadline {
                return Err(Error::DidNotStop { pid });
            }
            sleep(STOP_POLL).await;
        }
        Ok(())
    }

    async fn pid(&self) -> Result<u32, Error> {
        Ok(self.daemon().get_status(v1::GetStatusRequest {}).await?.into_inner().pid)
    }
}

fn check_version(daemon: v1::GetVersionResponse) -> Result<(), Error> {
    let release = |version| semver::Version::parse(version).ok();
    let daemon_is_older =
        (daemon.protocol, release(&daemon.version)) < (PROTOCOL, release(VERSION));
    if daemon_is_older || daemon.protocol != PROTOCOL {
        let (daemon_version, client_version) = (daemon.version, VERSION.to_owned());
        return Err(Error::Mismatch { daemon_version, client_version, daemon_is_older });
    }
    Ok(())
}

/// tonic says only "transport error"; the cause is further down the chain.
fn unreachable_daemon(home: &Home, error: &(dyn std::error::Error + 'static)) -> Error {
    use io::ErrorKind::{BrokenPipe, ConnectionRefused, ConnectionReset, NotFound};

    let mut chain = std::iter::successors(Some(error), |error| error.source());
    match chain.find_map(|error| error.downcast_ref::<io::Error>()) {
        Some(cause)
            if !matches!(
                cause.kind(),
                NotFound | ConnectionRefused | ConnectionReset | BrokenPipe
            ) =>
        {
            Error::io("connect to", home.socket())(io::Error::new(cause.kind(), cause.to_string()))
        }
        _ => Error::NotRunning { home: home.path().to_owned() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `None` if the daemon is accepted, else whether it is the older side.
    fn refusal(version: &str, protocol: u32) -> Option<bool> {
        match check_version(v1::GetVersionResponse { version: version.to_owned(), protocol }) {
            Ok(()) => None,
            Err(Error::Mismatch { daemon_is_older, .. }) => Some(daemon_is_older),
            Err(other) => panic!("{other}"),
        }
    }

    #[test]
    fn a_daemon_must_speak_our_protocol_and_be_no_older() {
        assert_eq!(refusal(VERSION, PROTOCOL), None);
        assert_eq!(refusal("999.0.0", PROTOCOL), None);
        assert_eq!(refusal("0.0.9", PROTOCOL), Some(true));
        assert_eq!(refusal("not a version", PROTOCOL), Some(true));
        assert_eq!(refusal("999.0.0", PROTOCOL + 1), Some(false));
    }
}
