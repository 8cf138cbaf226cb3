//! The repository itself, its people and its issues.

use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::GitHub;
use crate::error::Result;

#[derive(Deserialize)]
pub(crate) struct Repository {
    pub(crate) html_url: String,
    pub(crate) default_branch: String,
    #[serde(default)]
    pub(crate) private: bool,
}

#[derive(Deserialize)]
pub(crate) struct Issue {
    pub(crate) title: String,
    pub(crate) body: Option<String>,
    pub(crate) html_url: String,
    /// GitHub lists pull requests as issues too.
    pub(crate) pull_request: Option<IgnoredAny>,
}

impl GitHub {
    pub(crate) async fn describe(&self) -> Result<Repository> {
        self.send(self.call("describe the repository", Method::GET, &[])).await
    }

    /// Maintainers count as `write`. Everyone has `read` on a public repository.
    pub(crate) async fn can_write(&self, login: &str) -> Result<bool> {
        let call =
            self.call("say who may write", Method::GET, &["collaborators", login, "permission"]);
        match self.send::<Value>(call).await {
            Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(false),
            access => Ok(matches!(access?["permission"].as_str(), Some("admin" | "write"))),
        }
    }

    /// Oldest first.
    pub(crate) async fn open_issues(&self, label: &str) -> Result<Vec<Issue>> {
        let query =
            [("labels", label), ("state", "open"), ("sort", "created"), ("direction", "asc")];
        let call = self.call("list issues", Method::GET, &["issues"]).query(&query);
        let mut issues: Vec<Issue> = self.list(call, "").await?;
        issues.retain(|issue| issue.pull_request.is_none());
        Ok(issues)
    }

    /// On an issue or a pull request.
    pub(crate) async fn comment(&self, issue: u64, body: &str) -> Result {
        let call =
            self.call("take a comment", Method::POST, &["issues", &issue.to_string(), "comments"]);
        self.send::<IgnoredAny>(call.json(json!({ "body": body }))).await.map(drop)
    }
}
