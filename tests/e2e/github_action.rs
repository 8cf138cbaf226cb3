//! The GitHub Action, against a bare remote and a mock of GitHub's API.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use cadre_tests::*;
use jiff::SignedDuration;
use serde_json::json;

use crate::github_runner::{Event, Hosted, ISSUE};
use crate::orgs::ONE_TRY;

pub(crate) const DAY: SignedDuration = SignedDuration::from_hours(24);
pub(crate) const KEY: &str = "a-key-from-the-secrets";
const SHORT_KEY: &str = "sk-no-key-required";
/// `x-access-token:` and the token, as git sends them.
const LOGIN: &str = "eC1hY2Nlc3MtdG9rZW46dGhlLXdvcmtmbG93cy1vd24tMDEyMzQ1Njc4OQ==";

/// A private repository, whose provider takes no key.
pub(crate) fn hosted(script: Script) -> (Hosted, Provider) {
    let provider = Provider::playing(script);
    let hosted = Hosted::new(Cadre::using(&provider), Repo::broken());
    hosted.github.make_private();
    (hosted, provider)
}

pub(crate) fn rationed(
    script: Script,
    calls_a_day: usize,
    repo: Repo,
) -> (Hosted, Provider, Clock) {
    let clock = Clock::at("2031-03-03T12:00Z");
    let limit = Limit::RequestsADay(calls_a_day, "UTC");
    let provider = Provider::playing(script).on(&clock).enforcing(limit);
    let entry = provider.entry("free").keyed().set("day_reset", "UTC");
    let mut cadre = Cadre::new([entry.model("ash", json!({ "rpd": calls_a_day }))]).on(&clock);
    cadre.set_variable("CADRE_KEY_FREE", KEY);
    (Hosted::new(cadre, repo), provider, clock)
}

/// Makes the repository private and its one key too short for a secret, so runs are saved in clear.
pub(crate) fn save_in_clear(hosted: &mut Hosted) {
    hosted.github.make_private();
    hosted.cadre.set_variable("CADRE_KEY_FREE", SHORT_KEY);
}

pub(crate) fn use_org(hosted: &mut Hosted, yaml: &str) {
    hosted.cadre.add_org("own", yaml);
    hosted.cadre.set_variable("INPUT_ORG", hosted.cadre.home().join("orgs/own.yaml"));
}

#[test]
fn a_label_becomes_a_pull_request_with_the_report_and_the_usage_table() {
    let (mut hosted, provider) = hosted(Script::fixing());
    let mut event = Event::label("maintainer");
    let body = "$(touch pwned) `touch pwned`\n::error::x\nstatus=failed\nFixes #99, @everyone";
    event.payload["issue"]["body"] = json!(body);

    let log = hosted.job(&event).succeeds().text();

    let branch = format!("cadre/{}", hosted.output("run-id"));
    assert_eq!([hosted.output("status"), hosted.output("branch")], ["succeeded", &branch]);
    assert_eq!(hosted.fetch(), [format!("refs/heads/{branch}")]);
    hosted.repo.assert_fixed_on(&branch);
    assert_eq!(
        hosted.repo.git(&["log", "--format=%an <%ae>", &format!("main..{branch}")]),
        "maintainer <42+maintainer@users.noreply.github.com>"
    );
    let [pull] = &hosted.github.pulls()[..] else { panic!("expected one pull request") };
    assert_eq!([&pull["title"], &pull["head"], &pull["base"]], [Repo::GOAL, &branch, "main"]);
    assert_has!(pull["body"], "Closes #7.", "| tests | failed", "| engineer | local/ash | 4 |");
    assert_eq!(pull["html_url"], hosted.output("pr-url"));
    assert_has!(hosted.github.comments_on(ISSUE).concat(), &hosted.output("pr-url"));

    assert_has!(provider.requests()[0], "$(touch pwned)");
    assert!(!files_under(hosted.cadre.file("")).iter().any(|file| file.ends_with("pwned")));
    assert_lacks!(pull["body"], "#99", "@everyone");
    assert!(log.lines().all(|line| line.starts_with("cadre: ")), "{log}");
}

#[test]
fn an_outsider_starts_nothing_and_a_collaborator_does() {
    let (mut hosted, provider) = hosted(Script::fixing());
    hosted.cadre.set_variable("INPUT_GOAL", "A goal that the workflow took from the event");
    for event in [Event::label("visitor"), Event::comment("visitor", "CONTRIBUTOR", "/cadre go")] {
        hosted.job(&event).succeeds().says("visitor may not start runs");
        assert_eq!(hosted.output("status"), "not-started");
    }
    assert_eq!((provider.calls(), hosted.github.comments_on(ISSUE).len()), (0, 0));

    hosted.cadre.set_variable("INPUT_GOAL", "");
    hosted.job(&Event::comment("friend", "COLLABORATOR", "/cadre Mend the area")).succeeds();
    assert_eq!(hosted.github.pulls()[0]["title"], "Mend the area");
}

