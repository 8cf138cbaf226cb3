//! Fixes the demo project: check, read, edit, check again.

use serde_json::json;

use super::{DEMO_PROJECT, Move, observations, offers, writer};
use crate::{ChatRequest, ToolCall};

const PACKAGE: &str = "splitbill";
const CHECK: &str = "tests";

struct Bug {
    failing_test: &'static str,
    path: &'static str,
    old: &'static str,
    new: &'static str,
    diagnosis: &'static str,
}

const BUGS: [Bug; 2] = [
    Bug {
        failing_test: "test_cents_keep_two_digits",
        path: "splitbill/money.py",
        old: r#"return f"${dollars}.{cents}""#,
        new: r#"return f"${dollars}.{cents:02d}""#,
        diagnosis: "Five cents print as .5, so the cents need padding to two digits.",
    },
    Bug {
        failing_test: "test_no_cent_is_lost",
        path: "splitbill/split.py",
        old: "return [share for seat in range(people)]",
        new: "return [share + 1 if seat < left_over else share for seat in range(people)]",
        diagnosis: "The left-over cents are dropped, so the first seats should pay one each.",
    },
];

/// `None` if this is not the demo project, or the task is to write something new in it.
pub(super) fn next_move(request: &ChatRequest, task: &str) -> Option<Move> {
    let is_new = |path: &&str| !DEMO_PROJECT.iter().any(|(known, _)| known.ends_with(path));
    let equipped = ["run_check", "read_file", "edit_file"].iter().all(|tool| offers(request, tool));
    if !equipped || writer::named_files(task).iter().any(is_new) {
        return None;
    }
    let seen = observations(request);
    let is = |call: Option<&ToolCall>, tool: &str| call.is_some_and(|call| call.name == tool);
    let on = |call: Option<&ToolCall>, tool: &str, bug: &Bug| {
        call.is_some_and(|call| {
            call.name == tool && call.arguments.get("path").is_some_and(|path| path == bug.path)
        })
    };
    let names_a_failure =
        |text: &str| BUGS.iter().any(|bug| text.contains(&format!("FAIL: {}", bug.failing_test)));
    let recognised = request.system.contains(PACKAGE)
        || seen.iter().any(|(call, text)| {
            text.contains(PACKAGE)
                || names_a_failure(text)
                || BUGS.iter().any(|bug| on(*call, "read_file", bug))
        });
    if !recognised {
        let look = || Move::call("First, what is here?", "list_files", json!({}));
        return (seen.len() == 1 && offers(request, "list_files")).then(look);
    }

    let &(last_call, last_text) = seen.last()?;
    if let Some(bug) =
        BUGS.iter().find(|bug| on(last_call, "read_file", bug) && last_text.contains(bug.old))
    {
        return Some(Move::call(
            bug.diagnosis,
            "edit_file",
            json!({"path": bug.path, "old": bug.old, "new": bug.new}),
        ));
    }
    let latest = seen.iter().rev().find(|(call, text)| {
        is(*call, "edit_file") || is(*call, "run_check") || names_a_failure(text)
    });
    let report = match latest {
        Some((call, report)) if !is(*call, "edit_file") => report,
        Some(_) => {
            return Some(Move::call("Checking that edit.", "run_check", json!({"name": CHECK})));
        }
        None => {
            return Some(Move::call(
                "Running the tests to see what fails.",
                "run_check",
                json!({"name": CHECK}),
            ));
        }
    };
    let untried = |bug: &&Bug| {
        !on(last_call, "read_file", bug)
            && !seen.iter().any(|(call, _)| on(*call, "edit_file", bug))
    };
    Some(match BUGS.iter().filter(untried).find(|bug| report.contains(bug.failing_test)) {
        Some(bug) => {
            let text = format!("{} fails. Reading {}.", bug.failing_test, bug.path);
            Move::call(&text, "read_file", json!({"path": bug.path}))
        }
        None if report.lines().any(|line| line.trim() == "OK") => Move::answer(
            "The tests pass: amounts keep two digits of cents, and shares add up to the total.",
        ),
        None => {
            Move::answer("The tests do not pass, and the script knows no fix for what they report.")
        }
    })
}
