//! Writes a placeholder for each file that a task names, valid for its type.

use serde_json::json;

use super::{MARK, Move, observations, offers};
use crate::ChatRequest;

const DEFAULT_FILE: &str = "DEMO.md";
const MAX_FILES: usize = 12;
const NOTICE: &str = "A scripted placeholder. With a provider added, a model writes this file.";
const PYTHON_TEST: &str = r#"

import unittest


class DemoTest(unittest.TestCase):
    def test_is_marked_as_a_demo(self):
        self.assertIn("[demo]", __doc__)
"#;

/// What goes before and after the notice in each type of file.
const TYPES: &[(&[&str], &str, &str)] = &[
    (&["md", "txt", "rst", "csv", "log"], "", ""),
    (&["py"], "\"\"\"", "\"\"\""),
    (&["json"], "{\"demo\": \"", "\"}"),
    (&["yaml", "yml", "toml", "ini", "cfg", "sh", "rb"], "# ", ""),
    (&["js", "mjs", "ts", "tsx", "jsx", "rs", "c", "h", "cpp", "java"], "// ", ""),
    (&["go"], "// ", "\npackage main"),
    (&["css"], "/* ", " */"),
    (&["sql"], "-- ", ""),
    (&["html"], "<!doctype html>\n<title>Demo</title>\n<p>", "</p>"),
    (&["xml"], "<demo>", "</demo>"),
];

pub(super) fn next_move(request: &ChatRequest, task: &str) -> Option<Move> {
    if !offers(request, "write_file") {
        return None;
    }
    let mut paths = named_files(task);
    if paths.is_empty() {
        paths.push(DEFAULT_FILE);
    }
    // A write that has left the history is still named in the note that replaces it.
    let seen = observations(request);
    let is_written = |path: &&str| {
        seen.iter().skip(1).any(|(call, text)| match call {
            Some(call) => {
                call.name == "write_file"
                    && call.arguments.get("path").is_some_and(|written| written == path)
            }
            None => text.starts_with("## ") && text.contains(path),
        })
    };
    let write =
        |path: &&str| Some(("write_file", json!({"path": path, "content": content(path)?})));
    let calls: Vec<_> = paths.iter().filter(|path| !is_written(path)).filter_map(write).collect();
    let verb = if calls.is_empty() { "Wrote" } else { "Writing" };
    Some(Move { calls, ..Move::answer(&format!("{verb} a placeholder for {}.", paths.join(", "))) })
}

/// The words of `task` that are paths inside the workspace, of a type that we can write.
pub(super) fn named_files(task: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    for word in task.split(|c: char| !c.is_alphanumeric() && !"_-./*<>".contains(c)) {
        let path = word.trim_end_matches('.').trim_start_matches("./");
        let is_a_product = path.starts_with(char::is_uppercase) && path.ends_with(".js");
        let is_plain = path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
            && !path.contains(['*', '<', '>']);
        if is_plain
            && !is_a_product
            && paths.len() < MAX_FILES
            && !paths.contains(&path)
            && content(path).is_some()
        {
            paths.push(path);
        }
    }
    paths
}

fn content(path: &str) -> Option<String> {
    let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    let (_, before, after) =
        TYPES.iter().find(|(extensions, ..)| extensions.contains(&extension))?;
    let is_test = extension == "py" && (stem.starts_with("test_") || stem.ends_with("_test"));
    Some(format!("{before}{MARK} {NOTICE}{after}{}", if is_test { PYTHON_TEST } else { "\n" }))
}
