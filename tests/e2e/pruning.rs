//! Pruning deletes what is old, and nothing that lives or has no other copy.

use cadre_tests::*;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::orgs::lone_engineer;

fn prune(cadre: &Cadre, flags: &[&str]) -> Value {
    cadre.ctl(&[&["runs", "prune", "--json"], flags].concat()).json()
}

fn listed(cadre: &Cadre, kind: &str) -> Vec<Value> {
    let listed = cadre.ctl(&[kind, "--json"]).json();
    listed.as_array().unwrap().iter().rev().map(|it| it["id"].clone()).collect()
}

#[track_caller]
fn assert_all_kept(cadre: &Cadre, reasons: &[&str]) {
    let outcome = prune(cadre, &["--keep", "0", "--chats", "--yes"]);
    assert_eq!((&outcome["runs"], &outcome["chats"]), (&json!([]), &json!([])));
    assert_eq!(outcome["kept"].as_array().unwrap().len(), reasons.len(), "{outcome}");
    for (index, reason) in reasons.iter().enumerate() {
        assert_has!(outcome["kept"][index]["reason"].as_str().unwrap(), reason);
    }
}

#[test]
fn runs_go_by_age_or_count_but_never_while_they_live_or_unasked() {
    let clock = Clock::at("2031-03-03T12:00Z");
    let asking = Script::engineer([Reply::call("ask_human", json!({ "question": "Which?" }))]);
    let provider = Provider::playing(asking).on(&clock);
    let cadre = Cadre::using(&provider).on(&clock);
    cadre.add_org("clerk", lone_engineer(""));
    cadre.ctl(&["run", "clerk", "Ask", "--detach"]).succeeds();
    let question = cadre.wait_for_approval();
    for _ in 0..3 {
        clock.advance(SignedDuration::from_hours(10 * 24));
        cadre.ctl(&["run", "clerk", "Answer"]).succeeds();
    }
    let ids = listed(&cadre, "runs");

    cadre.ctl(&["runs", "prune", "--yes"]).exits(2);
    cadre.ctl(&["runs", "prune", "--keep", "0"]).exits(1).says("--yes");
    let would_go =
        |flags: &[&str]| prune(&cadre, &[flags, &["--dry-run"]].concat())["runs"].clone();
    assert_eq!(would_go(&["--keep", "1"]), json!(ids[1..3]));
    assert_eq!(would_go(&["--older-than", "5d"]), json!(ids[1..3]));
    assert_eq!(would_go(&["--older-than", "5d", "--keep", "2"]), json!(ids[1..2]));
    assert_eq!(listed(&cadre, "runs"), ids);

    cadre.ctl(&["runs", "prune", "--older-than", "2w", "--yes"]).succeeds().says("Deleted 1 run");
    cadre.kill_daemon();
    assert_eq!(listed(&cadre, "runs"), [&ids[..1], &ids[2..]].concat());
    assert_eq!(cadre.approvals(), [question]);
    assert!(!cadre.home().join("runs").join(ids[1].as_str().unwrap()).exists());
}

#[test]
fn a_projects_run_goes_once_its_branch_has_all_of_its_work() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    cadre.job("solo", &repo, &[]).succeeds();
    let (run, branch, workspace) = (cadre.last(), cadre.branch(), cadre.workspace());

    write(workspace.join("by-hand.txt"), "The owner's own.\n");
    assert_all_kept(&cadre, &["by-hand.txt is not on its branch"]);
    let git = |typed: &[&str]| repo.git(&[&["-C", workspace.to_str().unwrap()], typed].concat());
    git(&["switch", "--detach"]);
    git(&["add", "by-hand.txt"]);
    git(&["commit", "--message", "On no branch"]);
    assert_all_kept(&cadre, &["(On no branch) is not on its branch"]);
    git(&["switch", &branch]);
    std::fs::rename(repo.file(".git"), repo.file("moved")).unwrap();
    assert_all_kept(&cadre, &["could not be checked"]);
    std::fs::rename(repo.file("moved"), repo.file(".git")).unwrap();

    assert_eq!(prune(&cadre, &["--keep", "0", "--yes"])["runs"], json!([run["id"]]));
    assert!(!workspace.parent().unwrap().exists());
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
    repo.assert_fixed_on(&branch);
}

