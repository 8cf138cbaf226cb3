//! Whether the code that a builder is shown first holds the places that real fixes changed.
//! `real_fixes.py` says where the fixes come from. It calls the library, as a release is no repository.

use std::path::Path;
use std::process::{Command, Stdio};

use cadre_agent::{AMPLE_CODE_TOKENS, THRIFTY_CODE_TOKENS, fitting};
use cadre_index::{Clues, Excerpt};
use cadre_workspace::{Files, Rules};
use serde_json::Value;

use super::table::Table;

/// What a first request has left for code where requests are scarce.
const AMPLE: u64 = AMPLE_CODE_TOKENS - 3000;

pub(super) fn measure() -> Table {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut list = Command::new("python3");
    list.arg(tests.join("bench/real_fixes.py")).arg(tests.join("../target/real-fixes"));
    let listed = list.stderr(Stdio::inherit()).output().unwrap();
    assert!(listed.status.success(), "the fixes could not be listed");
    let fixes = serde_json::Deserializer::from_slice(&listed.stdout).into_iter::<Value>();
    let fixes = Vec::from_iter(fixes.map(Result::unwrap));

    let heads = &[
        "Project",
        "Fixes",
        "A place, few tokens",
        "Every place, few tokens",
        "A place, few requests",
        "Every place, few requests",
    ];
    let mut table = Table::new("Real fixes in the first request", heads);
    for fixes in fixes.chunk_by(|a, b| a["project"] == b["project"]) {
        let shown = Vec::from_iter(fixes.iter().map(places_shown));
        let count = |tier: usize, wanted: fn(&[bool]) -> bool| {
            shown.iter().filter(|places| wanted(&places[tier])).count()
        };
        let [any, all]: [fn(&[bool]) -> bool; 2] =
            [|it| it.contains(&true), |it| !it.contains(&false)];
        let project = fixes[0]["project"].as_str().unwrap();
        table.row(&[
            &project,
            &fixes.len(),
            &count(0, any),
            &count(0, all),
            &count(1, any),
            &count(1, all),
        ]);
    }
    table
}

/// Whether each place is shown where tokens are scarce, and where requests are.
fn places_shown(fix: &Value) -> [Vec<bool>; 2] {
    let files = Files::open(fix["folder"].as_str().unwrap(), Rules::default()).unwrap();
    let ranking = cadre_index::rank(&files, Clues::of(fix["task"].as_str().unwrap()), None);
    [(THRIFTY_CODE_TOKENS, true), (AMPLE, false)].map(|(tokens, is_thrifty)| {
        let shown = fitting(ranking.excerpts(usize::MAX).into_iter(), tokens, is_thrifty);
        let is_shown = |place: &Value| {
            let line = place["line"].as_u64().unwrap() as usize;
            let holds = |it: &Excerpt| (it.first_line..=it.last_line).contains(&line);
            shown.iter().any(|it| place["path"] == it.path && holds(it))
        };
        fix["places"].as_array().unwrap().iter().map(is_shown).collect()
    })
}
