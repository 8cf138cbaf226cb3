use cadre_repository::{Applied, Error};

use crate::rig::{BRANCH, POEM, Rig, commit, git, read, work, write};

#[test]
fn fast_forwards_once() {
    let rig = Rig::new();
    let id = work(&rig.checkout(), &[("src/lib.py", "x = 2\n")]);
    write(&rig.repo, &[("untracked.txt", "")]);

    assert_eq!(rig.project().apply(BRANCH, &rig.base, None).unwrap(), Applied::FastForward(id));
    assert_eq!(rig.project().apply(BRANCH, &rig.base, None).unwrap(), Applied::AlreadyApplied);
    assert_eq!(read(&rig.repo, "src/lib.py"), "x = 2\n");
}

#[test]
fn merges_when_the_owner_has_moved_on() {
    let rig = Rig::new();
    let theirs = work(&rig.checkout(), &[("poem.txt", &POEM.replace("one", "ONE"))]);
    let ours = commit(&rig.repo, &[("poem.txt", &POEM.replace("seven", "SEVEN"))]);

    let applied = rig.project().apply(BRANCH, &rig.base, None).unwrap();

    assert_eq!(applied, Applied::Merged(git(&rig.repo, &["rev-parse", "main"])));
    assert_eq!(
        git(&rig.repo, &["log", "-1", "--format=%P %s"]),
        format!("{ours} {theirs} Merge {BRANCH}")
    );
    assert_eq!(read(&rig.repo, "poem.txt"), POEM.replace("one", "ONE").replace("seven", "SEVEN"));
    assert_eq!(git(&rig.repo, &["status", "--porcelain"]), "");
}

#[test]
fn every_refusal_changes_nothing() {
    let refusal = |prepare: &dyn Fn(&Rig)| {
        let rig = Rig::new();
        work(
            &rig.checkout(),
            &[("src/lib.py", "x = 2\n"), ("new.txt", ""), (".gitignore", ""), ("local.log", "")],
        );
        prepare(&rig);
        let before = rig.owners_state();
        let error = rig.project().apply(BRANCH, &rig.base, None).unwrap_err();
        assert_eq!(rig.owners_state(), before, "{error}");
        error
    };

    let conflict = refusal(&|rig| drop(commit(&rig.repo, &[("src/lib.py", "x = 3\n")])));
    assert!(matches!(conflict, Error::Conflicts { paths, .. } if paths == ["src/lib.py"]));
    assert!(
        matches!(refusal(&|rig| write(&rig.repo, &[("poem.txt", "")])), Error::Dirty(paths) if paths == ["poem.txt"])
    );
    assert!(matches!(
        refusal(&|rig| drop(git(&rig.repo, &["bisect", "start"]))),
        Error::InProgress("bisect")
    ));
    assert!(matches!(
        refusal(&|rig| drop(git(&rig.repo, &["switch", "--detach"]))),
        Error::Detached
    ));
    for in_the_way in ["new.txt", "local.log"] {
        assert!(
            refusal(&|rig| write(&rig.repo, &[(in_the_way, "the owner's")]))
                .to_string()
                .contains(in_the_way)
        );
    }
}

#[test]
fn a_branch_that_lacks_the_runs_base_gets_only_the_runs_own_changes() {
    let mut rig = Rig::new();
    let start = std::mem::take(&mut rig.base);
    rig.base = commit(&rig.repo, &[("purged.txt", "secret")]);
    work(&rig.checkout(), &[("src/lib.py", "x = 2\n")]);
    git(&rig.repo, &["reset", "--hard", &start]);
    let apply = || rig.project().apply(BRANCH, &rig.base, None);

    assert!(matches!(apply().unwrap(), Applied::Replayed(_)));

    assert_eq!(read(&rig.repo, "src/lib.py"), "x = 2\n");
    assert_eq!(git(&rig.repo, &["log", "--format=%H", "main", "--", "purged.txt"]), "");
    assert_eq!(apply().unwrap(), Applied::AlreadyApplied);
    work(&rig.checkout(), &[("src/lib.py", "x = 4\n")]);
    assert!(matches!(apply().unwrap(), Applied::Replayed(_)));
    assert_eq!(read(&rig.repo, "src/lib.py"), "x = 4\n");

    work(&rig.checkout(), &[("src/lib.py", "x = 5\n")]);
    commit(&rig.repo, &[("src/lib.py", "x = 3\n")]);
    assert!(apply().unwrap_err().to_string().contains("git cherry-pick"));
}