#[test]
fn ignored_files_and_a_fresh_workspace_stay_until_the_owner_takes_them() {
    let wrote = || [Reply::write("local.txt", "Only here.\n"), Reply::say("Done.")];
    let provider = Provider::playing(Script::engineer(wrote().into_iter().chain(wrote())));
    let (cadre, repo) = (Cadre::using(&provider), Repo::with(&[(".gitignore", "local.txt\n")]));
    cadre.add_org("writer", lone_engineer(""));
    cadre.job("writer", &repo, &[]).exits(1);
    let worktree = cadre.workspace();
    cadre.ctl(&["run", "writer", "A file"]).succeeds();
    let workspace = cadre.workspace();

    assert_all_kept(&cadre, &["local.txt is not on its branch", "its files are only in"]);

    [worktree, workspace].iter().for_each(|folder| std::fs::remove_dir_all(folder).unwrap());
    prune(&cadre, &["--keep", "0", "--yes"]);
    assert!(listed(&cadre, "runs").is_empty());
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_chat_goes_only_when_asked_and_if_git_has_what_it_overwrote() {
    let edit = |path| [Reply::edit(path, "old", "new"), Reply::say("Done.")];
    let script = Script::default().agent("assistant", edit("saved.txt"));
    let provider = Provider::playing(script.agent("assistant", edit("draft.txt")));
    let (cadre, repo) = (Cadre::using(&provider), Repo::with(&[("saved.txt", "old\n")]));
    write(repo.file("draft.txt"), "old, and never committed\n");
    for task in ["Edit the one", "Edit the other"] {
        let mut ask = cadre.command(&binary("cadrectl"), &["ask", task]);
        assert!(ask.current_dir(repo.path()).output().unwrap().status.success());
    }
    let ids = listed(&cadre, "chats");

    assert_eq!(prune(&cadre, &["--keep", "0", "--yes"])["chats"], json!([]));
    assert_eq!(prune(&cadre, &["--keep", "0", "--chats", "--yes"])["chats"], json!(ids[..1]));
    wait_until("the daemon to see that `ask` has left", || {
        !prune(&cadre, &["--keep", "0", "--chats", "--dry-run"]).to_string().contains("has it open")
    });
    assert_all_kept(&cadre, &["git has no copy"]);
}

#[test]
fn cleanup_and_prune_spare_whatever_the_owner_wrote_and_nothing_that_a_check_did() {
    let provider = Provider::playing(Script::fixing());
    let check = "date +%N | tee left-by-a-check >> out.log; python3 -m unittest";
    let (cadre, repo) = (Cadre::using(&provider), Repo::broken_with_check(&["sh", "-c", check]));
    repo.commit(&[(".gitignore", "*.log\n")]);
    cadre.job("solo", &repo, &[]).succeeds();
    let assert_kept = |why: &str| {
        cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds().says(why);
        assert_all_kept(&cadre, &[why]);
    };

    for name in ["mine.txt", "mine.log", "shapes.py", "left-by-a-check"] {
        let file = cadre.workspace().join(name);
        let before = std::fs::read(&file);
        write(&file, "Mine\n");
        let opened = std::fs::File::options().write(true).open(&file).unwrap();
        opened.set_modified(std::time::UNIX_EPOCH).unwrap();
        // An edit that git does not ignore would be committed.
        if name == "mine.log" {
            cadre.ctl(&["continue", "last", "Again"]).says("nothing was changed");
        }
        assert_kept(name);
        assert_eq!(read(&file), "Mine\n");
        before
            .map_or_else(|_| std::fs::remove_file(&file), |it| std::fs::write(&file, it))
            .unwrap();
    }
    let workspace = cadre.workspace();
    let git_there =
        |arguments: &[&str]| repo.git(&[&["-C", workspace.to_str().unwrap()], arguments].concat());
    git_there(&["switch", "--detach"]);
    git_there(&["commit", "--allow-empty", "-m", "On no branch"]);
    assert_kept("On no branch");
    git_there(&["switch", &cadre.branch()]);

    let elsewhere = format!("{}-moved", repo.path());
    std::fs::rename(repo.path(), &elsewhere).unwrap();
    assert_kept("could not be checked");
    std::fs::rename(&elsewhere, repo.path()).unwrap();

    cadre.ctl(&["runs", "cleanup", "--yes"]).succeeds();
    assert!(!cadre.workspace().exists());
}
