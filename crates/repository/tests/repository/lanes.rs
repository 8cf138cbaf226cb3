use std::fs;

use cadre_repository::{Checkout, Error, Merged};

use crate::rig::{BRANCH, POEM, Rig, git, read, work, write};

fn with_lane(rig: &Rig) -> (Checkout, Checkout) {
    let checkout = rig.checkout();
    let lane = checkout.lane(rig.path("lane"), &rig.base).unwrap();
    (checkout, lane)
}

#[test]
fn separate_edits_merge_and_land_on_the_branch() {
    let rig = Rig::new();
    let (checkout, lane) = with_lane(&rig);
    let main = work(&checkout, &[("poem.txt", &POEM.replace("one", "ONE")), ("main.txt", "m")]);
    let own = work(&lane, &[("poem.txt", &POEM.replace("seven", "SEVEN"))]);
    write(checkout.dir(), &[("src/lib.py", "uncommitted")]);
    assert!(matches!(checkout.fast_forward(&own, &|_| true), Err(Error::NotFastForward(_))));

    for _ in 0..2 {
        assert_eq!(
            lane.merge(&main, None, "Merge parallel work", &|_| true).unwrap(),
            Merged::Clean
        );
        checkout.fast_forward(&lane.head().unwrap(), &|_| true).unwrap();
    }

    assert_eq!(git(&rig.repo, &["log", "-1", "--format=%P", BRANCH]), format!("{own} {main}"));
    assert_eq!(
        read(checkout.dir(), "poem.txt"),
        POEM.replace("one", "ONE").replace("seven", "SEVEN")
    );
    assert_eq!(git(checkout.dir(), &["status", "--porcelain"]), " M src/lib.py");
    assert_eq!(read(lane.dir(), "main.txt"), "m");
}

#[test]
fn a_conflict_waits_in_the_files_across_a_restart_until_a_commit_concludes_it() {
    let rig = Rig::new();
    let (checkout, lane) = with_lane(&rig);
    let main =
        work(&checkout, &[("src/lib.py", "x = 2\n"), ("both.txt", "main\n"), ("main.txt", "m")]);
    let own = work(&lane, &[("src/lib.py", "x = 3\n"), ("both.txt", "lane\n")]);
    let conflicts = Merged::Conflicts(vec!["both.txt".to_owned(), "src/lib.py".to_owned()]);

    assert_eq!(lane.merge(&main, None, "Merge parallel work", &|_| true).unwrap(), conflicts);
    assert!(read(lane.dir(), "src/lib.py").contains("x = 3\n="));
    write(lane.dir(), &[("src/lib.py", "x = 5\n")]);
    let (_, lane) = with_lane(&rig);
    assert_eq!(lane.merge(&main, None, "Merge parallel work", &|_| true).unwrap(), conflicts);
    assert_eq!(lane.unresolved().unwrap(), ["both.txt"]);
    let merge = work(&lane, &[]);

    assert_eq!(git(&rig.repo, &["log", "-1", "--format=%P", &merge]), format!("{own} {main}"));
    assert_eq!(lane.unresolved().unwrap(), ["both.txt"]);
    checkout.fast_forward(&work(&lane, &[("both.txt", "both\n")]), &|_| true).unwrap();
    assert_eq!(lane.unresolved().unwrap(), [""; 0]);
    assert_eq!(["src/lib.py", "main.txt"].map(|path| read(checkout.dir(), path)), ["x = 5\n", "m"]);
}

#[test]
fn an_edit_against_a_removal_is_a_conflict_that_keeps_the_edit() {
    for lane_edits in [true, false] {
        let rig = Rig::new();
        let (checkout, lane) = with_lane(&rig);
        let (editor, remover) = if lane_edits { (&lane, &checkout) } else { (&checkout, &lane) };
        work(editor, &[("poem.txt", "edited")]);
        fs::remove_file(remover.dir().join("poem.txt")).unwrap();
        work(remover, &[]);

        assert_eq!(
            lane.merge(BRANCH, None, "Merge parallel work", &|_| true).unwrap(),
            Merged::Conflicts(vec!["poem.txt".to_owned()])
        );
        assert_eq!(lane.read_at(&work(&lane, &[]), "poem.txt").unwrap().unwrap(), b"edited");
    }
}

#[test]
fn uncommitted_work_in_the_way_is_not_overwritten() {
    let rig = Rig::new();
    let (checkout, lane) = with_lane(&rig);
    let id = work(&lane, &[("poem.txt", "lane")]);
    write(checkout.dir(), &[("poem.txt", "precious")]);

    assert!(checkout.fast_forward(&id, &|_| true).unwrap_err().to_string().contains("poem.txt"));

    assert_eq!(
        (checkout.head().unwrap(), read(checkout.dir(), "poem.txt")),
        (rig.base, "precious".to_owned())
    );
}
