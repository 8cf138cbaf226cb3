use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cadre_client::{Client, Home, v1};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

pub(crate) const CADRED: &str = env!("CARGO_BIN_EXE_cadred");
pub(crate) const KEY: &str = "plum-orchard-0451";
pub(crate) const QUIET: &str = "settings: {notify: {desktop: false}}\n";
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// Waits for a person at once, and calls no model.
pub(crate) const GATE: &str = "
name: gate
agents: [{id: clerk, role: Clerk}]
workflow: [{approval: 'May I? {goal}'}]
";

/// A temporary home, and the daemon that serves it.
pub(crate) struct Rig {
    pub(crate) home: Home,
    daemon: Option<Child>,
    folder: tempfile::TempDir,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with_home_named("home")
    }

    pub(crate) fn with_home_named(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let rig = Self { home: Home::at(folder.path().join(name)).unwrap(), daemon: None, folder };
        rig.write("config.yaml", QUIET);
        rig
    }

    pub(crate) async fn started() -> (Self, Client) {
        let mut rig = Self::new();
        let client = rig.start().await;
        (rig, client)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(CADRED);
        command.env_clear().envs(self.variables()).stdin(Stdio::null());
        command
    }

    /// Nothing of the developer's: no keys, keychain, proxy or desktop.
    pub(crate) fn variables(&self) -> [(&str, PathBuf); 4] {
        [
            ("CADRE_HOME", self.home.path().into()),
            ("CADRE_NO_KEYRING", "1".into()),
            ("HOME", self.folder.path().into()),
            ("PATH", std::env::var_os("PATH").unwrap().into()),
        ]
    }

    pub(crate) async fn start(&mut self) -> Client {
        self.start_with(self.command()).await
    }

    pub(crate) async fn start_with(&mut self, mut command: Command) -> Client {
        self.daemon = Some(command.stderr(Stdio::null()).spawn().unwrap());
        until("the daemon to answer", async || Client::connect(&self.home).await.ok()).await
    }

    pub(crate) async fn signal(&mut self, signal: Signal) -> ExitStatus {
        kill_process(Pid::from_child(self.daemon.as_ref().unwrap()), signal).unwrap();
        self.exit().await
    }

    pub(crate) async fn exit(&mut self) -> ExitStatus {
        let daemon = self.daemon.as_mut().unwrap();
        until("the daemon to exit", async || daemon.try_wait().unwrap()).await
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Only while no daemon runs.
    pub(crate) fn store(&self) -> cadre_store::Store {
        cadre_store::Store::open(&self.path("store.redb")).unwrap()
    }

    pub(crate) fn any_file_holds(&self, text: &str) -> bool {
        fn holds(path: &Path, text: &[u8]) -> bool {
            match fs::read_dir(path) {
                Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), text)),
                Err(_) => {
                    fs::read(path).unwrap_or_default().windows(text.len()).any(|part| part == text)
                }
            }
        }
        holds(self.home.path(), text.as_bytes())
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if let Some(daemon) = &mut self.daemon {
            daemon.kill().ok();
            daemon.wait().ok();
        }
    }
}

pub(crate) async fn until<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

pub(crate) async fn status(client: &Client) -> v1::GetStatusResponse {
    client.daemon().get_status(v1::GetStatusRequest {}).await.unwrap().into_inner()
}

pub(crate) fn inline(text: &str) -> Option<v1::OrgRef> {
    let file = v1::OrgFile { path: "inline.yaml".to_owned(), content: text.into() };
    Some(v1::OrgRef { source: Some(v1::org_ref::Source::File(file)) })
}

pub(crate) fn environment(variables: &[(&str, &str)]) -> Option<v1::Environment> {
    let owned = variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
    Some(v1::Environment { variables: owned.collect() })
}

pub(crate) fn gate_spec() -> v1::RunSpec {
    v1::RunSpec { org: inline(GATE), goal: "Tidy up".to_owned(), demo: true, ..Default::default() }
}

pub(crate) async fn start_run(client: &Client, spec: v1::RunSpec) -> String {
    let started = client.runs().start_run(v1::StartRunRequest { spec: Some(spec) }).await.unwrap();
    started.into_inner().run.unwrap().id
}

pub(crate) async fn reaches(client: &Client, id: &str, status: v1::RunStatus) -> v1::Run {
    until(&status.word(), async || {
        let found =
            client.runs().get_run(v1::GetRunRequest { run_id: id.to_owned() }).await.unwrap();
        found.into_inner().run.filter(|run| run.status() == status)
    })
    .await
}

#[track_caller]
pub(crate) fn assert_refused<T: std::fmt::Debug>(
    outcome: tonic::Result<T>,
    code: tonic::Code,
    words: &str,
) {
    let status = outcome.unwrap_err();
    assert!(status.code() == code && status.message().contains(words), "{status}");
}

/// A loopback server that takes webhooks, and plays a provider for those who bring [`KEY`].
pub(crate) struct Server {
    pub(crate) url: String,
    pub(crate) hooks: Arc<Mutex<Vec<serde_json::Value>>>,
}

impl Server {
    pub(crate) async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            hooks: Arc::default(),
        };
        let hooks = server.hooks.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                Self::answer(BufReader::new(socket), &hooks).await.ok();
            }
        });
        server
    }

    pub(crate) fn provider_yaml(&self) -> String {
        let url = &self.url;
        format!(
            "providers: [{{id: mock, base_url: '{url}/v1', key_ref: mock, models: [{{name: big, rpd: 50}}]}}]\n"
        )
    }

    async fn answer(
        mut socket: BufReader<tokio::net::TcpStream>,
        hooks: &Mutex<Vec<serde_json::Value>>,
    ) -> std::io::Result<()> {
        let mut head = String::new();
        while socket.read_line(&mut head).await? > "\r\n".len() {}
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        socket.read_exact(&mut body).await?;
        let (code, reply) = if head.starts_with("POST /hook") {
            hooks.lock().push(serde_json::from_slice(&body)?);
            (200, "{}")
        } else if !head.contains(KEY) {
            (401, r#"{"error": {"message": "Invalid API key"}}"#)
        } else if head.starts_with("GET") {
            (200, r#"{"data": [{"id": "big"}, {"id": "small"}]}"#)
        } else {
            (200, r#"{"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}]}"#)
        };
        let head =
            format!("HTTP/1.1 {code} -\r\ncontent-type: application/json\r\nconnection: close");
        socket
            .write_all(
                format!("{head}\r\ncontent-length: {}\r\n\r\n{reply}", reply.len()).as_bytes(),
            )
            .await
    }
}

/// Adds a user, and returns a token of theirs.
pub(crate) async fn add_user(owner: &Client, id: &str, role: v1::Role) -> v1::CreateTokenResponse {
    let user =
        v1::AddUserRequest { user_id: id.to_owned(), role: role.into(), ..Default::default() };
    owner.accounts().add_user(user).await.unwrap();
    let token = v1::CreateTokenRequest { user_id: id.to_owned(), ..Default::default() };
    owner.accounts().create_token(token).await.unwrap().into_inner()
}

pub(crate) fn holding(client: &Client, secret: &str) -> Client {
    client.clone().with_identity(cadre_client::Identity::token(secret))
}
