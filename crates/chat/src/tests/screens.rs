//! Whole screens. `INSTA_UPDATE=always cargo test -p cadre-chat` rewrites their snapshots.

use api::Progress::{Completed, InProgress, Pending};
use api::{ApprovalState, StopReason};
use insta::assert_snapshot;
use ratatui::style::Color;

use super::*;

const DIFF: &str = "\
--- a/shapes.py
+++ b/shapes.py
@@ -8,3 +8,2 @@
 def area(w, h):
--- not a header
-    return w + h
+    return w * h  # 面積
@@ -99 +98 @@
-old
\\ No newline at end of file
+new
";

fn quota() -> Response {
    let bucket = |window: api::QuotaWindow, used, usable| api::Bucket {
        unit: api::QuotaUnit::Requests.into(),
        window: window.into(),
        used,
        usable,
        ..Default::default()
    };
    let standing = |model: &str, bucket| api::Standing {
        provider: "groq".into(),
        model: model.into(),
        buckets: vec![bucket],
        ..Default::default()
    };
    Response::Quota(vec![
        standing("", bucket(api::QuotaWindow::Day, 38, 50)),
        standing("big", bucket(api::QuotaWindow::Minute, 2, 30)),
        standing("small", bucket(api::QuotaWindow::Day, 9, 9)),
    ])
}

fn finished_turn() -> Session {
    let mut session = Session::busy();
    let output = (1..=20).fold("exit 0".to_owned(), |text, n| format!("{text}\ntest {n} ok"));
    let refusal = Some("There is no such file.".into());
    for kind in [
        calling(),
        Kind::ToolUsed(api::ToolUsed { refusal, ..tool("read_file", "shape.py") }),
        Kind::ToolUsed(tool("read_file", "shapes.py")),
        Kind::ToolUsed(api::ToolUsed { diff: DIFF.into(), ..tool("edit_file", "shapes.py") }),
        Kind::ToolUsed(api::ToolUsed { output, ..tool("bash", "pytest -v") }),
        replied(
            "It **added** where it should have multiplied, so every rectangle came out too small.",
        ),
        ended(StopReason::Done),
    ] {
        session.event(kind);
    }
    session.respond(quota());
    session.size = (72, 36);
    session
}

#[test]
fn a_finished_turn() {
    assert_snapshot!(finished_turn().screen());
}

#[test]
fn a_resize_lays_everything_out_again() {
    let mut session = finished_turn();
    session.screen();
    session.size = (34, 40);
    assert_snapshot!(session.screen());
}

#[test]
fn control_o_shows_what_was_shortened() {
    let mut session = finished_turn();
    assert!(!session.screen().contains("test 9 ok"));
    session.control('o');
    assert!(session.screen().contains("test 9 ok"));
}

#[test]
fn no_color_leaves_no_colour() {
    let has_colour = |session: &mut Session| {
        let cells = session.buffer().content;
        cells.iter().any(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset))
    };
    let mut session = finished_turn();
    assert!(has_colour(&mut session));
    session.view = View::new(true);
    assert!(!has_colour(&mut session));
}

#[test]
fn a_plan_and_subagents_at_work() {
    let mut session = Session::busy();
    session.event(plan(&[("Find it", Completed), ("Mend it", InProgress), ("Test it", Pending)]));
    for (agent, task) in
        [("s1", "Find the callers"), ("s2", "Read the tests"), ("s3", "Read the docs")]
    {
        session.event_of(agent, delegated(task));
    }
    session.event_of("s1", Kind::ToolUsed(tool("search", "area(")));
    session.event_of("s3", Kind::ToolUsed(tool("read_file", "README.md")));
    session.event_of("s3", replied("This is for the assistant alone."));
    session.event_of("s3", Kind::AgentFinished(Default::default()));
    session.types("Then update the changelog\n次に日本語");
    assert_snapshot!(session.screen());
}

#[test]
fn a_reply_as_it_is_written() {
    let mut session = Session::busy();
    session.size = (60, 16);
    session.event(calling());
    session.news(Update::Draft("Use this:\n```py\ndef area(w,".into()));
    assert_snapshot!(session.screen());
    session.event(replied("Use that."));
    assert!(!session.screen().contains("def area"));
}

#[test]
fn a_wait_for_quota() {
    let mut session = Session::busy();
    session.size = (60, 12);
    let (reason, until) = (api::WaitReason::DailyQuota.into(), seconds_from_now(43_200));
    let wait = Some(api::Wait { reason, until, detail: "groq is used up".into() });
    let status = api::RunStatus::Parked.into();
    session.event(Kind::StatusChanged(api::StatusChanged { status, wait, ..Default::default() }));
    assert_snapshot!(session.screen());
}

#[test]
fn a_question() {
    let mut session = Session::busy();
    session.size = (60, 16);
    session.event(approval(
        "May this command run? It deletes a folder.\nrm -rf build",
        ApprovalState::Pending,
    ));
    session.press(KeyCode::Down);
    assert_snapshot!(session.screen());
}

#[test]
fn the_menu_of_commands() {
    let mut session = Session::new();
    session.size = (60, 12);
    session.types("/s");
    session.press(KeyCode::Down);
    assert_snapshot!(session.screen());
}

#[test]
fn help() {
    let mut session = Session::new();
    session.size = (80, 34);
    session.types("/help\n");
    assert_snapshot!(session.screen());
}
