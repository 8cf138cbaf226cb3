//! A command under way, and what it printed.

use std::fmt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{Process, Signal, assert_has, read, wait, wait_until};

/// It is killed if the test does not wait for it.
pub struct Running {
    child: Child,
    typed: String,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub(crate) fn start(mut command: Command, input: Stdio) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        command.stdin(input).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let typed = format!("{:?}", command.get_args().collect::<Vec<_>>());
        Self { child: command.spawn().unwrap(), typed, stdout, stderr }
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        wait_until(&format!("{} to print {text:?}", self.typed), || {
            self.output(None).text().contains(text)
        });
    }

    pub fn signal(&self, signal: Signal) {
        Process(self.child.id()).signal(signal);
    }

    #[track_caller]
    pub fn finish(self) -> Output {
        self.finish_within(wait::PATIENCE)
    }

    /// For real models and real builds, which take minutes on a busy machine.
    #[track_caller]
    pub fn finish_within(mut self, patience: Duration) -> Output {
        let ended = wait::within(patience, || self.child.try_wait().unwrap());
        let Some(status) = ended else { panic!("gave up waiting for {} to end", self.typed) };
        self.output(status.code())
    }

    fn output(&self, code: Option<i32>) -> Output {
        Output {
            typed: self.typed.clone(),
            code,
            stdout: read(&self.stdout),
            stderr: read(&self.stderr),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.output(None));
        }
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Output {
    typed: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit {code} from {self}");
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert_has!(self.text(), part);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        let output = self.succeeds();
        match serde_json::from_str(&output.stdout) {
            Ok(value) => value,
            Err(error) => panic!("expected JSON ({error}) from {output}"),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, exit {:?}:\n{}", self.typed, self.code, self.text())
    }
}
