//! The queue: its order, what holds a job up, and a week of it with no one there.

use cadre_tests::*;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::orgs::ONE_TRY;

/// An engineer that writes the file that its goal names, and then says so: two calls a job.
pub(crate) fn creating() -> Script {
    Script::default().rule(|asked| {
        let text = asked.to_string();
        let file = text.split_once("Task:\nCreate ")?.1.split_whitespace().next()?.to_owned();
        let is_due = asked.agent() == "engineer" && asked.results().is_empty();
        is_due.then(|| Reply::write(&file, &format!("{file}\n")))
    })
}

/// Its check fails once there is a `bad.txt`.
pub(crate) fn project() -> Repo {
    checked_by("test ! -e bad.txt")
}

fn checked_by(line: &str) -> Repo {
    let checks = json!({ "checks": [{ "name": "tests", "command": ["sh", "-c", line] }] });
    Repo::with(&[(".cadre/checks.yaml", &checks.to_string())])
}

pub(crate) fn user(cadre: Cadre) -> Cadre {
    cadre.add_org("one", ONE_TRY);
    cadre
}

#[track_caller]
pub(crate) fn add(cadre: &Cadre, repo: &Repo, file: &str, flags: &[&str]) -> String {
    let goal = format!("Create {file}");
    let org: &[_] = if flags.contains(&"--org") { &[] } else { &["--org", "one"] };
    let typed = ["queue", "add", &goal, "--project", repo.path(), "--allow-exec", "--no-sandbox"];
    cadre.ctl(&[&typed, org, flags].concat()).succeeds().stdout.trim_end().to_owned()
}

pub(crate) fn show(cadre: &Cadre, id: &str) -> Value {
    cadre.ctl(&["show", id, "--json"]).json()
}

#[track_caller]
pub(crate) fn reaches(cadre: &Cadre, id: &str, status: &str) -> Value {
    wait_for(&format!("{id} to be {status}"), || {
        Some(show(cadre, id)).filter(|run| run["status"] == status)
    })
}

#[track_caller]
fn is_held(cadre: &Cadre, id: &str, why: &str) {
    wait_until(why, || {
        show(cadre, id)["wait"]["detail"].as_str().is_some_and(|it| it.contains(why))
    });
    assert_eq!(show(cadre, id)["status"], "queued");
}

/// The files that the calls so far were for, in order.
fn order_of_calls(provider: &Provider) -> Vec<String> {
    let file = |asked: &Request| {
        Some(asked.to_string().split_once("Task:\nCreate ")?.1.lines().next()?.to_owned())
    };
    let mut files = Vec::from_iter(provider.requests().iter().filter_map(file));
    files.dedup();
    files
}

#[test]
fn twelve_jobs_drain_over_four_days_through_kills_and_a_refusal() {
    let clock = Clock::at("2031-03-03T12:00Z");
    let provider =
        Provider::playing(creating()).on(&clock).enforcing(Limit::RequestsADay(7, "UTC"));
    let free = provider.entry("free").set("day_reset", "UTC").model("ash", json!({ "rpd": 7 }));
    let (mut cadre, repo) = (user(Cadre::new([free]).on(&clock)), project());
    let inbox = cadre.file("inbox");
    cadre.set_setting(
        "notify",
        json!({ "desktop": false, "command": ["sh", "-c", format!("cat >> {inbox:?}")] }),
    );
    let (first_call, in_flight) = (provider.hold_call(1), provider.hold_call(10));
    let mut ids = Vec::<String>::new();
    for job in 0..12 {
        let file = if job == 4 { "bad.txt".to_owned() } else { format!("job{job}.txt") };
        let after = [(2, 1), (5, 4), (7, 2)].iter().find(|(later, _)| *later == job);
        let flags = after.map(|(_, earlier)| vec!["--after", &ids[*earlier]]).unwrap_or_default();
        ids.push(add(&cadre, &repo, &file, &flags));
    }
    let listed = cadre.ctl(&["queue", "--json"]).json();
    let finish = |job: usize| listed[job]["expected_finish"].as_str().unwrap().to_owned();
    assert!(finish(0).starts_with("2031-03-03") && finish(11).as_str() > "2031-03-05", "{listed}");
    first_call.release();

    let mut finished = Vec::new();
    for day in 1..=4 {
        if day == 2 {
            in_flight.wait_for_call();
            cadre.kill_daemon();
            cadre.start_daemon();
        }
        wait_until("the night's summary", || read(&inbox).lines().count() == day);
        let ended = ids.iter().map(|id| !show(&cadre, id)["ended_at"].is_null());
        finished.push(ended.filter(|has| *has).count());
        cadre.kill_daemon();
        cadre.start_daemon();
        clock.advance(SignedDuration::from_hours(24));
    }

    // Two calls a job, and one for the call that the kill cut off.
    assert_eq!((finished, provider.calls(), provider.refusals()), (vec![3, 6, 10, 11], 23, 0));
    let expected = "job0 job1 job2 job3 bad job6 job7 job8 job9 job10 job11".split(' ');
    assert_eq!(order_of_calls(&provider), Vec::from_iter(expected.map(|it| format!("{it}.txt"))));
    assert_eq!(repo.changed_on(&format!("cadre/{}", ids[7])), ["job1.txt", "job2.txt", "job7.txt"]);
    is_held(&cadre, &ids[5], "was not accepted (unapproved)");
    let summaries = Vec::from_iter(read(&inbox).lines().map(String::from));
    assert_eq!(summaries.len(), 4);
    assert_has!(
        summaries[1],
        "2 succeeded, 1 unapproved. 6 to go, from Wed 00:",
        "cadrectl review"
    );
}

