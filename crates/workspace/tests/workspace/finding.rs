use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cadre_workspace::{Files, Rules, Tracked};

use crate::Project;

#[test]
fn globs_find_real_names() {
    let path = "app/(shop)/[slug]/{x}/cafe\u{301}.tsx";
    let project = Project::of(&[
        (path, "hit"),
        ("app/s/a.tsx", "hit"),
        (".gitignore", "*.log"),
        ("a.log", "hit"),
    ]);
    for glob in [path, "app/(shop)/[slug]", "[slug]/**/*.tsx", "{x}/*.{ts,tsx}", "café.*"] {
        assert_eq!(
            project.files.search("hit", Some(glob), 999).unwrap(),
            format!("{path}:1: hit"),
            "{glob}"
        );
    }
    assert_eq!(project.files.search("hit", Some("a.log"), 999).unwrap(), "a.log:1: hit");
}

#[test]
fn a_name_is_found_however_its_accents_are_stored() {
    for (stored, typed) in [("e\u{301}/e\u{301}", "é/é"), ("é/é", "e\u{301}/e\u{301}")] {
        let project = Project::of(&[(stored, "a\n")]);
        project.apply(&[project.files.plan_write(typed, "b").unwrap()]);
        assert_eq!(project.files.read(typed, None, None, 99).unwrap().text, "b\n");
        assert_eq!(project.files.list(typed.split('/').next(), 99).unwrap(), stored);
    }
}

#[test]
fn tracked_files_are_seen_though_ignored() {
    let project =
        Project::of(&[(".gitignore", "lib/"), ("lib/a.py", "def hit(): ..."), ("lib/b.py", "hit")]);
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&calls);
    let tracked = Tracked::from_fn(move || {
        counted.fetch_add(1, Ordering::Relaxed);
        ["lib/a.py", "lib/gone.py"].map(str::to_owned).into()
    });
    let files = Files::open(project.folder.path(), Rules { tracked, ..Rules::default() }).unwrap();
    assert_eq!(calls.load(Ordering::Relaxed), 0);
    assert_eq!(files.list(None, 999).unwrap(), ".gitignore\nlib/a.py");
    assert_eq!(files.search("hit", None, 999).unwrap(), "lib/a.py:1: def hit(): ...");
    assert_eq!(files.project_files()[1].path(), "lib/a.py");
    assert_eq!(calls.load(Ordering::Relaxed), 1);
}

#[test]
fn size_counts_source_and_text() {
    let project = Project::of(&[
        ("a.py", "123"),
        ("README", "45"),
        ("logo.png", "6"),
        ("package-lock.json", "7"),
    ]);
    assert_eq!(
        cadre_workspace::size(project.folder.path()),
        cadre_workspace::ProjectSize { files: 2, bytes: 5 }
    );
}
