//! A parked run of the Action, while the repository's secrets and workflows change.

use cadre_tests::*;
use serde_json::{Value, json};

use crate::github_action::{DAY, KEY, hosted, rationed, save_in_clear, use_org};
use crate::github_runner::{Event, Hosted};
use crate::orgs::ONE_TRY;

const WORKFLOW: &str = ".github/workflows/ci.yml";
const OTHER_KEY: &str = "another-key-from-the-secrets";

/// Runs a job that has no time to work, and returns the ref of the run that it parks.
fn park(hosted: &mut Hosted, event: &Event) -> String {
    hosted.cadre.set_variable("INPUT_MAX_MINUTES", "0");
    hosted.job(event).succeeds();
    hosted.cadre.set_variable("INPUT_MAX_MINUTES", "");
    assert_eq!(hosted.output("status"), "parked");
    format!("refs/cadre/runs/{}", hosted.output("run-id"))
}

fn change_workflow(hosted: &Hosted, text: &str) {
    hosted.repo.commit(&[(WORKFLOW, text)]);
    hosted.repo.git(&["push", "origin", "main"]);
}

fn with_workflow() -> Repo {
    let repo = Repo::broken();
    repo.commit(&[(WORKFLOW, "name: Old\n"), (".github/CODEOWNERS", "* @owner\n")]);
    repo
}

#[test]
fn a_saved_run_is_unreadable_and_outlasts_the_rotation_of_all_secrets_but_one() {
    let provider = Provider::playing(Script::fixing());
    let entry = |id| provider.entry(id).keyed().model(id, json!({}));
    let mut hosted = Hosted::new(Cadre::new([entry("ash"), entry("birch")]), Repo::broken());
    hosted.cadre.set_variable("CADRE_KEY_ASH", KEY);
    let state = park(&mut hosted, &Event::label("owner"));

    hosted.fetch();
    assert_lacks!(hosted.repo.git(&["show", &format!("{state}:ticket.json")]), Repo::GOAL, KEY);
    let starts = r#"for part in home worktrees objects; do git -C "$0" show "$1:$part.000" | od -An -N3 -tx1; done"#;
    let starts =
        hosted.cadre.spawn_program("sh".as_ref(), &["-c", starts, hosted.repo.path(), &state]);
    let (starts, [gzip, pack]) = (starts.finish().succeeds().stdout, ["1f 8b 08", "50 41 43"]);
    assert!(starts.lines().count() == 3 && !starts.contains(gzip) && !starts.contains(pack));

    hosted.cadre.set_variable("CADRE_KEY_BIRCH", OTHER_KEY);
    park(&mut hosted, &Event::plain("schedule"));
    hosted.cadre.set_variable("CADRE_KEY_ASH", "the-first-key-after-its-rotation");
    hosted.job(&Event::plain("schedule")).succeeds();
    assert_eq!(hosted.output("status"), "succeeded");
}

#[test]
fn a_run_whose_secrets_are_all_gone_is_kept_blocks_no_other_and_opens_with_an_old_one() {
    let (mut hosted, _provider, _clock) = rationed(Script::fixing(), 50, Repo::broken());
    hosted.cadre.set_variable("INPUT_STATE_KEY", OTHER_KEY);
    let locked = park(&mut hosted, &Event::label("owner"));
    hosted.cadre.set_variable("INPUT_STATE_KEY", "");

    hosted.job(&Event::plain("schedule")).exits(1).says("no longer has").says(&locked);
    let again = park(&mut hosted, &Event::label("owner"));
    assert_eq!(park(&mut hosted, &Event::plain("schedule")), again);
    hosted.repo.git(&["push", "origin", &format!(":{again}")]);

    hosted.cadre.set_variable("OLD_SECRET", OTHER_KEY);
    assert_eq!(park(&mut hosted, &Event::plain("schedule")), locked);
}

#[test]
fn a_public_repository_with_no_secret_starts_nothing() {
    let provider = Provider::playing(Script::fixing());
    let mut hosted = Hosted::new(Cadre::using(&provider), Repo::broken());

    hosted.job(&Event::label("owner")).exits(1).says("`state-key`");

    assert_eq!((provider.calls(), hosted.fetch().len()), (0, 0));
}

