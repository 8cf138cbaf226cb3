//! A run's account in Markdown. The facts come first; what a model says of the work comes last.

use cadre_store::{CheckResult, FileRemark, Report, Review, Run};

pub fn report_markdown(run: &Run, report: &Report) -> String {
    let opening = format!("# Run {}: {}\n\n{}", run.id, run.status.name(), quoted(&run.goal));
    let reason = run.error.iter().filter(|_| report.left.is_empty()).cloned();
    let sections = [
        ("Checks", checks(report)),
        ("Changes", changes(run, report)),
        (
            "Reviews",
            bullets(report.reviews.iter().map(review))
                .or(Some("No one reviewed this work.".to_owned())),
        ),
        ("What is left", bullets(report.left.iter().cloned().chain(reason))),
        ("Changes to tests", bullets(report.altered_tests.iter().map(remark))),
        ("Kept out of the commits", bullets(report.kept_out.iter().map(remark))),
        ("Usage", usage(run)),
        (
            "The team's own account",
            Some(report.result.trim().to_owned()).filter(|it| !it.is_empty()),
        ),
    ];
    let written = sections
        .into_iter()
        .filter_map(|(title, body)| Some(format!("\n\n## {title}\n\n{}", body?)));
    opening + &written.collect::<String>() + "\n"
}

fn checks(report: &Report) -> Option<String> {
    let columns = [
        ("Before", &report.checks_before),
        ("After", &report.checks_after),
        ("After, with the base's tests", &report.checks_with_base_tests),
    ];
    let columns: Vec<_> = columns.into_iter().filter(|(_, results)| !results.is_empty()).collect();
    let Some((_, first)) = columns.first() else {
        return Some("No check judged this work.".to_owned());
    };
    let verdict = |result: &CheckResult| {
        if result.passed { "passed".to_owned() } else { format!("failed ({})", result.ending) }
    };
    let rows = first.iter().map(|check| {
        let cell = |(_, results): &(_, &Vec<CheckResult>)| {
            results.iter().find(|it| it.name == check.name).map(verdict)
        };
        [check.name.clone()]
            .into_iter()
            .chain(columns.iter().map(|it| cell(it).unwrap_or_default()))
            .collect()
    });
    let headings: Vec<_> =
        ["Check"].into_iter().chain(columns.iter().map(|(heading, _)| *heading)).collect();
    Some(table(&headings, rows))
}

fn changes(run: &Run, report: &Report) -> Option<String> {
    let branch = &run.project.as_ref()?.branch;
    let commits = report
        .commits
        .iter()
        .map(|it| format!("`{}` {}", it.id.get(..8).unwrap_or(&it.id), it.subject));
    Some(match bullets(commits).filter(|_| !report.diff_stat.is_empty()) {
        Some(commits) => format!("On `{branch}`:\n\n{commits}\n\n```\n{}\n```", report.diff_stat),
        None => format!("This run changed nothing on `{branch}`."),
    })
}

fn review(review: &Review) -> String {
    let Review { reviewer, model, family, summary, .. } = review;
    let verdict = if review.approved { "approved" } else { "did not approve" };
    let independence = if review.independent {
        "another family than the builder's"
    } else {
        "the same family as the builder"
    };
    format!("{reviewer} {verdict}, on {model} ({family}, {independence}): {summary}")
}

fn remark(file: &FileRemark) -> String {
    format!("`{}`: {}", file.path, file.reason)
}

fn usage(run: &Run) -> Option<String> {
    let rows = run.usage.iter().map(|line| {
        let model = format!("{}/{}", line.provider, line.model);
        vec![
            line.agent.clone(),
            model,
            line.tally.calls.to_string(),
            line.tally.tokens().to_string(),
        ]
    });
    (!run.usage.is_empty()).then(|| table(&["Agent", "Model", "Calls", "Tokens"], rows))
}

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let head = format!("| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len()));
    rows.fold(head, |table, row| format!("{table}\n| {} |", row.join(" | ")))
}

/// One line each, so that a model's words cannot pose as a section of the report.
fn bullets(items: impl Iterator<Item = String>) -> Option<String> {
    items
        .map(|item| format!("- {}", item.replace(['\r', '\n'], " ")))
        .reduce(|all, item| all + "\n" + &item)
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
}
