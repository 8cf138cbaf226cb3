//! The morning: `runs`, and `review` in a real terminal.

use cadre_tests::*;

use crate::queue::{add, creating, project, reaches, show, user};

#[test]
fn runs_show_their_project_size_and_reason_and_can_be_filtered() {
    let provider = Provider::playing(creating());
    let (cadre, one, other) = (user(Cadre::using(&provider)), project(), project());
    let ids = [(&one, "bad.txt"), (&one, "a.txt"), (&other, "b.txt")]
        .map(|(repo, file)| add(&cadre, repo, file, &[]));
    reaches(&cadre, &ids[2], "succeeded");
    one.git(&["merge", &format!("cadre/{}", ids[1])]);

    let listed = cadre.ctl(&["runs", "--project", one.path()]).succeeds().stdout;

    let lines = Vec::from_iter(listed.lines());
    assert_has!(lines[1], "succeeded (tested)", "repo-", "+1 -0", "yes", "Create a.txt");
    assert_has!(lines[2], "unapproved", "to review");
    assert_has!(lines[3], "check tests failed");
    assert_eq!(lines.len(), 4);
    for (flags, id) in
        [(["--status", "unapproved,failed"], &ids[0]), (["--search", "B.TXT create"], &ids[2])]
    {
        let found = cadre.ctl(&[&["runs", "--json"], &flags[..]].concat()).json();
        assert_eq!(
            (found.as_array().unwrap().len(), found[0]["id"].as_str()),
            (1, Some(id.as_str()))
        );
    }
    cadre.ctl(&["runs", "--status", "done"]).exits(2).says("succeeded");
}

#[test]
fn each_run_takes_one_key() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    cadre.add_org("gated", "agents: [{id: engineer, role: Clerk}]\nworkflow: [{approval: 'Go on?'}, {agent: engineer, task: Talk}]\n");
    let ids = ["a.txt", "bad.txt", "c.txt", "d.txt", "e.txt", "f.txt"]
        .map(|file| add(&cadre, &repo, file, &[]));
    let asking = add(&cadre, &repo, "g.txt", &["--org", "gated"]);
    reaches(&cadre, &asking, "waiting");
    repo.commit(&[("d.txt", "Mine\n")]);
    let Some(terminal) = Terminal::open(&cadre, repo.path()) else { return };
    let press = |shown: &[&str], key| {
        // Keys that come before the menu is read from are dropped.
        wait_until("the menu", || {
            !terminal.is_restored() && terminal.screen().trim_end().ends_with("quit")
        });
        terminal.shows(shown);
        terminal.press(key);
    };

    terminal.enter("cadrectl review");
    press(&["1 of 7", "Go on?"], "w");
    terminal.shows(&["Your words for the team:"]);
    terminal.enter("Keep it short");
    press(&["2 of 7", "succeeded (tested)", "+a.txt"], "o");
    press(&["3 of 7", "check tests failed"], "d");
    press(&["4 of 7"], "c");
    terminal.shows(&["What should the team do next?"]);
    terminal.enter("Create more.txt");
    press(&["5 of 7"], "a");
    press(&["conflicts with your branch in d.txt"], "s");
    press(&["6 of 7"], "k");
    press(&["7 of 7"], "C-c");
    terminal.wait_for_shell();

    assert!(terminal.is_restored());
    assert_eq!(repo.git(&["log", "-1", "--format=%s"]), "Create a.txt");
    assert_eq!(show(&cadre, &ids[1])["discarded"], true);
    for id in [&ids[2], &asking] {
        wait_until("the run to end", || show(&cadre, id)["awaits_review"] == true);
    }
    assert!(
        provider.requests().iter().any(|asked| asked.has("Talk") && asked.has("Keep it short"))
    );
    let left = cadre.ctl(&["review", "--json"]).json();
    let left =
        Vec::from_iter(left.as_array().unwrap().iter().map(|run| run["id"].as_str().unwrap()));
    assert_eq!(left, [&ids[2], &ids[3], &ids[5], &asking]);
}
