//! How a verdict reaches people, and the owner's yes to changed tests.

use cadre_tests::*;
use serde_json::{Value, json};

use crate::dashboard::Api;
use crate::orgs::ONE_TRY;

const GOAL: &str = "Rename area to surface";

/// A run whose work is right, and passes only with the tests changed.
struct Renaming {
    provider: Provider,
    cadre: Cadre,
    repo: Repo,
}

impl Renaming {
    /// `later` is what the engineer does in its next pass.
    fn new(later: impl IntoIterator<Item = Reply>) -> Self {
        let repo = Repo::broken();
        repo.commit(&[("shapes.py", &Repo::CODE.replace('+', "*"))]);
        let import = "import surface as area  # \u{1b}[8m";
        let rename = Reply::edit("shapes.py", "def area", "def surface").and(Reply::edit(
            "test_shapes.py",
            "import area",
            import,
        ));
        let script = Script::engineer([rename, Reply::say("Renamed.")].into_iter().chain(later));
        let provider = Provider::playing(script);
        let cadre = Cadre::using(&provider);
        cadre.add_org("one", ONE_TRY);
        Self { provider, cadre, repo }
    }

    fn run(&self) -> Output {
        let project = ["--project", self.repo.path(), "--allow-exec", "--no-sandbox"];
        self.cadre.ctl(&[&["run", "one", GOAL], &project[..]].concat()).exits(1)
    }

    fn ended(later: impl IntoIterator<Item = Reply>) -> Self {
        let renaming = Self::new(later);
        renaming.run();
        renaming
    }
}

/// Another rename that the tests must follow.
fn rename_again() -> Reply {
    Reply::edit("shapes.py", "def surface", "def extent").and(Reply::edit(
        "test_shapes.py",
        "import surface",
        "import extent",
    ))
}

#[test]
fn the_owner_sees_the_changes_to_tests_and_accepts_them_for_nothing() {
    let renaming = Renaming::new([Reply::write("NEWS", "Renamed\n")]);
    let said = renaming.run().text();
    let Renaming { provider, cadre, repo } = &renaming;
    assert_has!(said, "+from shapes import surface as area  # ␛[8m", "cadrectl accept");
    assert_lacks!(said, "\u{1b}", "+def surface");
    let calls = provider.calls();

    let accepted = cadre.ctl(&["accept", "last", "--json"]).json();
    let again = cadre.ctl(&["accept", "last", "--json"]).json();

    assert_eq!((&again, provider.calls()), (&accepted, calls));
    let run = cadre.ctl(&["show", "last", "--events", "--json"]).json();
    assert_eq!((&run["status"], &run["error"]), (&json!("succeeded"), &Value::Null));
    assert!(run["evidence"].is_string(), "{run}");
    assert_eq!(run["accepted"]["commit"], repo.git(&["rev-parse", &cadre.branch()]).trim());
    assert_eq!((&run["report"]["left"], &run["report"]["acceptable"]), (&json!([]), &json!(false)));
    assert_eq!(run["events"].to_string().matches("were accepted by owner").count(), 1);
    let page = read(format!("{}/REPORT.md", run["artifacts"].as_str().unwrap()));
    assert_eq!(page, run["report"]["markdown"]);
    assert_has!(page, ": succeeded (", "were accepted by owner", "    +from shapes import surface");
    assert_lacks!(page, "cadrectl accept", "\u{1b}");

    cadre.ctl(&["continue", "last", "Add news"]).succeeds();
    assert_lacks!(provider.requests().pop().unwrap(), "cadrectl accept", "--allow-test-changes");
}

#[test]
fn accepting_allows_no_later_change_but_the_flag_does() {
    for (yes, code) in
        [(&["accept", "last"][..], 1), (&["resume", "last", "--allow-test-changes"], 0)]
    {
        let Renaming { provider, cadre, repo: _repo } = Renaming::ended([rename_again()]);
        let calls = provider.calls();
        cadre.ctl(yes).succeeds().says("succeeded");
        assert_eq!((provider.calls(), &cadre.last()["accepted"]["by"]), (calls, &json!("owner")));

        cadre.ctl(&["continue", "last", "Rename it again"]).exits(code);
    }
}

#[test]
fn only_the_commit_that_was_judged_can_be_accepted() {
    let Renaming { cadre, repo, provider: _provider } = Renaming::ended([]);
    let workspace = cadre.workspace();
    write(workspace.join("NOTES"), "Mine\n");
    for step in [&["add", "NOTES"][..], &["commit", "-m", "Add notes"]] {
        repo.git(&[&["-C", workspace.to_str().unwrap()], step].concat());
    }

    cadre.ctl(&["accept", "last"]).exits(1).says("has since moved").says("--allow-test-changes");

    assert_eq!(cadre.last()["status"], "unapproved");
    cadre.ctl(&["resume", "last", "--allow-test-changes"]).succeeds();
    assert_eq!(cadre.last()["accepted"], Value::Null);
    cadre.ctl(&["accept", "last"]).exits(1).says("nothing to accept");
}

