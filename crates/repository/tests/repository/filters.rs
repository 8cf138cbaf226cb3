//! Files under a filter, which here is a script of the repository that stands in for encryption.

use std::fs;

use cadre_repository::Error;

use crate::rig::{BRANCH, Rig, changed_paths, commit, git, read, work, write};

const RULES: &str = "[attr]secret filter=rot\nvault/** secret\n";

fn with_vault() -> Rig {
    let mut rig = Rig::new();
    for key in ["filter.rot.clean", "filter.rot.smudge"] {
        git(&rig.repo, &["config", key, "sh rot.sh"]);
    }
    let script = ("rot.sh", "tr a-z n-za-m\n");
    rig.base = commit(&rig.repo, &[script, (".gitattributes", RULES), ("vault/old", "old\n")]);
    rig
}

#[test]
fn a_change_to_the_rules_is_kept_out_and_one_to_other_attributes_is_not() {
    let rig = with_vault();
    let checkout = rig.checkout();
    assert_eq!(checkout.filtered_patterns().unwrap(), ["vault/**"]);
    let is_kept_out = |path: &str, text: &str| {
        write(checkout.dir(), &[(path, text)]);
        checkout.preview(&|_| None).unwrap().kept_out.iter().any(|(kept, _)| kept == path)
    };

    for text in ["", "[attr]secret filter=rot\n", &format!("{RULES}*.py filter=lfs\n")] {
        assert!(is_kept_out(".gitattributes", text), "{text}");
    }
    for text in ["* -secret\n", "* !filter\n"] {
        assert!(is_kept_out("src/.gitattributes", text), "{text}");
    }
    assert!(!is_kept_out(".gitattributes", &format!("{RULES}# No filter\n*.sh eol=lf\n")));
}

#[test]
fn a_rule_counts_wherever_it_is() {
    let rig = with_vault();
    let checkout = rig.checkout();
    write(&rig.repo, &[("src/.gitattributes", "newer secret\n")]);
    write(&rig.repo, &[(".git/info/attributes", "local filter=unknown\n")]);
    write(checkout.dir(), &[("own/.gitattributes", "* filter=other\n")]);

    let paths = ["vault/new", "src/newer", "local", "own/file", "plain"];
    let id = work(&checkout, &paths.map(|path| (path, "clear\n")));

    assert_eq!(changed_paths(&checkout, &rig.base, &id), ["plain"]);
}

#[test]
fn apply_runs_the_owners_filter_and_never_the_runs_version_of_it() {
    let rig = with_vault();
    let checkout = rig.checkout();
    write(checkout.dir(), &[("vault/new", "new\n")]);
    commit(checkout.dir(), &[("vault/second", "second\n")]);
    fs::remove_file(checkout.dir().join("vault/old")).unwrap();
    let tripped = rig.path("tripped");
    work(&checkout, &[("rot.sh", &format!("touch '{}'\n", tripped.display()))]);

    rig.project().apply(BRANCH, &rig.base, None).unwrap();

    assert_eq!(read(&rig.repo, "vault/new"), "new\n");
    assert!(!rig.repo.join("vault/old").exists() && !tripped.exists());
}

#[test]
fn apply_refuses_a_file_that_its_filter_would_not_have_stored() {
    let assert_refused = |rig: &Rig, path: &str| {
        let before = rig.owners_state();
        let error = rig.project().apply(BRANCH, &rig.base, None).unwrap_err();
        assert!(matches!(&error, Error::Unfiltered { paths, .. } if *paths == [path]), "{error}");
        assert_eq!(rig.owners_state(), before);
    };

    let rig = with_vault();
    work(&rig.checkout(), &[("later", "clear\n")]);
    commit(&rig.repo, &[(".gitattributes", &format!("{RULES}later secret\n"))]);
    assert_refused(&rig, "later");

    // As release 0.1.0 committed it. This filter's output always has a first line of its own.
    let mut rig = Rig::new();
    git(&rig.repo, &["config", "filter.head.clean", "echo HEAD; cat"]);
    git(&rig.repo, &["config", "filter.head.smudge", "sed '1{/HEAD/d;}'"]);
    rig.base = commit(&rig.repo, &[(".gitattributes", "data filter=head\n"), ("data", "mine\n")]);
    let checkout = rig.checkout();
    write(checkout.dir(), &[("data", "clear\n")]);
    git(checkout.dir(), &["-c", "filter.head.clean=", "commit", "--all", "-m", "In clear"]);
    assert_refused(&rig, "data");
}
