use serde::{Deserialize, Serialize};

/// The account of a run that has ended. All but `result` is established by code, not by a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// On the base commit.
    pub checks_before: Vec<CheckResult>,
    /// On the delivered commit.
    pub checks_after: Vec<CheckResult>,
    /// On the delivered commit with the base's versions of `altered_tests`.
    pub checks_with_base_tests: Vec<CheckResult>,
    pub altered_tests: Vec<FileRemark>,
    /// Files in the worktree that were left out of the commits.
    pub kept_out: Vec<FileRemark>,
    /// Oldest first.
    pub commits: Vec<Commit>,
    pub diff_stat: String,
    /// The last word of each reviewer on each piece of work.
    pub reviews: Vec<Review>,
    /// What is unfinished or unaccepted.
    pub left: Vec<String>,
    /// The workflow's output.
    pub result: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckResult {
    pub name: String,
    pub passed: bool,
    /// How it ended, in words: `exit 1`, `timed out after 120 s`.
    pub ending: String,
    pub took_ms: u64,
    /// The first failures and the last lines.
    pub output: String,
    /// What fails, in terms that stay the same from one run of the check to the next.
    pub failures: Vec<String>,
    /// Tests passed, failed and skipped, as its runner counted them. Unknown if its output was cut.
    pub counts: Option<[u64; 3]>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub reviewer: String,
    /// `provider/model`.
    pub model: String,
    pub family: String,
    /// Its family is not one that did the work.
    pub independent: bool,
    pub approved: bool,
    pub summary: String,
    pub issues: Vec<Issue>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Issue {
    /// `blocker`, `major` or `minor`.
    pub severity: String,
    pub file: String,
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileRemark {
    pub path: String,
    pub reason: String,
}
