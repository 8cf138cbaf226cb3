//! A pull request's feedback as further work: `pr --follow-up`, and `/cadre` in the Action.

use cadre_tests::*;
use serde_json::json;

use crate::github_action::use_org;
use crate::github_owner::{Owner, obliging, push_as_colleague};
use crate::github_runner::{Event, Hosted};
use crate::orgs::ONE_TRY;
use crate::queue::{project, show};

const LOG: &str = "2031-03-03T12:00:00.0000000Z ##[group]Run pip install .\nInstalled much\n\
    ##[group]Run make lint\n##[endgroup]\n\u{1b}[31mE501 line too long\u{1b}[0m\u{7}\n\
    ##[error]Process completed with exit code 1.\nPost job cleanup.\n";

/// An owner, and the id and the branch of their run that has a pull request.
fn proposed() -> (Owner, String, String) {
    let owner = Owner::new();
    let (id, branch) = owner.finished("a.txt", &[]);
    owner.pr(&id, &[]).succeeds();
    (owner, id, branch)
}

fn goals(owner: &Owner, id: &str) -> Vec<String> {
    serde_json::from_value(show(&owner.cadre, id)["follow_ups"].clone()).unwrap()
}

#[test]
fn what_writers_still_ask_for_and_what_failed_become_one_goal_once() {
    let (owner, id, branch) = proposed();
    let (github, earlier) = (&owner.github, owner.on_server(&["rev-parse", &branch]));
    let tip = push_as_colleague(&owner.bare(GitHub::REPOSITORY), &branch, "theirs.txt");
    github.review("maintainer", "CHANGES_REQUESTED", "Withdrawn since");
    github.review("maintainer", "APPROVED", "Fine");
    github.review("visitor", "CHANGES_REQUESTED", "From outside");
    github.review("maintainer", "CHANGES_REQUESTED", "Mind the names");
    github.resolve(github.start_thread("maintainer", "Settled since"));
    github.start_thread("visitor", "From outside");
    let thread = github.start_thread("maintainer", "```\nIt is\u{1b}[2J wrong");
    github.reply(thread, "visitor", "From outside", json!({ "authorAssociation": "MEMBER" }));
    github.reply(thread, "maintainer", "Hidden since", json!({ "isMinimized": true }));
    github.reply(thread, "maintainer", "Not yet sent", json!({ "state": "PENDING" }));
    github.reply(
        thread,
        "",
        "From a bot",
        json!({ "author": { "__typename": "Bot", "login": "maintainer" } }),
    );
    github.reply(thread, "", "From no one", json!({ "author": null }));
    github.reply(thread, "maintainer", "Write file b.txt", json!({}));
    github.add_job(&earlier, "old", "failure", Some("An earlier commit's"));
    github.add_job(&tip, "docs", "success", Some("All is well"));
    github.add_job(&tip, "expired", "failure", None);
    github.add_job(&tip, "lint (1)", "failure", Some(LOG));
    github.add_job(&tip, "lint (2)", "failure", Some(LOG));

    owner.pr(&id, &["--follow-up"]).succeeds().says("without write access, by visitor").says("410");

    let [goal] = &goals(&owner, &id)[..] else { panic!("expected one further goal") };
    assert_has!(
        goal,
        "Mind the names",
        "````\nmaintainer on shapes.py, line 2",
        "the_line_in_question"
    );
    assert_has!(goal, "It is␛[2J wrong", "$ make lint\nE501 line too long␇\n");
    assert_lacks!(
        goal,
        "since",
        "From ",
        "Not yet",
        "earlier",
        "is well",
        "Installed",
        "cleanup",
        "2031-"
    );
    assert_eq!(goal.matches("E501").count(), 1);
    assert_eq!(owner.pushed(&branch), "a.txt b.txt theirs.txt");
    assert_eq!(owner.on_server(&["rev-parse", &format!("{branch}^")]), tip);
    assert_lacks!(github.pulls()[0]["body"], "The branch has changed since");

    let calls = owner.provider.calls();
    github.edit_pull(1, json!({ "body": "Written anew" }));
    owner.pr(&id, &["--follow-up"]).succeeds().says("no new feedback");
    assert_eq!(owner.provider.calls(), calls);

    github.reply(thread, "maintainer", "Write file bad.txt", json!({}));
    owner.pr(&id, &["--follow-up"]).exits(1).says("Updated the draft");
    assert_lacks!(goals(&owner, &id)[1], "Mind the names", "wrong", "E501");
}

#[test]
fn more_feedback_than_a_small_model_can_take_is_left_for_the_next_time() {
    let (owner, id, _) = proposed();
    for file in ["b.txt", "c.txt", "d.txt"] {
        owner
            .github
            .start_thread("maintainer", &format!("Write file {file} {}", "é".repeat(30_000)));
    }

    owner.pr(&id, &["--follow-up"]).succeeds().says("1 more point did not fit");
    assert_eq!(owner.pr(&id, &["--follow-up", "--json"]).json()["opened"], false);

    let [first, second] = &goals(&owner, &id)[..] else { panic!("expected two further goals") };
    assert!(first.len() < 9_000 && first.contains("c.txt") && !first.contains("d.txt"));
    assert!(second.contains("d.txt") && !second.contains("c.txt"));
}

#[test]
fn work_that_is_cut_short_is_not_pushed_until_it_has_a_verdict() {
    let (owner, id, branch) = proposed();
    owner.github.start_thread("maintainer", "Write file b.txt");
    let in_flight = owner.provider.hold_call(4);
    let following = owner.cadre.spawn(&["pr", &id, "--follow-up"]);
    in_flight.wait_for_call();
    owner.cadre.ctl(&["cancel", &id]).succeeds();
    following.finish().exits(1).says("nothing was pushed");
    drop(in_flight);
    assert_eq!(owner.pushed(&branch), "a.txt");

    owner.cadre.ctl(&["resume", &id]).succeeds();
    owner.pr(&id, &["--follow-up"]).succeeds().says("no new feedback");
    assert_eq!(owner.pushed(&branch), "a.txt b.txt");
}

