//! Published projects, each with a bug put in and no checks file, are mended in the sandbox.

use std::env;
use std::process::Command;
use std::time::Duration;

use cadre_tests::*;

/// `fetch` is a shell script that leaves the project's source in the current folder.
fn mend(fetch: &str, file: &str, right: &str, wrong: &str) {
    let repo = Repo::with(&[("BUGS.md", "One was put in.\n")]);
    let fetched =
        Command::new("sh").args(["-ec", fetch]).current_dir(repo.path()).output().unwrap();
    assert!(fetched.status.success(), "{}", String::from_utf8_lossy(&fetched.stderr));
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
#[ignore = "needs PyPI; run by tests/run --full"]
fn a_python_package() {
    let fetch = "python3 -m venv .pip
        .pip/bin/pip download --no-deps --no-binary idna idna==3.10
        tar --extract --strip-components=1 --file idna-3.10.tar.gz
        rm -r .pip idna-3.10.tar.gz";
    mend(fetch, "idna/core.py", "if len(label) > 63:", "if len(label) > 630:");
}

#[test]
#[ignore = "needs the npm registry; run by tests/run --full"]
fn a_node_package() {
    let fetch = "npm pack concat-map@0.0.1
        tar --extract --strip-components=1 --file concat-map-0.0.1.tgz
        rm concat-map-0.0.1.tgz
        echo node_modules > .gitignore
        npm install --ignore-scripts --no-audit";
    mend(fetch, "index.js", "res.push.apply(res, x)", "res.unshift.apply(res, x)");
}

#[test]
#[ignore = "needs crates.io; run by tests/run --full"]
fn a_rust_crate() {
    let fetch = "cargo new --vcs none fetcher
        (cd fetcher && cargo add strsim@=0.11.1 && cargo vendor)
        mv fetcher/vendor/strsim/* .
        rm -r fetcher";
    mend(
        fetch,
        "src/lib.rs",
        "(Some(x), Some(y)) => {\n                if x != y {",
        "(Some(x), Some(y)) => {\n                if x == y {",
    );
}