#[test]
fn the_token_reaches_no_daemon_check_command_line_or_file() {
    let provider = Provider::playing(Script::fixing());
    let repo = Repo::broken_with_check(&["sh", "-c", "env >~/check.env; python3 -m unittest"]);
    let mut hosted = Hosted::new(Cadre::using(&provider), repo);
    hosted.github.make_private();
    let (spy, git_log) = (hosted.cadre.file("spy/git"), hosted.cadre.file("git.log"));
    let note = format!(
        "echo \"$*\" >>'{0}'; echo \"$GIT_CONFIG_VALUE_0\" >>'{0}.header'",
        git_log.display()
    );
    write(&spy, format!("#!/bin/sh\n{note}\nPATH=${{PATH#*:}} exec git \"$@\"\n"));
    fs::set_permissions(&spy, PermissionsExt::from_mode(0o755)).unwrap();
    hosted.cadre.put_first_on_path(spy.parent().unwrap());
    for name in ["GITHUB_TOKEN", "CFLAGS", "CADRE_KEY_LOCAL"] {
        hosted.cadre.set_variable(name, GitHub::TOKEN);
    }
    let in_flight = provider.hold_call(5);

    hosted.boot(&Event::label("owner"));
    let job = hosted.start_action();
    in_flight.wait_for_call();
    let daemon = processes_in(&hosted.cadre.file("machine/temp"))[0];
    let daemons_variables = read(format!("/proc/{}/environ", daemon.0));
    in_flight.release();
    let log = job.finish().succeeds().text();

    let checks_variables = read(hosted.cadre.file("user/check.env"));
    assert_has!(daemons_variables, "CADRE_HOME=");
    assert_has!(checks_variables, "PATH=");
    assert_has!(read(&git_log), "push");
    assert_has!(read(git_log.with_added_extension("header")), LOGIN);
    let files = files_under(hosted.cadre.file("machine")).into_iter().filter(|it| it.is_file());
    let sent = provider.requests().into_iter().map(|request| request.to_string());
    for text in files.map(read).chain(sent).chain([
        daemons_variables,
        checks_variables,
        log,
        read(&git_log),
    ]) {
        assert_lacks!(text, GitHub::TOKEN, LOGIN);
    }
}

/// With the plan and the review, so that three calls a day take three days.
pub(crate) fn fixing_in_seven_calls() -> Script {
    let (code, tests) = (Reply::read("shapes.py"), Reply::read("test_shapes.py"));
    Script::engineer([code, Repo::fix(), tests, Reply::check("tests")])
}

#[test]
fn a_run_of_three_days_moves_from_machine_to_machine_and_pays_for_nothing_twice() {
    let repo = Repo::broken();
    repo.commit(&[(".github/workflows/cadre.yml", "name: Cadre\n")]);
    let (mut hosted, provider, clock) = rationed(fixing_in_seven_calls(), 3, repo);

    hosted.job(&Event::label("owner")).succeeds();
    let id = hosted.output("run-id");
    let (state, branch) = (format!("refs/cadre/runs/{id}"), format!("refs/heads/cadre/{id}"));
    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("parked", 3));
    assert_eq!(hosted.fetch(), [state.as_str()], "the edit is not committed yet");
    assert_eq!(hosted.repo.git(&["diff", "--name-only", "main", &state, "--", ".github"]), "");

    hosted.job(&Event::plain("schedule")).succeeds().says("no parked run is due");
    hosted.job(&Event::label("owner")).succeeds().says("already working on this");
    hosted.job(&Event::plain("workflow_dispatch")).succeeds();
    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("parked", 3));

    hosted.repo.commit(&[("news.txt", "The owner has moved on.\n")]);
    hosted.repo.git(&["push", "origin", "main"]);
    clock.advance(DAY);
    hosted.job(&Event::plain("schedule")).succeeds();
    assert_eq!(hosted.fetch(), [state.as_str(), &branch]);
    hosted.repo.assert_fixed_on(&branch);
    assert!(hosted.github.pulls().is_empty());

    clock.advance(DAY);
    hosted.job(&Event::plain("schedule")).succeeds();
    assert_eq!([hosted.output("status"), hosted.output("run-id")], ["succeeded", &id]);
    assert_eq!((provider.calls(), provider.refusals(), hosted.github.pulls().len()), (7, 0, 1));
    assert_has!(provider.requests_by("reviewer")[0], "in square units");
    assert_eq!(hosted.fetch(), [branch.as_str()]);
    assert_eq!(hosted.repo.changed_on(&branch), ["shapes.py"]);
    assert_eq!(hosted.repo.git(&["log", "-1", "--format=%an", &branch]), "owner");
    let [parked, ended] = &hosted.github.comments_on(ISSUE)[..] else { panic!("two comments") };
    assert_has!(parked, "is parked", "2031-03-04 00:0");
    assert_has!(ended, "succeeded");
}