#[test]
fn the_token_reaches_neither_the_daemon_nor_another_host() {
    let (mut owner, id, branch) = proposed();
    let tip = owner.on_server(&["rev-parse", &branch]);
    owner.github.add_job(
        &tip,
        "lint",
        "failure",
        Some(&format!("{}\nWrite file b.txt\n", GitHub::TOKEN)),
    );
    owner.github.add_issue("Create c.txt", json!({ "body": GitHub::TOKEN }));
    for name in ["GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"] {
        owner.cadre.set_variable(name, GitHub::TOKEN);
    }
    owner.cadre.ctl(&["daemon", "restart"]).succeeds();
    // The daemon asks for this one, and stores it.
    owner.cadre.set_variable("CFLAGS", GitHub::TOKEN);

    let said = owner.pr(&id, &["--follow-up"]).succeeds().text()
        + &owner.add_issues("bug").succeeds().text();

    owner.cadre.wait_for_status("succeeded");
    let daemons_variables = read(format!("/proc/{}/environ", owner.cadre.daemon().0));
    assert_has!(daemons_variables, "CADRE_HOME=");
    assert_has!(owner.github.sent_to_storage(), "user-agent");
    let files = files_under(owner.cadre.home()).into_iter().filter(|it| it.is_file()).map(read);
    let sent = owner.provider.requests().into_iter().map(|request| request.to_string());
    for text in files.chain(sent).chain([said, daemons_variables, owner.github.sent_to_storage()]) {
        assert!(!text.contains(GitHub::TOKEN), "{text:.2000}");
    }
}

/// The Action has opened the first pull request, from this branch.
fn proposed_by_the_action() -> (Hosted, Provider, String) {
    let provider = Provider::playing(obliging());
    let mut hosted = Hosted::new(Cadre::using(&provider), project());
    hosted.github.make_private();
    use_org(&mut hosted, ONE_TRY);
    hosted.job(&Event::comment("owner", "OWNER", "/cadre Create a.txt")).succeeds();
    let branch = hosted.output("branch");
    (hosted, provider, branch)
}

fn on_pull(actor: &'static str, body: &str) -> Event {
    let mut event = Event::comment(actor, "MEMBER", body);
    event.payload["issue"] = json!({ "number": 1, "title": "Create a.txt", "pull_request": {} });
    event
}

#[test]
fn the_action_follows_up_its_pull_request_for_those_who_may_write() {
    let (mut hosted, provider, branch) = proposed_by_the_action();
    hosted.github.start_thread("maintainer", "Write file b.txt");
    hosted.github.start_thread("visitor", "Write file theirs.txt");
    hosted.job(&on_pull("visitor", "/cadre")).succeeds().says("may not start runs");

    hosted.job(&on_pull("maintainer", "/cadre")).succeeds();

    assert_eq!([hosted.output("status"), hosted.output("branch")], ["succeeded", &branch]);
    assert_eq!(
        (hosted.fetch().len(), hosted.repo.changed_on(&branch).join(" ")),
        (1, "a.txt b.txt".into())
    );
    assert_has!(hosted.github.comments_on(1)[0], "succeeded", "## Usage");
    assert_has!(hosted.github.pulls()[0]["body"], "Closes #7", "a.txt");

    hosted.job(&on_pull("maintainer", "/cadre")).succeeds().says("no new review comment");
    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("not-started", 4));

    hosted.job(&on_pull("maintainer", "/cadre Write file bad.txt")).succeeds();
    let [pull] = &hosted.github.pulls()[..] else { panic!("expected one pull request") };
    assert_eq!(
        (&pull["title"], &pull["draft"]),
        (&json!("[unapproved] Create a.txt"), &json!(true))
    );
    assert_lacks!(pull["body"], "Closes");

    for other in [json!({ "head": format!("me:{branch}") }), json!({ "head": "main" })] {
        hosted.github.edit_pull(1, other);
        hosted.job(&on_pull("maintainer", "/cadre More")).succeeds().says("follows up only");
    }
}

#[test]
fn what_is_pushed_while_the_actions_follow_up_is_parked_is_kept() {
    let (mut hosted, _provider, branch) = proposed_by_the_action();
    let remote = hosted.repo.git(&["remote", "get-url", "origin"]);
    for (ours, theirs) in [("b.txt", "theirs.txt"), ("c.txt", "c.txt")] {
        hosted.github.start_thread("maintainer", &format!("Write file {ours}"));
        hosted.cadre.set_variable("INPUT_MAX_MINUTES", "0");
        hosted.job(&on_pull("maintainer", "/cadre")).succeeds();
        hosted.job(&on_pull("maintainer", "/cadre")).succeeds().says("already working");
        hosted.cadre.set_variable("INPUT_MAX_MINUTES", "");
        push_as_colleague(&remote, &branch, theirs);
        hosted.job(&Event::plain("schedule")).succeeds();
    }

    let aside = hosted.output("branch");
    assert_eq!(hosted.fetch().len(), 2);
    assert_eq!(hosted.repo.changed_on(&branch), ["a.txt", "b.txt", "c.txt", "theirs.txt"]);
    assert_eq!(
        [&branch, &aside].map(|it| hosted.repo.show(it, "c.txt")),
        ["A colleague's.", "As asked."]
    );
    assert_has!(
        hosted.github.comments_on(1).concat(),
        "have been merged",
        &format!("on `{aside}` instead")
    );
}
