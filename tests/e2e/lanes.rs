//! What a lane holds besides its commits.

use cadre_tests::*;

/// Ann and Bob work side by side, and `check` judges each.
fn pair(ann: Reply, bob: Reply, check: &str) -> (Provider, Cadre) {
    let provider = Provider::playing(Script::default().agent("ann", [ann]).agent("bob", [bob]));
    let cadre = Cadre::using(&provider);
    let org = format!(
        "agents: [{{id: ann, role: A, tools: [write_file]}}, {{id: bob, role: B, tools: [write_file]}}]
checks: [{{name: tests, command: [sh, -c, {check:?}]}}]
workflow:
  type: parallel
  steps: [{{builder: ann, task: Write, checks: [tests]}}, {{builder: bob, task: Write, checks: [tests]}}]"
    );
    cadre.add_org("pair", org);
    (provider, cadre)
}

#[test]
fn files_that_no_commit_holds_reach_the_runs_folder() {
    let uncommitted = ["local.cfg", "target/market.md"];
    let repo = Repo::with(&[(".gitignore", "local.cfg\n")]);
    for place in [&["--project", repo.path()][..], &[]] {
        let ignore = Reply::write(".gitignore", "local.cfg\n*.tmp\n");
        let writes =
            uncommitted.iter().fold(ignore, |all, path| all.and(Reply::write(path, "Ann's")));
        let (_provider, cadre) = pair(writes, Reply::write("b.txt", "Bob's"), "true");

        let run = ["run", "pair", "Write", "--allow-exec", "--no-sandbox"];
        cadre.ctl(&[&run, place].concat()).succeeds();
        cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds();

        for path in uncommitted {
            assert_has!(read(cadre.workspace().join(path)), "Ann's");
        }
    }
}

#[test]
fn what_a_check_leaves_behind_gives_way_to_a_teammates_work() {
    let check = "touch ann.new bob.new; echo checked >> ann.old; echo checked >> bob.old";
    let writes = |name: &str| {
        Reply::write(&format!("{name}.new"), name).and(Reply::write(&format!("{name}.old"), name))
    };
    let (_provider, cadre) = pair(writes("ann"), writes("bob"), check);
    let repo = Repo::with(&[("ann.old", "old\n"), ("bob.old", "old\n")]);

    cadre.job("pair", &repo, &[]).succeeds();

    for path in ["ann.new", "ann.old", "bob.new", "bob.old"] {
        assert!(repo.show(&cadre.branch(), path).starts_with(&path[..3]), "{path}");
    }
}

#[test]
fn two_uncommitted_files_of_one_name_are_both_kept() {
    let (_provider, cadre) =
        pair(Reply::write("local.cfg", "Ann's"), Reply::write("local.cfg", "Bob's"), "true");

    cadre
        .job("pair", &Repo::with(&[(".gitignore", "local.cfg\n")]), &[])
        .exits(1)
        .says("not merged");

    let mut copies = files_under(cadre.workspace().with_file_name(""));
    copies.retain(|file| file.ends_with("local.cfg"));
    let mut texts: Vec<_> = copies.iter().map(read).collect();
    texts.sort();
    assert_eq!(texts, ["Ann's", "Bob's"]);
}

#[test]
fn a_lock_file_follows_a_manifest_that_was_edited_in_a_lane() {
    let script = Script::default().agent("ann", [Reply::write("go.mod", "new\n")]);
    let provider = Provider::playing(script.agent("cy", [Reply::check("tidy")]));
    let (cadre, repo) =
        (Cadre::using(&provider), Repo::with(&[("go.mod", "old\n"), ("go.sum", "old\n")]));
    let org = "agents:
  - {id: ann, role: A, tools: [write_file]}
  - {id: bob, role: B, tools: [write_file]}
  - {id: cy, role: C, tools: [write_file, run_check]}
checks: [{name: tidy, command: [cp, go.mod, go.sum]}]
workflow:
  - {type: parallel, steps: [{agent: ann, task: Write}, {agent: bob, task: Write}]}
  - {agent: cy, task: Tidy}";
    cadre.add_org("trio", org);

    cadre.job("trio", &repo, &[]).succeeds();

    assert_eq!(repo.show(&cadre.branch(), "go.sum"), "new");
}
