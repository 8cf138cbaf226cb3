//! The agent loop, driven in-process by a scripted model.
#![expect(clippy::unwrap_used, reason = "helpers that only tests call")]

mod answers;
mod host;
mod loops;
mod patches;
mod recovery;
mod writes;

use cadre_store::{Call, Reply};
use serde_json::{Value, json};

fn call(tool: &str, arguments: Value) -> Reply {
    let arguments = arguments.as_object().unwrap().clone();
    let call = Call {
        id: format!("call{}", fastrand::u32(..)),
        tool: tool.into(),
        arguments,
        signature: None,
    };
    Reply { calls: vec![call], ..Reply::default() }
}

fn say(text: &str) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

fn read(path: &str) -> Reply {
    call("read_file", json!({ "path": path }))
}

fn write(path: &str, content: &str) -> Reply {
    call("write_file", json!({ "path": path, "content": content }))
}

fn edit(path: &str, old: &str, new: &str) -> Reply {
    call("edit_file", json!({ "path": path, "old": old, "new": new }))
}

fn bash(line: &str) -> Reply {
    call("bash", json!({ "command": line }))
}
