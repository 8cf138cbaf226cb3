//! A Task Scheduler task that starts at logon. Unlike a Windows service, it needs no administrator.

use super::{Plan, Setup, Step, fill, writable, xml};
use crate::error::Result;

const TASK: &str = include_str!("../../../packaging/windows/cadred-task.xml");

pub(super) fn plan(setup: &Setup) -> Result<Plan> {
    let name = setup.name();
    let file = setup.home.join("service-task.xml");
    let home = writable(&setup.home)?;
    // Backslashes before a closing quote must be doubled.
    let trailing = "\\".repeat(home.len() - home.trim_end_matches('\\').len());
    let values = [
        ("user", xml(&setup.user)),
        ("daemon", xml(writable(&setup.daemon)?)),
        ("home", xml(home) + &trailing),
    ];
    let schtasks =
        |verb, more: &[&str]| Step::new(&[&["schtasks", verb, "/TN", &name], more].concat());
    Ok(Plan {
        manager: "Task Scheduler",
        text: fill(TASK, &values),
        utf16: true,
        register: vec![schtasks("/Create", &["/XML", writable(&file)?, "/F"])],
        start: schtasks("/Run", &[]),
        unregister: vec![schtasks("/End", &[]).may_fail(), schtasks("/Delete", &["/F"])],
        is_registered: schtasks("/Query", &[]),
        advice: None,
        name,
        file,
    })
}
