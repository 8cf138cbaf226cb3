//! The part of GitHub's APIs that Cadre uses, on loopback, written from GitHub's docs.

mod graphql;
mod rest;

use std::collections::VecDeque;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::net;
use serde_json::{Value, json};

use crate::provider::http::{self, Received, Response};

/// However many are asked for, so that short lists have pages too.
const PAGE: usize = 2;

/// It serves the public repository [`GitHub::REPOSITORY`], to which only `maintainer` may write.
pub struct GitHub {
    /// The API's, and that of the other host, which keeps logs.
    sockets: [TcpListener; 2],
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// It has a bare repository at each `owner/name`.
    server: PathBuf,
    api_url: String,
    storage_url: String,
    pulls: Vec<Value>,
    comments: Vec<(u64, String)>,
    issues: Vec<Value>,
    reviews: Vec<Value>,
    threads: Vec<Value>,
    jobs: Vec<Job>,
    is_private: bool,
    is_read_only: bool,
    next_pull_fails: Option<PullFault>,
    limits: VecDeque<RateLimit>,
    /// No request is served before this.
    limited_until: Option<(Timestamp, RateLimit)>,
    refused: usize,
    sent_to_storage: String,
}

struct Job {
    commit: String,
    name: String,
    conclusion: &'static str,
    log: Option<String>,
}

#[derive(Clone, Copy)]
pub enum PullFault {
    /// The repository's settings do not let Actions open one.
    Forbidden,
    /// It is opened, but the answer is a 502.
    AnswerLost,
    /// The repository's plan has no drafts.
    NoDrafts,
}

/// With the seconds that it lasts.
#[derive(Clone, Copy)]
pub enum RateLimit {
    Primary(i64),
    Secondary(i64),
    /// The primary limit of GraphQL, which has its own.
    GraphQl(i64),
}

impl GitHub {
    pub const REPOSITORY: &str = "acme/shapes";
    pub const TOKEN: &str = "the-workflows-own-0123456789";

    /// `server` has a bare repository at each `owner/name`.
    pub fn start(server: &Path) -> Self {
        let sockets = [(); 2].map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let [api_url, storage_url] =
            sockets.each_ref().map(|it| format!("http://{}", it.local_addr().unwrap()));
        let state = State { server: server.to_owned(), api_url, storage_url, ..State::default() };
        let state = Arc::new(Mutex::new(state));
        for (socket, answer) in sockets.iter().zip([State::answer, State::answer_for_storage]) {
            let (socket, state) = (socket.try_clone().unwrap(), state.clone());
            thread::spawn(move || {
                while let Ok((mut stream, _)) = socket.accept() {
                    let Some(request) = http::receive(&mut stream) else { continue };
                    let response = answer(&mut state.lock(), &request);
                    http::send(&mut stream, &response);
                }
            });
        }
        Self { sockets, state }
    }

    pub fn url(&self) -> String {
        self.state.lock().api_url.clone()
    }

    pub fn make_private(&self) {
        self.state.lock().is_private = true;
    }

    /// The token may not push, and so may not ask who else may.
    pub fn make_read_only(&self) {
        self.state.lock().is_read_only = true;
    }

    pub fn fail_next_pull(&self, fault: PullFault) {
        self.state.lock().next_pull_fails = Some(fault);
    }

    /// Each in turn begins at the first request that it applies to.
    pub fn impose(&self, limits: impl IntoIterator<Item = RateLimit>) {
        self.state.lock().limits.extend(limits);
    }

    /// How many requests met a rate limit.
    pub fn refused(&self) -> usize {
        self.state.lock().refused
    }

    /// Each as it was posted and edited, with its `number` and `html_url`.
    pub fn pulls(&self) -> Vec<Value> {
        self.state.lock().pulls.clone()
    }

    /// As a person would.
    pub fn edit_pull(&self, number: usize, fields: Value) {
        merge(&mut self.state.lock().pulls[number - 1], &fields);
    }

    pub fn comments_on(&self, issue: u64) -> Vec<String> {
        let comments = self.state.lock().comments.clone();
        comments.into_iter().filter(|(on, _)| *on == issue).map(|(_, body)| body).collect()
    }

    /// An open issue with the label `bug`, unless `fields` say otherwise. Numbers start at 101.
    pub fn add_issue(&self, title: &str, fields: Value) {
        let issues = &mut self.state.lock().issues;
        let html_url = format!("{}/issues/{}", page_url(), issues.len() + 101);
        let mut issue = json!({ "title": title, "body": null, "state": "open",
            "labels": [{ "name": "bug" }], "html_url": html_url });
        merge(&mut issue, &fields);
        issues.push(issue);
    }

    pub fn edit_issue(&self, number: usize, fields: Value) {
        merge(&mut self.state.lock().issues[number - 101], &fields);
    }

    /// Reviews and threads are of the first pull request.
    pub fn review(&self, login: &str, state: &str, body: &str) {
        let reviews = &mut self.state.lock().reviews;
        let url = format!("{}/pull/1#pullrequestreview-{}", page_url(), reviews.len());
        reviews.push(json!({ "url": url, "body": body, "state": state, "author": author(login),
            "authorCanPushToRepository": can_write(login) }));
    }

