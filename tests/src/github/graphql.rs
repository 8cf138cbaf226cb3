//! The GraphQL API: reviews, their threads, and drafts. It tells queries apart by their words.

use serde_json::{Value, json};

use super::{GitHub, PAGE, State};
use crate::provider::http::Response;

impl State {
    pub(super) fn graphql(&mut self, request: &Value) -> Response {
        let body = match self.data(request["query"].as_str().unwrap(), &request["variables"]) {
            Some(data) => json!({ "data": data }),
            None => {
                json!({ "data": null, "errors": [{ "type": "NOT_FOUND", "message": "Could not resolve" }] })
            }
        };
        Response::json(200, &body)
    }

    fn data(&mut self, query: &str, variables: &Value) -> Option<Value> {
        let (id, after) = (&variables["id"], &variables["after"]);
        if query.starts_with("mutation") {
            let pull =
                self.pulls.iter_mut().find(|pull| *id == format!("PR_{}", pull["number"]))?;
            pull["draft"] = json!(query.contains("convertPullRequestToDraft"));
            return Some(json!({}));
        }
        if query.contains("node(id:") {
            let thread = self.threads.iter().find(|thread| thread["id"] == *id)?;
            return Some(
                json!({ "node": { "comments": connection(thread["comments"].as_array()?, after) } }),
            );
        }
        let repository =
            format!("{}/{}", variables["owner"].as_str()?, variables["name"].as_str()?);
        if repository != GitHub::REPOSITORY || variables["number"] != 1 {
            return None;
        }
        let (name, mut nodes) = match query.contains("reviewThreads(") {
            true => ("reviewThreads", self.threads.clone()),
            false => ("reviews", self.reviews.clone()),
        };
        for comments in nodes.iter_mut().filter_map(|node| node.get_mut("comments")) {
            *comments = connection(comments.as_array()?, &Value::Null);
        }
        Some(json!({ "repository": { "pullRequest": { name: connection(&nodes, after) } } }))
    }
}

fn connection(all: &[Value], after: &Value) -> Value {
    let start = after.as_str().map_or(0, |cursor| cursor["cursor:".len()..].parse().unwrap());
    let end = all.len().min(start + PAGE);
    let cursor = (end > start).then(|| format!("cursor:{end}"));
    json!({ "nodes": all[start..end], "pageInfo": { "hasNextPage": end < all.len(), "endCursor": cursor } })
}
