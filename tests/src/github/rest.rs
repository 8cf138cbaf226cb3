//! The REST API: the repository, its issues and pull requests, and the jobs of its workflows.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use super::{GitHub, Job, PAGE, PullFault, State, can_write, merge, page_url, redirect, refusal};
use crate::provider::http::Response;

/// GitHub's links to further pages name the repository by its id.
const BY_ID: &str = "/repositories/1";

impl State {
    pub(super) fn rest(&mut self, method: &str, target: &str, body: Value) -> Response {
        let text = body["body"].as_str().unwrap_or_default();
        if text.chars().count() > 65_536 {
            return invalid("body is too long");
        }
        let by_name = format!("/repos/{}", GitHub::REPOSITORY);
        let Some(target) = target.strip_prefix(&by_name).or(target.strip_prefix(BY_ID)) else {
            return refusal(404, "Not Found");
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let query = query.replace("%3A", ":").replace("%2F", "/").replace('+', " ");
        let query = BTreeMap::from_iter(query.split('&').filter_map(|pair| pair.split_once('=')));
        let is = |name, default, value: &Value| {
            ["all", value.as_str().unwrap()].contains(query.get(name).unwrap_or(&default))
        };
        let ok = |body: Value| Response::json(200, &body);
        let index = |number: &str| number.parse::<usize>().unwrap();
        match (method, &Vec::from_iter(path.split('/').skip(1))[..]) {
            ("GET", []) => ok(
                json!({ "default_branch": "main", "private": self.is_private, "html_url": page_url() }),
            ),
            ("GET", ["collaborators", _, "permission"]) if self.is_read_only => {
                refusal(403, "Must have push access to view collaborator permission.")
            }
            ("GET", ["collaborators", login, "permission"]) => {
                ok(json!({ "permission": if can_write(login) { "write" } else { "read" } }))
            }
            ("GET", ["issues"]) => {
                let mut found = self.issues.clone();
                found.retain(|it| {
                    is("state", "open", &it["state"])
                        && is("labels", "all", &it["labels"][0]["name"])
                });
                if query.get("direction") != Some(&"asc") {
                    found.reverse();
                }
                self.page(target, found, None)
            }
            ("POST", ["issues", issue, "comments"]) => {
                self.comments.push((issue.parse().unwrap(), text.to_owned()));
                Response::json(201, &json!({ "id": self.comments.len() }))
            }
            ("GET", ["pulls"]) => {
                let mut found =
                    Vec::from_iter(self.pulls.iter().rev().map(|pull| self.in_full(pull)));
                found.retain(|it| {
                    is("state", "open", &it["state"]) && is("head", "all", &it["head"]["label"])
                });
                self.page(target, found, None)
            }
            ("POST", ["pulls"]) => self.open(body),
            ("GET", ["pulls", number]) => ok(self.in_full(&self.pulls[index(number) - 1])),
            ("PATCH", ["pulls", number]) => {
                let mut fields = body;
                fields.as_object_mut().unwrap().remove("draft");
                merge(&mut self.pulls[index(number) - 1], &fields);
                ok(self.in_full(&self.pulls[index(number) - 1]))
            }
            ("GET", ["actions", "runs"]) => {
                let on_commit = self
                    .jobs
                    .iter()
                    .enumerate()
                    .filter(|(_, job)| is("head_sha", "all", &json!(job.commit)));
                let run = |(id, job): (usize, &Job)| json!({ "id": id, "workflow_id": id, "event": "pull_request", "conclusion": job.conclusion });
                self.page(target, on_commit.map(run).collect(), Some("workflow_runs"))
            }
            ("GET", ["actions", "runs", id, "jobs"]) => {
                let Job { name, conclusion, .. } = &self.jobs[index(id)];
                let job = json!({ "id": index(id), "name": name, "conclusion": conclusion });
                self.page(target, vec![job], Some("jobs"))
            }
            ("GET", ["actions", "jobs", id, "logs"]) => match self.jobs[index(id)].log {
                Some(_) => redirect(format!("{}/{id}", self.storage_url)),
                None => refusal(410, "Gone"),
            },
            _ => refusal(404, "Not Found"),
        }
    }

    /// Some lists come in an object, under `key`.
    fn page(&self, target: &str, all: Vec<Value>, key: Option<&str>) -> Response {
        let (target, number) = target.split_once("&page=").unwrap_or((target, "1"));
        let (number, last) = (number.parse::<usize>().unwrap(), all.len().div_ceil(PAGE));
        let items = all.chunks(PAGE).nth(number - 1).unwrap_or_default();
        let body = key.map_or(json!(items), |key| json!({ "total_count": all.len(), key: items }));
        let links = [("prev", number - 1), ("next", number + 1), ("last", last)];
        let links = links.into_iter().filter(|(_, to)| (1..=last).contains(to) && *to != number);
        let link =
            |(name, to)| format!("<{}{BY_ID}{target}&page={to}>; rel=\"{name}\"", self.api_url);
        Response::json(200, &body).with("link", Vec::from_iter(links.map(link)).join(", "))
    }

    fn open(&mut self, mut pull: Value) -> Response {
        let fault = self.next_pull_fails.take();
        match fault {
            Some(PullFault::Forbidden) => {
                return refusal(
                    403,
                    "GitHub Actions is not permitted to create or approve pull requests.",
                );
            }
            Some(PullFault::NoDrafts) if pull["draft"] == true => {
                return invalid("Draft pull requests are not supported in this repository.");
            }
            _ => {}
        }
        let number = self.pulls.len() + 1;
        let html_url = format!("{}/pull/{number}", page_url());
        merge(&mut pull, &json!({ "number": number, "html_url": html_url, "state": "open" }));
        let in_full = self.in_full(&pull);
        if !pull["title"].is_string()
            || ["head", "base"].iter().any(|side| in_full[side]["sha"] == "")
        {
            return invalid("a title, a head and a base are needed");
        }
        if self.pulls.iter().any(|other| other["head"] == pull["head"] && other["state"] == "open")
        {
            return invalid("A pull request already exists");
        }
        self.pulls.push(pull);
        match fault {
            Some(PullFault::AnswerLost) => refusal(502, "Server Error"),
            _ => Response::json(201, &in_full),
        }
    }

    /// A pull request as GitHub gives it, from what was posted.
    fn in_full(&self, posted: &Value) -> Value {
        let mut pull = posted.clone();
        pull["node_id"] = json!(format!("PR_{}", posted["number"]));
        for side in ["head", "base"] {
            let named = posted[side].as_str().unwrap();
            let (owner, branch) = named.split_once(':').unwrap_or(("acme", named));
            let mut git = Command::new("git");
            git.arg("--git-dir").arg(self.server.join(owner).join("shapes"));
            let commit =
                git.args(["rev-parse", "--quiet", "--verify", branch]).output().unwrap().stdout;
            pull[side] = json!({ "label": format!("{owner}:{branch}"), "ref": branch,
                "sha": String::from_utf8(commit).unwrap().trim(), "repo": { "id": if owner == "acme" { 1 } else { 2 } } });
        }
        pull
    }
}

fn invalid(why: &str) -> Response {
    Response::json(422, &json!({ "message": "Validation Failed", "errors": [{ "message": why }] }))
}