#[test]
fn a_run_that_the_first_release_saved_in_clear_opens_and_is_encrypted_from_then_on() {
    let (mut hosted, provider, clock) =
        rationed(crate::github_action::fixing_in_seven_calls(), 3, with_workflow());
    save_in_clear(&mut hosted);
    hosted.job(&Event::label("owner")).succeeds();
    let (state, repo) = (hosted.fetch().remove(0), &hosted.repo);
    // That release's ticket had the goal itself, and its commit had only the base for a parent.
    repo.git(&["checkout", "--detach", &state]);
    let mut ticket: Value = read(repo.file("ticket.json")).parse().unwrap();
    ticket.as_object_mut().unwrap().remove("wrapped_keys").unwrap();
    ticket["goal"] = json!(format!("{}\n\nThe area is wrong.", Repo::GOAL));
    write(repo.file("ticket.json"), ticket.to_string());
    repo.git(&["commit", "--all", "--amend", "--no-edit"]);
    repo.git(&["push", "--force", "origin", &format!("HEAD:{state}")]);
    repo.git(&["checkout", "main"]);
    assert_has!(hosted.saved_home(), "in square units");
    hosted.cadre.set_variable("CADRE_KEY_FREE", KEY);

    hosted.job(&Event::label("owner")).succeeds().says("already working on this");
    for _ in 0..2 {
        clock.advance(DAY);
        hosted.job(&Event::plain("schedule")).succeeds();
        assert_eq!(hosted.saved_home(), "");
    }

    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("succeeded", 7));
}

#[test]
fn a_run_is_saved_and_delivered_however_often_the_workflows_change() {
    let (mut hosted, provider, clock) =
        rationed(crate::github_action::fixing_in_seven_calls(), 3, with_workflow());
    let in_flight = provider.hold_call(1);
    hosted.boot(&Event::label("owner"));
    let job = hosted.start_action();
    in_flight.wait_for_call();
    change_workflow(&hosted, "name: During the first job\n");
    in_flight.release();
    job.finish().succeeds();

    hosted.repo.commit(&[(WORKFLOW, "name: Between a fetch and a push\n")]);
    hosted.repo.git(&["push", "origin", "main:next"]);
    write(hosted.on_server("meanwhile"), "git update-ref refs/heads/main next");
    clock.advance(DAY);
    hosted.job(&Event::plain("schedule")).succeeds().says("pushed when it ends");

    change_workflow(&hosted, "name: Before the delivery\n");
    clock.advance(DAY);
    hosted.github.fail_next_pull(PullFault::Forbidden);
    hosted.job(&Event::plain("schedule")).exits(1).says("Allow GitHub Actions to create");
    change_workflow(&hosted, "name: Before the delivery\non: push\n");
    hosted.job(&Event::plain("schedule")).succeeds();

    assert_eq!((hosted.output("status").as_str(), provider.calls()), ("succeeded", 7));
    let [branch] = &hosted.fetch()[..] else { panic!("expected only the branch") };
    hosted.repo.assert_fixed_on(branch);
    let changed = |range: &str| hosted.repo.git(&["diff", "--name-only", range]);
    assert_eq!(changed(&format!("main...{branch}^")), "shapes.py");
    assert_eq!(changed(&format!("{branch}^..{branch}")), WORKFLOW);
    assert_has!(hosted.github.pulls()[0]["body"], "The workflows changed during the run");
}

#[test]
fn a_runs_own_change_to_a_workflow_is_kept_until_a_token_may_push_it() {
    let script = Script::engineer([Reply::write(WORKFLOW, "name: New\n"), Repo::fix()]);
    let (mut hosted, _provider) = hosted(script);
    use_org(&mut hosted, ONE_TRY);

    hosted.job(&Event::label("owner")).exits(1).says("may write workflows");
    std::fs::remove_file(hosted.on_server("hooks/update")).unwrap();
    hosted.job(&Event::plain("schedule")).succeeds();

    assert_eq!(hosted.repo.changed_on(&hosted.fetch()[0]), [WORKFLOW, "shapes.py"]);
}
