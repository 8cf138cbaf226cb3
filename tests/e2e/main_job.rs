//! A team finishes a repository, and the owner's own work is left alone.

use cadre_tests::*;
use serde_json::{Value, json};

use crate::orgs::lone_engineer;

#[test]
fn project_finisher_delivers_a_reviewed_branch_and_leaves_the_checkout_alone() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    let before = repo.owners_state();

    let output = cadre.job("project-finisher", &repo, &["--result-json", "result.json"]).succeeds();

    let (run, requests) = (cadre.last(), provider.requests());
    let branch = format!("cadre/{}", run["id"].as_str().unwrap());
    repo.assert_fixed_on(&branch);
    assert_eq!(repo.changed_on(&branch), ["shapes.py"]);
    assert_eq!(repo.git(&["log", "--format=%an <%ae>", &format!("main..{branch}")]), Repo::OWNER);
    assert_eq!(repo.owners_state(), before);

    let speakers: Vec<_> = requests.iter().map(Request::agent).collect();
    assert_eq!(speakers, ["lead", "engineer", "engineer", "engineer", "engineer", "reviewer"]);
    assert_has!(requests[1], Repo::GOAL, "test_area", "shapes.py");
    assert_has!(requests[2].latest(), "return width + height");
    assert_has!(requests[4].latest(), "OK");

    let report = &run["report"];
    assert_eq!(report["checks_before"][0]["passed"], false);
    assert_eq!(report["checks_after"][0]["passed"], true);
    assert_eq!(run["totals"]["prompt_tokens"], requests.iter().map(Request::tokens).sum::<u64>());
    assert_has!(
        output.stdout,
        "succeeded",
        &branch,
        "1 file changed",
        "cadrectl diff",
        "cadrectl discard"
    );

    let result: Value = serde_json::from_str(&read(cadre.file("result.json"))).unwrap();
    assert_eq!(
        [&result["status"], &result["branch"], &result["totals"]["calls"]],
        [&json!("succeeded"), &json!(branch), &json!(6)]
    );
}

#[test]
fn a_run_can_start_from_another_commit() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    let base = repo.git(&["rev-parse", "HEAD"]);
    repo.commit(&[("later.txt", "Added after the base.\n")]);

    cadre.job("solo", &repo, &["--base", "HEAD~1"]).succeeds();

    assert_eq!(repo.git(&["rev-parse", &format!("{}~1", cadre.branch())]), base);
    assert!(provider.requests().iter().all(|request| !request.has("later.txt")));
}

#[test]
fn uncommitted_work_needs_allow_dirty_and_is_neither_seen_nor_touched() {
    let (provider, repo) = (Provider::playing(Script::fixing()), Repo::broken());
    let cadre = Cadre::using(&provider);
    write(repo.file("staged.txt"), "Staged.\n");
    repo.git(&["add", "staged.txt"]);
    write(repo.file("shapes.py"), format!("{}# half a thought\n", Repo::CODE));
    let before = repo.owners_state();

    cadre.job("solo", &repo, &[]).exits(1).says("--allow-dirty");
    assert_eq!(provider.calls(), 0);

    cadre.job("solo", &repo, &["--allow-dirty"]).succeeds();
    repo.assert_fixed_on(&cadre.branch());
    assert_eq!(repo.changed_on(&cadre.branch()), ["shapes.py"]);
    assert_eq!(repo.owners_state(), before);
}

#[test]
fn a_fresh_workspace_keeps_every_version_of_a_file() {
    let drafts =
        [Reply::write("poem.txt", "first draft\n"), Reply::edit("poem.txt", "first", "second")];
    let provider = Provider::playing(Script::engineer(drafts));
    let cadre = Cadre::using(&provider);
    cadre.add_org("poet", lone_engineer(""));

    cadre.ctl(&["run", "poet", "A poem"]).succeeds();

    let workspace = cadre.workspace();
    assert_eq!(read(workspace.join("poem.txt")), "second draft\n");
    let versions: Vec<_> =
        files_under(workspace.with_file_name("versions")).iter().map(read).collect();
    assert!(versions.contains(&"first draft\n".to_owned()), "{versions:?}");
}

#[test]
fn a_mistake_in_an_org_is_placed_and_costs_no_call() {
    let provider = Provider::playing(Script::default());
    let cadre = Cadre::using(&provider);
    cadre.add_org("typo", lone_engineer("").replace("read_file", "raed_file"));

    let output = cadre.ctl(&["run", "typo", "Anything"]).exits(1);

    assert_has!(output.stderr, "typo.yaml:5:", "raed_file", "read_file");
    assert_eq!(provider.calls(), 0);
}

#[test]
fn the_demo_needs_no_key_and_really_mends_its_repository() {
    let cadre = Cadre::new([]);

    cadre.ctl(&["demo", "playground"]).succeeds().says("[demo]");

    let report = &cadre.last()["report"];
    assert_eq!(report["checks_before"][0]["passed"], false);
    let tests = format!("cd '{}' && python3 -m unittest", cadre.workspace().display());
    cadre.spawn_program("sh".as_ref(), &["-c", &tests]).finish().succeeds();
}

#[test]
fn paths_may_have_spaces_quotes_and_other_scripts() {
    let mut cadre = Cadre::new([]);
    let odd = cadre.file("дом 家 é's \"a\" $b");
    write(odd.join("tmp/.keep"), "");
    cadre.set_variable("CADRE_HOME", odd.join("home"));
    cadre.set_variable("TMPDIR", odd.join("tmp"));
    let (project, goal) = (odd.join("проект 1"), odd.join("目標 1.txt"));
    let utf16 = "\u{feff}Größe\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(&goal, utf16.collect::<Vec<_>>()).unwrap();

    cadre.ctl(&["demo", project.to_str().unwrap()]).succeeds().says("after: passed");
    cadre.ctl(&["apply", "last"]).succeeds();
    cadre
        .ctl(&["run", "decision-board", "--demo", "--goal-file", goal.to_str().unwrap()])
        .succeeds();

    assert_eq!(cadre.last()["goal"], "Größe");
}

#[test]
fn every_template_succeeds_with_the_demo_model() {
    let cadre = Cadre::new([]);
    let orgs = cadre.ctl(&["org", "list", "--json"]).json();
    let names: Vec<_> =
        orgs.as_array().unwrap().iter().map(|org| org["name"].as_str().unwrap()).collect();
    assert!(names.len() >= 6, "{names:?}");

    for name in names {
        cadre
            .ctl(&[
                "run",
                name,
                "A word counter",
                "--demo",
                "--yes",
                "--allow-exec",
                "--no-sandbox",
            ])
            .succeeds();
        assert_ne!(cadre.last()["totals"]["calls"], 0, "{name}");
    }
}
