//! Against an installed Python Cadre, whose install prefix is in `CADRE_TEST_PEER`.

use std::path::Path;
use std::process::Command;

use cadre_knowledge::NewFact;

use crate::{Home, global};

#[test]
#[ignore = "needs cadre-ai; run by tests/run --full"]
fn each_reads_what_the_other_wrote() {
    let Some(prefix) = std::env::var_os("CADRE_TEST_PEER") else {
        assert!(
            std::env::var("CADRE_TESTS_STRICT").as_deref() != Ok("1"),
            "CADRE_TEST_PEER is not set"
        );
        return eprintln!("skipped: CADRE_TEST_PEER is not set");
    };
    let home = Home::with_global("- By hand\n");
    let by_hand = home.facts().remove(0);
    home.memory
        .add(NewFact { tags: vec!["a,b".into()], private: true, ..global("Ours") }, "owner")
        .unwrap();
    home.memory.propose(NewFact { source: "run:1".into(), ..global("Proposed") }, "a1").unwrap();
    let ours = home.facts();

    // It writes the whole file anew, from what it has understood of it.
    let output = Command::new(Path::new(&prefix).join("bin/cadre"))
        .args(["memory", "add", "Theirs", "--tags", "c", "--pin"])
        .env("CADRE_HOME", home.dir.path())
        .env("CADRE_NO_KEYRING", "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");

    let mut facts = home.facts();
    let theirs = facts.pop().unwrap();
    assert_eq!(
        (theirs.text.as_str(), theirs.pinned, theirs.tags),
        ("Theirs", true, vec!["c".to_owned()])
    );
    assert_eq!(facts, ours);
    assert!(home.global_text().contains(&by_hand.id));
}
