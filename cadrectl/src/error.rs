//! A failure as the user reads it: the cause, then what to do about it.

use std::path::Path;
use std::process::ExitCode;

use crate::term::{Line, accent, bad, paragraphs, plain, row};

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug)]
pub(crate) struct Error {
    cause: String,
    hints: Vec<String>,
    exit_code: u8,
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), hints: Vec::new(), exit_code: 1 }
    }

    /// The command was typed wrongly.
    pub(crate) fn usage(cause: impl Into<String>) -> Self {
        Self { exit_code: 2, ..Self::new(cause) }
    }

    /// For `map_err`: "cannot `verb` `path`: why".
    pub(crate) fn file(verb: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::new(format!("cannot {verb} {}: {error}", path.display()))
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        self.exit_code.into()
    }

    pub(crate) fn lines(&self) -> Vec<Line> {
        let (first, rest) = self.cause.split_once('\n').unwrap_or((&self.cause, ""));
        let mut lines = vec![row![bad("error: ").strong(), plain(first).prose()]];
        lines.extend(paragraphs(rest, "error: ".len()));
        lines.extend(self.hints.iter().map(|hint| row![accent(" hint: ").strong(), hint]));
        lines
    }
}

impl From<cadre_client::Error> for Error {
    fn from(error: cadre_client::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<tonic::Status> for Error {
    fn from(status: tonic::Status) -> Self {
        cadre_client::Error::from(status).into()
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::new(format!("cannot write JSON: {error}"))
    }
}