#[test]
fn work_that_is_unjudged_failing_or_discarded_cannot_be_accepted() {
    let wrong = Reply::edit("shapes.py", "width + height", "width - height");
    let provider = Provider::playing(Script::engineer([wrong]));
    let (cadre, repo, hold) = (Cadre::using(&provider), Repo::broken(), provider.hold_call(1));
    cadre.add_org("one", ONE_TRY);
    let refused = |why: &str| cadre.ctl(&["accept", "last"]).exits(1).says(why);

    cadre.job("one", &repo, &["--detach"]).succeeds();
    cadre.wait_for_status("running");
    refused("cadrectl watch");
    cadre.ctl(&["resume", "last", "--allow-test-changes"]).exits(1).says("cadrectl pause");
    hold.release();
    cadre.wait_for_status("unapproved");
    refused("would not make run").says("--allow-test-changes").says("cadrectl apply");

    let Renaming { cadre, repo: _repo, .. } = Renaming::ended([]);
    cadre.ctl(&["discard", "last", "--yes"]).succeeds();
    cadre.ctl(&["accept", "last"]).exits(1).says("was discarded");
    assert_eq!(cadre.last()["report"]["acceptable"], false);
}

#[test]
fn over_http_a_member_reads_and_accepts_only_what_is_shared() {
    let mut renaming = Renaming::new([rename_again()]);
    let mut api = Api::serve(&mut renaming.cadre);
    let Renaming { cadre, repo, .. } = &renaming;
    for line in ["user add ana --role member", "team add web", "team member add web ana"] {
        cadre.ctl(&Vec::from_iter(line.split(' '))).succeeds();
    }
    let job = json!({
        "org": "one", "goal": GOAL, "project": repo.path(), "team": "web",
        "allow_exec": true, "no_sandbox": true,
    });
    api.call("POST /runs", job);
    cadre.wait_for_status("unapproved");
    let ana = cadre.ctl(&["token", "new", "ana"]).succeeds().stdout.trim_end().to_owned();
    let owner = std::mem::replace(&mut api.token, ana);

    assert_lacks!(api.get("/runs/last?brief=true")["report"].to_string(), "import surface");
    api.refuses("POST /runs/last/accept", Value::Null, 403);
    cadre.ctl(&["team", "project", "add", repo.path()]).succeeds();
    assert_has!(api.get("/runs/last")["report"]["test_changes"], "import surface");
    assert_eq!(api.call("POST /runs/last/accept", Value::Null)["accepted"]["by"], "ana");
    cadre.ctl(&["audit"]).says("run.accepted");

    api.token = owner;
    api.call("POST /runs/last/continue", json!({ "goal": "Again", "allow_test_changes": true }));
    let run = cadre.wait_for_status("succeeded");
    assert_has!(repo.show(run["branch"].as_str().unwrap(), "test_shapes.py"), "import extent");
}

#[test]
fn the_evidence_stands_beside_the_status_until_the_run_goes_on() {
    let provider = Provider::playing(Script::engineer([Repo::fix()]));
    let (mut cadre, repo) = (Cadre::using(&provider), Repo::broken());
    let told = cadre.file("told");
    let command = format!("(echo $CADRE_EVIDENCE; cat) > {told:?}");
    cadre.set_setting("notify", json!({ "desktop": false, "command": ["sh", "-c", command] }));
    cadre.add_org("one", ONE_TRY);
    let (feed, hold) = (cadre.spawn(&["ls", "--json", "--watch"]), provider.hold_call(1));
    let job = cadre.start_job("one", &repo, &[]);
    feed.wait_for_text(r#""role":"engineer","state":"working""#);
    hold.release();

    job.finish()
        .succeeds()
        .says("✓ succeeded (proven)")
        .says("1 fixed")
        .says("2 passed, by unittest");

    cadre.ctl(&["runs"]).says("succeeded (proven)");
    assert_eq!(cadre.ctl(&["runs", "--json"]).json()[0]["evidence"], "proven");
    let run = cadre.last();
    assert_has!(run["report"]["tests"]["fixed"][0], "test_area");
    assert_has!(run["report"]["markdown"], "**proven**", "- 1 fixed: `", "2 passed, by unittest");
    feed.wait_for_text(r#""outcome":"succeeded","evidence":"proven""#);
    wait_until("the notification", || told.exists() && read(&told).contains('}'));
    assert_has!(read(&told), "proven\n", r#""evidence":"proven""#, "one: succeeded (proven)");

    let _hold = provider.hold_call(provider.calls() + 1);
    let continued = cadre.ctl(&["continue", "last", "More", "--detach", "--json"]).json();
    assert_eq!((&continued["evidence"], &cadre.last()["evidence"]), (&Value::Null, &Value::Null));
}