#[test]
fn a_job_starts_from_its_branch_as_that_is_when_it_begins() {
    let provider = Provider::playing(creating());
    let (cadre, repo, hold) = (user(Cadre::using(&provider)), project(), provider.hold_call(1));
    let [first, second] = ["a.txt", "b.txt"].map(|file| add(&cadre, &repo, file, &[]));
    hold.wait_for_call();
    assert_eq!(repo.git(&["branch", "--list", &format!("cadre/{second}")]), "");
    cadre.ctl(&["say", &second, "Mind the gap"]).succeeds();
    repo.commit(&[("later.txt", "Later\n")]);
    let head = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["switch", "--create", "elsewhere", "HEAD~1"]);
    hold.release();

    assert_eq!(reaches(&cadre, &second, "succeeded")["project"]["base"], head);
    assert_ne!(show(&cadre, &first)["project"]["base"], head);
    assert_has!(provider.requests().last().unwrap(), "Mind the gap");
}

#[test]
fn jobs_can_be_moved_paused_and_removed_and_a_run_by_hand_goes_first() {
    let provider = Provider::playing(creating());
    let (cadre, repo, hold) = (user(Cadre::using(&provider)), project(), provider.hold_call(1));
    let [_, b, c, d, e] = ["a", "b", "c", "d", "e"].map(|file| add(&cadre, &repo, file, &[]));
    hold.wait_for_call();
    cadre.ctl(&["queue", "move", &e, "2"]).succeeds().says("number 2");
    cadre.ctl(&["queue", "remove", &c, "nonsense"]).exits(1);
    cadre.ctl(&["queue", "remove", &c]).succeeds();
    cadre.ctl(&["pause", &b]).succeeds();
    let by_hand = provider.hold(|asked| asked.has("Create hand"));
    let typed = [
        "run",
        "one",
        "Create hand",
        "--project",
        repo.path(),
        "--allow-exec",
        "--no-sandbox",
        "-d",
    ];
    let hand = cadre.ctl(&typed).succeeds().stdout;
    cadre.ctl(&["queue", "remove", hand.trim()]).exits(1).says("is not in the queue");
    by_hand.wait_for_call();
    hold.release();
    wait_until("the first job to give way", || {
        cadre.ctl(&["queue", "--json"]).json()[0]["queue"]["in_line"] == true
    });
    by_hand.release();

    reaches(&cadre, &d, "succeeded");
    cadre.ctl(&["resume", &b, "-d"]).succeeds();
    reaches(&cadre, &b, "succeeded");
    assert_eq!(order_of_calls(&provider), ["a", "hand", "a", "e", "d", "b"]);
    assert_eq!(show(&cadre, &c)["awaits_review"], false);
}

#[test]
fn a_later_job_goes_ahead_only_with_what_an_earlier_one_cannot_use() {
    let provider = Provider::playing(creating());
    let free = provider.entry("free").model("ash", json!({ "rpd": 1 })).model("birch", json!({}));
    let (cadre, repo) = (user(Cadre::new([free])), project());
    let helper = "agents:\n  - {id: helper, role: Helper}";
    cadre.add_org(
        "pinned",
        ONE_TRY.replace("max_turns", "model: ash, max_turns").replace("agents:", helper),
    );
    cadre.add_org("gated", "agents: [{id: clerk, role: Clerk}]\nworkflow: {approval: 'Go on?'}\n");

    let asking = add(&cadre, &repo, "asking", &["--org", "gated"]);
    let [parked, behind] =
        ["parked", "behind"].map(|it| add(&cadre, &repo, it, &["--org", "pinned"]));
    reaches(&cadre, &add(&cadre, &repo, "free", &[]), "succeeded");

    let statuses = [asking, parked, behind].map(|id| show(&cadre, &id)["status"].clone());
    assert_eq!(statuses, ["waiting", "parked", "queued"]);
}

#[test]
fn a_later_job_works_during_a_long_check() {
    let provider = Provider::playing(creating());
    let (cadre, slow) = (user(Cadre::using(&provider)), checked_by("sleep 600"));
    let (first, repo) = (add(&cadre, &slow, "a", &[]), project());

    reaches(&cadre, &add(&cadre, &repo, "b", &[]), "succeeded");

    assert_eq!(show(&cadre, &first)["status"], "running");
}

