use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

use cadre_repository::{Checkout, Error};

use crate::rig::{BRANCH, POEM, Rig, changed_paths, git, read, work, write};

fn own_git_dir(checkout: &Checkout) -> PathBuf {
    git(checkout.dir(), &["rev-parse", "--absolute-git-dir"]).into()
}

#[test]
fn reopening_keeps_uncommitted_work_even_if_the_record_was_pruned() {
    let rig = Rig::new();
    let id = work(&rig.checkout(), &[("done.txt", "")]);
    write(rig.checkout().dir(), &[("poem.txt", "half written")]);
    fs::remove_dir_all(rig.repo.join(".git/worktrees")).unwrap();

    let checkout = rig.checkout();

    assert_eq!(checkout.head().unwrap(), id);
    assert_eq!(changed_paths(&checkout, &id, &work(&checkout, &[])), ["poem.txt"]);
}

#[test]
fn a_removed_folder_is_an_error_until_it_is_remade_from_its_branch() {
    let rig = Rig::new();
    let checkout = rig.checkout();
    work(&checkout, &[("done.txt", "kept")]);
    fs::remove_dir_all(checkout.dir()).unwrap();

    assert!(matches!(checkout.commit_all("Nothing is here", &|_| None), Err(Error::NoFolder(_))));
    assert_eq!(read(rig.checkout().dir(), "done.txt"), "kept");
}

#[test]
fn a_branch_deleted_under_a_run_comes_back() {
    let rig = Rig::new();
    let checkout = rig.checkout();
    let first = work(&checkout, &[("a", "")]);
    git(&rig.repo, &["update-ref", "-d", &format!("refs/heads/{BRANCH}")]);
    let second = work(&checkout, &[("b", "")]);
    git(&rig.repo, &["update-ref", "-d", &format!("refs/heads/{BRANCH}")]);

    rig.checkout();

    assert_eq!(git(&rig.repo, &["rev-list", BRANCH]), [second, first, rig.base].join("\n"));
}

#[test]
fn locks_that_a_killed_git_left_are_broken() {
    let rig = Rig::new();
    let checkout = rig.checkout();
    let admin = own_git_dir(&checkout);
    for lock in [
        admin.join("index.lock"),
        admin.join("HEAD.lock"),
        rig.repo.join(".git/refs/heads/cadre/run.lock"),
    ] {
        File::create(lock).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let id = work(&rig.checkout(), &[("a", "")]);
    assert_eq!(git(&rig.repo, &["rev-parse", BRANCH]), id);
}

#[test]
fn a_half_filled_folder_is_filled_and_not_taken_for_deletions() {
    let rig = Rig::new();
    let checkout = rig.checkout();
    write(&own_git_dir(&checkout), &[("cadre-unfilled", "")]);
    write(checkout.dir(), &[("poem.txt", "on")]);
    fs::remove_dir_all(checkout.dir().join("src")).unwrap();

    assert_eq!(rig.checkout().commit_all("Nothing", &|_| None).unwrap().commit, None);
    assert_eq!(read(checkout.dir(), "poem.txt"), POEM);
}

#[test]
fn an_interrupted_fast_forward_is_finished_before_anything_else() {
    let rig = Rig::new();
    let checkout = rig.checkout();
    let id = work(
        &checkout.lane(rig.path("lane"), &rig.base).unwrap(),
        &[("poem.txt", "new"), ("added.txt", "whole")],
    );
    write(&own_git_dir(&checkout), &[("cadre-transition", &[&*rig.base, &id, &id].join("\0"))]);
    write(checkout.dir(), &[("added.txt", "wh")]);

    assert_eq!(checkout.commit_all("Nothing", &|_| None).unwrap().commit, None);

    assert_eq!(checkout.head().unwrap(), id);
    assert_eq!(["poem.txt", "added.txt"].map(|path| read(checkout.dir(), path)), ["new", "whole"]);
}
