//! Repositories whose files pass through a git filter, with the real git-crypt and git-lfs.

use std::process::Command;

use cadre_tests::*;
use serde_json::json;

use crate::talk::bash;

const ORG: &str = "agents: [{id: engineer, role: Engineer, tools: [write_file, bash]}]
workflow: {builder: engineer, task: '{goal}', checks: [all], max_rounds: 1}";
const DATA: &str = "the owner's data\n";

/// A repository in which `vault/old.txt` is under the filter. `None` if that is not installed.
fn filtered(filter: &str, check: &str) -> Option<Repo> {
    let (program, set_up) = match filter {
        "lfs" => ("git-lfs", &["lfs", "install", "--local"][..]),
        _ => ("git-crypt", &["crypt", "init"][..]),
    };
    if Command::new(program).arg("version").output().is_err() {
        skip(&format!("{program} is not installed"));
        return None;
    }
    let checks = json!({ "checks": [{ "name": "tests", "command": ["sh", "-c", check] }] });
    let repo = Repo::with(&[(".cadre/checks.yaml", &checks.to_string())]);
    repo.git(set_up);
    let rule = format!("vault/** filter={filter} -text\n");
    repo.commit(&[(".gitattributes", &rule), ("vault/old.txt", DATA)]);
    Some(repo)
}

fn run(repo: &Repo, replies: impl IntoIterator<Item = Reply>) -> (Provider, Cadre) {
    let provider = Provider::playing(Script::engineer(replies));
    let cadre = Cadre::using(&provider);
    cadre.add_org("shell", ORG);
    cadre.job("shell", repo, &[]);
    (provider, cadre)
}

#[test]
fn nothing_that_an_agent_does_under_a_filter_reaches_git_or_the_owners_files() {
    let attempts = [
        (Reply::write("vault/new.txt", "plum\n"), "vault/new.txt"),
        (bash("echo plum > vault/new.txt"), "vault/new.txt"),
        (bash("echo plum >> vault/old.txt"), "vault/old.txt"),
        (bash("echo > .gitattributes; echo plum > vault/new.txt"), ".gitattributes"),
        (bash("mv vault/old.txt vault/renamed.txt"), "vault/renamed.txt"),
        (bash("cat vault/old.txt > out.bin; rm vault/old.txt"), "out.bin"),
    ];
    for filter in ["git-crypt", "lfs"] {
        for (attempt, path) in attempts.clone() {
            let Some(repo) = filtered(filter, "true") else { continue };

            let (provider, cadre) = run(&repo, [attempt, Reply::write("plain.txt", "Fine\n")]);

            assert_has!(provider.requests()[0], "can be delivered: vault/**");
            assert_has!(provider.requests()[1].results()[0], "will not be delivered", "git filter");
            assert_has!(cadre.last()["report"]["kept_out"], path, "git filter");
            assert_has!(cadre.last()["error"], path, "not on the branch");
            assert_eq!(repo.changed_on(&cadre.branch()), ["plain.txt"], "{filter}: {path}");
            assert_lacks!(repo.git(&["cat-file", "--batch", "--batch-all-objects"]), "plum");
            cadre.ctl(&["apply", "last"]).succeeds();
            assert_eq!(read(repo.file("vault/old.txt")), DATA);
            assert_eq!(repo.git(&["status", "--porcelain"]), "");
        }
    }
}

#[test]
fn checks_see_fetched_lfs_content_and_it_is_no_change() {
    let check = "grep -q owner vault/old.txt && grep -q oid vault/absent.txt \
        && test -z \"$(git status --porcelain vault/old.txt)\" && touch vault/old.txt";
    let Some(repo) = filtered("lfs", check) else { return };
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n",
        "0".repeat(64)
    );
    repo.commit(&[("vault/absent.txt", &pointer)]);

    let (_provider, cadre) = run(&repo, [bash("touch vault/old.txt; echo Fine > plain.txt")]);

    let report = &cadre.last()["report"];
    assert_eq!(report["checks_before"][0]["passed"], true);
    assert_eq!(report["checks_after"][0]["passed"], true);
    assert_eq!(report["kept_out"], json!([]));
    assert_eq!(repo.changed_on(&cadre.branch()), ["plain.txt"]);
    cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds();
    assert!(!cadre.workspace().exists());
}

#[test]
fn apply_checks_out_the_owners_own_filtered_commits_as_their_git_would() {
    for filter in ["git-crypt", "lfs"] {
        let Some(repo) = filtered(filter, "true") else { continue };
        let (_provider, cadre) = run(&repo, [Reply::write("plain.txt", "Fine\n")]);
        cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds();
        repo.git(&["switch", &cadre.branch()]);
        repo.commit(&[("vault/old.txt", "changed\n"), ("vault/new.txt", "added\n")]);
        repo.git(&["switch", "main"]);

        write(repo.file("plain.txt"), "In the way\n");
        let before = repo.owners_state();
        cadre.ctl(&["apply", "last"]).exits(1).says("plain.txt");
        assert_eq!(repo.owners_state(), before);
        std::fs::remove_file(repo.file("plain.txt")).unwrap();
        cadre.ctl(&["apply", "last"]).succeeds();

        let files = ["vault/old.txt", "vault/new.txt"].map(|path| read(repo.file(path)));
        assert_eq!(files, ["changed\n", "added\n"], "{filter}");
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}
