//! What the Action writes on GitHub.

use cadre_client::v1::{self, RunStatus};
use jiff::Timestamp;

use crate::shelf::Slot;

/// GitHub refuses a body of over 65,536 characters.
const BODY_BYTES: usize = 60_000;
/// The report has at most eleven sections, so none can crowd out the usage table.
const SECTION_BYTES: usize = 5_400;
const TITLE_BYTES: usize = 120;
/// What starts a mention, an image, a tag or a reference to an issue.
const ACTIVE: [(&str, &str); 6] = [
    ("@", "@\u{200b}"),
    ("![", "!\u{200b}["),
    ("<", "<\u{200b}"),
    ("/issues/", "/issues\u{200b}/"),
    ("GH-", "GH\u{200b}-"),
    ("gh-", "gh\u{200b}-"),
];

pub(crate) const NO_SECRET: &str = "Everyone could read this run once it is saved, as the \
    repository is public and the workflow has no provider's key to encrypt it with. Add a provider's \
    key as a secret, or a secret of your own as the input `state-key`.";
const CAUGHT_UP: &str = "The workflows changed during the run. The last commit only copies the \
    present ones, which GitHub requires of a push; the checks ran on the commit before it.\n\n";
const TEST_CHANGES: &str = "Only its changes to tests, shown below, keep this work from \
    succeeding. If they are right, merge it and close the issue yourself: `cadrectl accept` cannot \
    reach a run that the Action made.\n\n";

pub(crate) fn locked(slot: &Slot) -> String {
    format!(
        "Run {} was saved under secrets that the workflow no longer has. Put one of their old values \
         in the step's `env`, under any name, for one job. Or give the run up: `git push origin :{}`.",
        slot.ticket.run_id,
        slot.name()
    )
}

pub(crate) fn title(run: &v1::Run) -> String {
    let mark = if run.status() == RunStatus::Succeeded { "" } else { "[unapproved] " };
    format!("{mark}{}", inert(&clip(run.goal.lines().next().unwrap_or_default(), TITLE_BYTES)))
}

/// Only work that succeeded closes its issue when it is merged.
pub(crate) fn pull_request(
    run: &v1::Run,
    account: &v1::Report,
    issue: Option<u64>,
    has_caught_up: bool,
) -> String {
    let verb = if run.status() == RunStatus::Succeeded { "Closes" } else { "Unfinished work on" };
    let link = issue.map(|issue| format!("{verb} #{issue}.\n\n")).unwrap_or_default();
    let notes = [(account.acceptable, TEST_CHANGES), (has_caught_up, CAUGHT_UP)];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
    link + &notes.collect::<String>() + &report(&account.markdown)
}

pub(crate) fn report(markdown: &str) -> String {
    let markdown = inert(markdown);
    let sections = markdown.split("\n## ").map(|section| clip(section, SECTION_BYTES));
    clip(&sections.collect::<Vec<_>>().join("\n## "), BODY_BYTES)
}

pub(crate) fn parked(run: &v1::Run, due: Timestamp, pushed: Option<&str>) -> String {
    let why = match &run.wait {
        Some(wait) if wait.reason() != v1::WaitReason::Paused => inert(&wait.detail),
        _ => "The job's time ran out.".to_owned(),
    };
    let work = pushed.map(|branch| format!(" What is finished so far is on `{branch}`."));
    format!(
        "Run `{}` is parked. The first scheduled job after {} UTC carries on from the same step.{}\n\n{why}",
        run.id,
        due.strftime("%Y-%m-%d %H:%M"),
        work.unwrap_or_default()
    )
}

/// A model's words must not notify people, load images or close issues in the bot's name.
pub(crate) fn inert(text: &str) -> String {
    let text = ACTIVE.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    ('0'..='9')
        .fold(text, |text, digit| text.replace(&format!("#{digit}"), &format!("#\u{200b}{digit}")))
}

fn clip(text: &str, most: usize) -> String {
    let (kept, cut) = text.split_at(text.floor_char_boundary(most));
    if cut.is_empty() { kept.to_owned() } else { format!("{kept}…") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_models_words_read_the_same_and_do_nothing() {
        let said = "## Notes\nFixes #12 and GH-3, @team ![x](u) <img> a/b/issues/4";
        let shown = inert(said);
        assert_eq!(shown.replace('\u{200b}', ""), said);
        assert!(shown.starts_with("## Notes\n"));
        for active in ["#12", "GH-3", "@team", "![", "<img", "/issues/4"] {
            assert!(!shown.contains(active), "{active}");
        }
    }

    #[test]
    fn only_a_run_that_succeeded_closes_its_issue() {
        let markdown = "Fixes #7".to_owned();
        let account = v1::Report { markdown, acceptable: true, ..Default::default() };
        for status in (0..).map_while(|number| RunStatus::try_from(number).ok()) {
            let evidence = v1::Evidence::Proven.into();
            let run = v1::Run { status: status.into(), evidence, ..Default::default() };
            let body = pull_request(&run, &account, Some(7), false);
            assert_eq!(body.contains("Closes #7"), status == RunStatus::Succeeded, "{body}");
            assert!(!body.contains("Fixes #7"), "{body}");
        }
    }

    #[test]
    fn a_huge_report_fits_and_keeps_its_usage_table() {
        let (goal, account) = ("é".repeat(70_000), "\n## More\nwords".repeat(9_000));
        let body = report(&format!("# Run\n{goal}\n## Usage\n| Agent |{account}"));
        assert!(body.chars().count() < 65_536 && body.contains("## Usage\n| Agent |"));
    }
}