#[test]
fn builders_in_lanes_keep_their_uncommitted_work_between_machines() {
    let lines = |name| [Reply::write(name, "Written.\n"), Reply::say("Done.")];
    let script = Script::default().agent("left", lines("l.txt")).agent("right", lines("r.txt"));
    let (mut hosted, provider, clock) = rationed(script, 1, Repo::broken_with_check(&["true"]));
    use_org(
        &mut hosted,
        "agents:
  - {id: left, role: Writer, tools: [write_file]}
  - {id: right, role: Writer, tools: [write_file]}
workflow: {type: parallel, steps: [{agent: left, task: '{goal}'}, {agent: right, task: '{goal}'}]}
",
    );
    save_in_clear(&mut hosted);

    hosted.job(&Event::label("owner")).succeeds();
    assert_has!(hosted.saved_home(), "/lanes/");
    for _ in 0..3 {
        clock.advance(DAY);
        hosted.job(&Event::plain("schedule")).succeeds();
    }

    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("succeeded", 4));
    assert_eq!(hosted.repo.changed_on(&hosted.fetch()[0]), ["l.txt", "r.txt"]);
}

#[test]
fn saved_state_has_neither_ignored_folders_nor_what_a_link_leads_to() {
    let outside = Repo::with(&[("diary.txt", "Dear diary")]);
    let litter = format!("ln -sfn '{}' link; mkdir -p out; touch out/big", outside.path());
    let repo = Repo::broken_with_check(&["sh", "-c", &litter]);
    repo.commit(&[(".gitignore", "out/\n")]);
    let (mut hosted, _provider, _clock) =
        rationed(Script::engineer([Reply::check("tests")]), 1, repo);
    use_org(&mut hosted, ONE_TRY);
    save_in_clear(&mut hosted);

    hosted.job(&Event::label("owner")).succeeds();

    let saved = hosted.saved_home();
    let parts = ["workspace/link", "Dear diary", "workspace/out/", SHORT_KEY];
    assert_eq!(parts.map(|part| saved.contains(part)), [true, false, false, false]);
}

#[test]
fn dependencies_are_not_saved_but_fetched_again() {
    let setup = ["sh", "-c", "mkdir node_modules; seq 777777 777778 >node_modules/fetched"];
    let check = json!({ "name": "tests", "command": ["test", "-s", "node_modules/fetched"] });
    let checks = json!({ "setup": setup, "checks": [check] }).to_string();
    let repo = Repo::with(&[("shapes.py", Repo::CODE), (".cadre/checks.yaml", &checks)]);
    let (mut hosted, _provider, clock) = rationed(Script::engineer([Repo::fix()]), 1, repo);
    use_org(&mut hosted, ONE_TRY);
    save_in_clear(&mut hosted);

    hosted.job(&Event::label("owner")).succeeds();
    assert!(!hosted.saved_home().contains("777777\n777778"));
    clock.advance(DAY);
    hosted.job(&Event::plain("schedule")).succeeds();

    assert_eq!(hosted.output("status"), "succeeded");
}

#[test]
fn a_provider_that_is_down_is_left_to_the_schedule() {
    let provider = Provider::offline(Script::default());
    let mut cadre = Cadre::new([provider.entry("free").keyed().model("ash", json!({}))]);
    cadre.set_variable("CADRE_KEY_FREE", KEY);
    cadre.set_setting("max_wait", json!(1));
    let mut hosted = Hosted::new(cadre, Repo::broken());

    hosted.job(&Event::label("owner")).succeeds();

    assert_eq!((hosted.output("status").as_str(), hosted.fetch().len()), ("parked", 1));
}

#[test]
fn a_run_is_claimed_by_one_job_and_taken_over_if_that_job_dies() {
    let (mut hosted, provider, clock) = rationed(Script::fixing(), 4, Repo::broken());
    hosted.job(&Event::label("owner")).succeeds();
    clock.advance(DAY);
    let in_flight = provider.hold_call(5);
    hosted.boot(&Event::plain("schedule"));
    let doomed = hosted.start_action();
    in_flight.wait_for_call();
    drop(doomed);
    hosted.cadre.end_daemon(processes_in(&hosted.cadre.file("machine/temp"))[0], Signal::KILL);
    drop(in_flight);

    hosted.job(&Event::plain("workflow_dispatch")).succeeds().says("no parked run is due");
    clock.advance(DAY);
    hosted.job(&Event::plain("schedule")).succeeds();

    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("succeeded", 7));
}