#[test]
fn a_budget_stops_a_hopeless_job_and_unreviewed_work_stops_the_queue() {
    let endless = |asked: &Request| {
        asked
            .has("Create endless")
            .then(|| Reply::write(&format!("{}.txt", asked.number), "More\n"))
    };
    let provider = Provider::playing(Script::default().rule(endless));
    let (mut cadre, repo) = (user(Cadre::using(&provider)), project());
    cadre.set_setting("queue", json!({ "max_calls": 3, "max_unreviewed": 2 }));
    let first = add(&cadre, &repo, "endless", &[]);
    let second = add(&cadre, &repo, "endless 2", &["--max-calls", "1"]);
    let [third, fourth] = ["c", "d"].map(|file| add(&cadre, &repo, file, &[]));

    assert_eq!(reaches(&cadre, &first, "stopped")["totals"]["calls"], 3);
    assert_eq!(reaches(&cadre, &second, "stopped")["totals"]["calls"], 1);
    is_held(&cadre, &third, "cadrectl review");
    cadre.ctl(&["queue"]).says("2 jobs to review");
    cadre.ctl(&["discard", &first]).succeeds();
    reaches(&cadre, &third, "unapproved");
    is_held(&cadre, &fourth, "cadrectl review");
    // A merge by hand is a review too.
    repo.git(&["merge", &format!("cadre/{second}")]);
    cadre.ctl(&["queue"]).succeeds();
    reaches(&cadre, &fourth, "unapproved");
}

#[test]
fn a_list_is_added_once_however_it_is_saved() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    let file = repo.file("TODO.md");
    let from = |content: Vec<u8>| {
        write(&file, content);
        let typed = [
            "queue",
            "add",
            "--org",
            "one",
            "--project",
            repo.path(),
            "--allow-exec",
            "--no-sandbox",
        ];
        cadre.ctl(&[&typed[..], &["--from", file.to_str().unwrap()]].concat())
    };
    let list = "# Week\n- [ ] Create a\n- [x] Create done\n- [ ] Create é\n- [ ] Create a\n";
    let added = from(list.into()).succeeds().stdout;
    assert_eq!(added.lines().count(), 2);
    reaches(&cadre, added.lines().last().unwrap(), "succeeded");

    let notepad = format!("\u{feff}{}", list.replace('\n', "\r\n"));
    assert_eq!(
        from(notepad.encode_utf16().flat_map(u16::to_le_bytes).collect()).succeeds().stdout,
        ""
    );
    assert_eq!(
        from(format!("{notepad}* Create b").into())
            .succeeds()
            .says("left out 3")
            .stdout
            .lines()
            .count(),
        1
    );
    cadre.wait_for_status("succeeded");
    cadre.ctl(&["runs", "prune", "--keep", "0", "--yes"]).succeeds();
    assert_eq!(from(list.into()).succeeds().stdout, "");
    from("Nothing but prose.".into()).exits(1).says("has no list item");
    write(repo.file("half-done.py"), "");
    from("- Create c".into()).exits(1).says("uncommitted changes (half-done.py)");
}

#[test]
fn permission_to_run_checks_is_settled_while_the_owner_is_there() {
    let provider = Provider::playing(creating());
    let (cadre, repo) = (user(Cadre::using(&provider)), project());
    let typed =
        ["queue", "add", "Create a", "--org", "one", "--project", repo.path(), "--no-sandbox"];
    cadre.ctl(&typed).exits(1).says("--allow-exec");
    let Some(terminal) = Terminal::open(&cadre, repo.path()) else { return };

    for (command, answer) in [
        ("queue add 'Create no' --org one", "n"),
        ("queue add 'Create a' --org one", "y"),
        ("run -d one 'Create b'", "y"),
        ("schedule add '0 2 * * *' one 'Create c'", "y"),
    ] {
        terminal.enter(&format!("clear; cadrectl {command} --project . --no-sandbox"));
        terminal.shows(&["May the checks run?", "test ! -e bad.txt", "Allow it? [y/N]"]);
        terminal.enter(answer);
        terminal.wait_for_shell();
    }

    let succeeded = || cadre.ctl(&["runs", "--status", "succeeded", "--json"]).json();
    wait_until("both runs", || succeeded().as_array().unwrap().len() == 2);
    assert_eq!((cadre.approvals().len(), provider.calls()), (0, 4));
}

#[test]
fn a_job_that_is_continued_behind_a_parked_run_says_so_and_exits_75() {
    let provider = Provider::playing(creating());
    let (cadre, repo) =
        (user(Cadre::new([provider.entry("free").model("ash", json!({ "rpd": 3 }))])), project());
    let id = add(&cadre, &repo, "a", &[]);
    reaches(&cadre, &id, "succeeded");
    cadre.ctl(&["run", "one", "Create b", "--project", repo.path(), "--allow-exec"]).exits(75);

    cadre.ctl(&["continue", &id, "Create c"]).exits(75).says("earlier work needs the models");
}
