//! Published projects, each with a bug put in and no checks file, are mended in the sandbox.

use std::env;
use std::time::Duration;

use cadre_tests::*;

use crate::real_parts::part;
use crate::release::shell;

/// `project` is one of those that `tests/real-parts/fetch-projects` has fetched.
fn mend(project: &str, file: &str, right: &str, wrong: &str) {
    let Some(projects) = part("CADRE_TEST_PROJECTS") else { return };
    let repo = Repo::with(&[("BUGS.md", "One was put in.\n")]);
    shell(r#"cp -a "$1/." "$2""#, &[&projects.join(project), repo.path().as_ref()]);
    let published = read(repo.file(file));
    assert_eq!(published.matches(right).count(), 1);
    repo.commit(&[(file, &published.replace(right, wrong))]);
    let provider =
        Provider::playing(Script::engineer([Reply::read(file), Reply::edit(file, wrong, right)]));
    let mut cadre = Cadre::using(&provider);
    // The toolchains are in the real home.
    for name in ["HOME", "CARGO_HOME", "RUSTUP_HOME"] {
        env::var_os(name).into_iter().for_each(|value| cadre.set_variable(name, value));
    }
    let before = repo.owners_state();

    cadre
        .spawn(&["run", "project-finisher", Repo::GOAL, "--project", repo.path(), "--allow-exec"])
        .finish_within(Duration::from_mins(10))
        .succeeds();

    let (report, branch) = (&cadre.last()["report"], cadre.branch());
    assert_eq!(report["checks_before"][0]["passed"], false, "{report:#}");
    assert_eq!(report["checks_after"][0]["passed"], true, "{report:#}");
    assert_eq!(repo.changed_on(&branch), [file]);
    assert_eq!(repo.show(&branch, file), published.trim());
    assert!(repo.owners_state() == before);
}

#[test]
#[ignore = "needs published projects; run by tests/run --full"]
fn a_python_package() {
    mend("python", "idna/core.py", "if len(label) > 63:", "if len(label) > 630:");
}

#[test]
#[ignore = "needs published projects; run by tests/run --full"]
fn a_node_package() {
    mend("node", "index.js", "res.push.apply(res, x)", "res.unshift.apply(res, x)");
}

#[test]
#[ignore = "needs published projects; run by tests/run --full"]
fn a_rust_crate() {
    mend(
        "rust",
        "src/lib.rs",
        "(Some(x), Some(y)) => {\n                if x != y {",
        "(Some(x), Some(y)) => {\n                if x == y {",
    );
}
