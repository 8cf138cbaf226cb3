use std::fs;
use std::path::Path;

use cadre_index::{Clues, rank};
use tempfile::TempDir;

use crate::{Project, best};

fn shop() -> Project {
    Project::of(&[("a.py", "def one(): ...\n"), ("b.py", "def two(): ...\n")])
}

fn find(project: &Project, task: &str, cache: &TempDir) -> String {
    best(&rank(&project.files, Clues::of(task), Some(cache.path())))
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).unwrap().len()
}

#[test]
fn it_follows_edits_new_files_and_removals() {
    let (project, cache) = (shop(), TempDir::new().unwrap());
    assert_eq!(find(&project, "two", &cache), "b.py two");
    project.put("b.py", "def six(): ...\n");
    assert_eq!([find(&project, "two", &cache), find(&project, "six", &cache)], ["", "b.py six"]);
    fs::rename(project.folder.path().join("b.py"), project.folder.path().join("c.py")).unwrap();
    assert_eq!(find(&project, "six", &cache), "c.py six");
}

#[test]
fn another_worktree_counts_and_parses_nothing_again() {
    let cache = TempDir::new().unwrap();
    let sizes = [shop(), shop()].map(|worktree| {
        assert_eq!(find(&worktree, "two", &cache), "b.py two");
        ["terms.v1", "symbols.v1"].map(|name| size(&cache.path().join(name)))
    });
    assert_eq!(sizes[0], sizes[1]);
}

#[test]
fn damage_changes_no_answer() {
    let (project, cache) = (shop(), TempDir::new().unwrap());
    for kept in 0..60 {
        assert_eq!(find(&project, "two", &cache), "b.py two");
        for entry in fs::read_dir(cache.path()).unwrap() {
            let path = entry.unwrap().path();
            let mut bytes = fs::read(&path).unwrap();
            bytes.truncate(kept);
            fs::write(path, if kept % 7 == 0 { vec![0xff; kept] } else { bytes }).unwrap();
        }
    }
}