#[test]
fn a_job_that_is_out_of_time_parks_its_run() {
    let (mut hosted, provider) = hosted(Script::fixing());
    hosted.cadre.set_variable("INPUT_MAX_MINUTES", "0");
    hosted.job(&Event::label("owner")).succeeds().says("time ran out");
    assert_eq!(hosted.output("status"), "parked");

    hosted.cadre.set_variable("INPUT_MAX_MINUTES", "");
    hosted.job(&Event::plain("schedule")).succeeds();
    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("succeeded", 6));
}

#[test]
fn a_delivery_that_fails_is_repeated_with_no_call_and_no_second_pull_request() {
    let (mut hosted, provider) = hosted(Script::fixing());
    hosted.github.fail_next_pull(PullFault::Forbidden);
    hosted.job(&Event::label("owner")).exits(1).says("Allow GitHub Actions to create");
    hosted.github.fail_next_pull(PullFault::AnswerLost);
    hosted.job(&Event::plain("schedule")).exits(1).says("502");

    hosted.job(&Event::plain("schedule")).succeeds();

    assert_eq!((provider.calls(), hosted.github.pulls().len(), hosted.fetch().len()), (6, 1, 1));
    assert_eq!(hosted.github.pulls()[0]["html_url"], hosted.output("pr-url"));
}

#[test]
fn work_that_no_check_was_allowed_to_judge_is_unapproved_and_closes_nothing() {
    let (mut hosted, _provider) = hosted(Script::engineer([Repo::fix()]));
    use_org(&mut hosted, ONE_TRY);
    hosted.cadre.set_variable("INPUT_ALLOW_EXEC", "false");

    hosted.job(&Event::label("owner")).succeeds().says("the answer is no");

    assert_eq!(hosted.output("status"), "unapproved");
    assert_lacks!(hosted.github.pulls()[0]["body"], "Closes");
}

#[test]
fn unapproved_work_is_a_draft_that_closes_nothing() {
    let (mut hosted, _provider) =
        hosted(Script::engineer([Reply::write("notes.txt", "No fix.\n")]));
    use_org(&mut hosted, ONE_TRY);

    hosted.job(&Event::label("owner")).succeeds();

    let pull = &hosted.github.pulls()[0];
    assert_eq!((hosted.output("status").as_str(), &pull["draft"]), ("unapproved", &json!(true)));
    assert_has!(pull["title"], "[unapproved]");
    assert_lacks!(pull["body"], "Closes");
}

#[test]
fn a_run_that_stops_short_is_reported_and_does_not_fail_the_job() {
    let (mut hosted, _provider) = hosted(Script::fixing());
    use_org(&mut hosted, &format!("{ONE_TRY}budget: {{max_calls: 1}}"));

    hosted.job(&Event::label("owner")).succeeds();

    assert_eq!(hosted.output("status"), "stopped");
    assert_has!(hosted.github.comments_on(ISSUE)[0], "max_calls", "## Usage");
    assert!(hosted.github.pulls().is_empty() && hosted.fetch().is_empty());
}

#[test]
fn a_mistake_in_the_workflow_is_named_and_costs_no_call() {
    let (mut hosted, provider) = hosted(Script::fixing());
    for (input, value, complaint) in [
        ("INPUT_ALLOW_EXEC", "maybe", "must be true or false"),
        ("INPUT_BASE", "main:other", "not the name of a branch"),
        ("INPUT_STATE_KEY", "short", "20 characters or more"),
        ("INPUT_BASE", "gone", "refs/heads/gone"),
        ("INPUT_ORG", "project-finsher", "project-finisher"),
    ] {
        hosted.cadre.set_variable(input, value);
        hosted.job(&Event::label("owner")).exits(1).says(complaint);
        assert_eq!(hosted.output("status"), "not-started");
        hosted.cadre.set_variable(input, "");
    }
    hosted.boot(&Event::label("owner"));
    let config = hosted.workspace().join(".git/config");
    write(
        &config,
        format!("{}[http]\nextraheader = AUTHORIZATION: basic {LOGIN}\n", read(&config)),
    );
    hosted.start_action().finish().exits(1).says("persist-credentials: false");
    assert_eq!(provider.calls(), 0);
}

#[test]
fn checks_run_under_landlock_where_a_runner_forbids_user_namespaces() {
    let (mut hosted, _provider) = hosted(Script::fixing());
    hosted.cadre.set_setting("sandbox", json!({ "mode": "landlock" }));

    let log = hosted.job(&Event::label("owner")).succeeds().text();

    if log.contains("May the checks run with no sandbox?") {
        return skip("Landlock does not work here");
    }
    assert_eq!(hosted.output("status"), "succeeded");
}