    /// Starts a thread on line 2 of `shapes.py`, and returns its index.
    pub fn start_thread(&self, login: &str, body: &str) -> usize {
        let mut state = self.state.lock();
        let index = state.threads.len();
        state.threads.push(json!({ "id": format!("PRRT_{index}"), "isResolved": false,
            "path": "shapes.py", "line": 2, "comments": [] }));
        drop(state);
        self.reply(index, login, body, json!({}));
        index
    }

    pub fn reply(&self, thread: usize, login: &str, body: &str, fields: Value) {
        let mut state = self.state.lock();
        let comments = state.threads[thread]["comments"].as_array_mut().unwrap();
        let url = format!("{}/pull/1#discussion_r{}", page_url(), 1000 * thread + comments.len());
        let mut comment = json!({ "url": url, "body": body, "state": "SUBMITTED", "isMinimized": false,
            "diffHunk": "@@ -1,2 +1,2 @@\n def area(width, height):\n+    return the_line_in_question",
            "author": author(login), "pullRequestReview": { "authorCanPushToRepository": can_write(login) } });
        merge(&mut comment, &fields);
        comments.push(comment);
    }

    pub fn resolve(&self, thread: usize) {
        self.state.lock().threads[thread]["isResolved"] = json!(true);
    }

    /// Adds a job of a workflow of its own. With no `log`, that has expired.
    pub fn add_job(&self, commit: &str, name: &str, conclusion: &'static str, log: Option<&str>) {
        let (commit, name, log) = (commit.to_owned(), name.to_owned(), log.map(str::to_owned));
        self.state.lock().jobs.push(Job { commit, name, conclusion, log });
    }

    /// The headers of every request to the host that keeps logs.
    pub fn sent_to_storage(&self) -> String {
        self.state.lock().sent_to_storage.clone()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        for socket in &self.sockets {
            net::shutdown(socket, net::Shutdown::Both).ok();
        }
    }
}

impl State {
    fn answer(&mut self, request: &Received) -> Response {
        if !request.headers.contains("user-agent: ") {
            return refusal(403, "Request forbidden by administrative rules");
        }
        if !request.headers.contains(&format!("authorization: Bearer {}\n", GitHub::TOKEN)) {
            return refusal(401, "Bad credentials");
        }
        // The second is where GitHub Enterprise Server has it.
        let is_graphql = ["/graphql", "/api/graphql"].contains(&request.path.as_str());
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        match self.rate_limit(is_graphql) {
            Some(refusal) => refusal,
            None if is_graphql => self.graphql(&body),
            None => self.rest(&request.method, request.path.trim_start_matches("/api/v3"), body),
        }
    }

    fn rate_limit(&mut self, is_graphql: bool) -> Option<Response> {
        let now = Timestamp::now();
        let (until, limit) = match self.limited_until.filter(|(until, _)| *until > now) {
            Some(current) => current,
            None => {
                let applies =
                    |it: &mut RateLimit| is_graphql || !matches!(it, RateLimit::GraphQl(_));
                let limit = self.limits.pop_front_if(applies)?;
                let (RateLimit::Primary(seconds)
                | RateLimit::Secondary(seconds)
                | RateLimit::GraphQl(seconds)) = limit;
                *self
                    .limited_until
                    .insert((Timestamp::from_second(now.as_second() + seconds).unwrap(), limit))
            }
        };
        self.refused += 1;
        let message = "API rate limit exceeded for user ID 1.";
        let spent = match limit {
            RateLimit::Primary(_) => refusal(403, message),
            RateLimit::GraphQl(_) => Response::json(
                200,
                &json!({ "errors": [{ "type": "RATE_LIMITED", "message": message }] }),
            ),
            RateLimit::Secondary(seconds) => {
                return Some(
                    refusal(429, "You have exceeded a secondary rate limit.")
                        .with("retry-after", seconds),
                );
            }
        };
        Some(spent.with("x-ratelimit-remaining", 0).with("x-ratelimit-reset", until.as_second()))
    }

    /// It redirects once more, within itself.
    fn answer_for_storage(&mut self, request: &Received) -> Response {
        self.sent_to_storage += &request.headers;
        match request.path.strip_prefix("/blob/") {
            Some(job) => {
                Response::text(self.jobs[job.parse::<usize>().unwrap()].log.as_ref().unwrap())
            }
            None => redirect(format!("{}/blob{}", self.storage_url, request.path)),
        }
    }
}

fn page_url() -> String {
    format!("https://github.invalid/{}", GitHub::REPOSITORY)
}

fn can_write(login: &str) -> bool {
    login == "maintainer"
}

fn author(login: &str) -> Value {
    json!({ "__typename": "User", "login": login })
}

fn merge(object: &mut Value, fields: &Value) {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
}

fn redirect(location: String) -> Response {
    Response::json(302, &Value::Null).with("location", location)
}

fn refusal(status: u16, message: &str) -> Response {
    Response::json(status, &json!({ "message": message }))
}
