use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use super::{all, text};
use crate::api;
use crate::wire::{milliseconds, time};

shapes! {
    Pruning(outcome: api::PruneRunsResponse) {
        runs: Vec<String> = outcome.run_ids.clone(),
        chats: Vec<String> = outcome.chat_ids.clone(),
        kept: Vec<KeptRun> = all(&outcome.kept),
        freed_store_bytes: u64 = outcome.freed_store_bytes,
    }

    KeptRun(kept: api::KeptRun) {
        id: String = kept.id.clone(),
        reason: String = kept.reason.clone(),
    }

    Tally(tally: Option<api::Tally>) {
        calls: u64 = tally.unwrap_or_default().calls,
        prompt_tokens: u64 = tally.unwrap_or_default().prompt_tokens,
        completion_tokens: u64 = tally.unwrap_or_default().completion_tokens,
        memory_tokens: u64 = tally.unwrap_or_default().memory_tokens,
    }

    Run(run: api::Run) {
        id: String = run.id.clone(),
        org: String = run.org.clone(),
        goal: String = run.goal.clone(),
        status: String = run.status().word(),
        evidence: Option<&'static str> = run.evidence().word(),
        accepted: Option<Acceptance> = run.accepted.as_ref().map(Acceptance::from),
        error: Option<String> = text(&run.error),
        wait: Option<Wait> = run.wait.as_ref().map(Wait::from),
        resume_at: Option<Timestamp> = resume_at(run),
        branch: Option<String> = run.project.as_ref().map(|project| project.branch.clone()),
        project: Option<Project> = run.project.as_ref().map(Project::from),
        discarded: bool = run.discarded,
        applied: bool = !run.applied_to.is_empty(),
        applied_to: Option<String> = text(&run.applied_to),
        awaits_review: bool = run.awaits_review,
        size: Option<DiffSize> = run.size.as_ref().map(DiffSize::from),
        queue: Option<QueueEntry> = run.queue.as_ref().map(QueueEntry::from),
        demo: bool = run.demo,
        user: Option<String> = text(&run.user),
        team: Option<String> = text(&run.team),
        confined_by: Option<String> = text(&run.confined_by),
        follow_ups: Vec<String> = run.follow_ups.clone(),
        pause_requested: bool = run.pause_requested,
        created_at: Option<Timestamp> = time(run.created_at),
        updated_at: Option<Timestamp> = time(run.updated_at),
        ended_at: Option<Timestamp> = time(run.ended_at),
        worked_ms: u64 = milliseconds(run.worked),
        totals: Tally = Tally::from(&run.totals),
        usage: Vec<AgentUsage> = all(&run.usage),
    }

    DiffSize(size: api::DiffSize) {
        files: u64 = size.files,
        added: u64 = size.added,
        removed: u64 = size.removed,
    }

    QueueEntry(entry: api::QueueEntry) {
        after: Option<String> = text(&entry.after),
        has_begun: bool = entry.has_begun,
        in_line: bool = entry.in_line,
    }

    QueuedJob(job: api::QueuedJob) {
        #[serde(flatten)]
        run: Option<Run> = job.run.as_ref().map(Run::from),
        expected_finish: Option<Timestamp> = time(job.expected_finish),
    }

    AddedJob(job: api::AddedJob) {
        id: String = job.run_id.clone(),
        already_added: bool = job.already_added,
    }

    RunDetail(shown: api::GetRunResponse) {
        #[serde(flatten)]
        run: Option<Run> = shown.run.as_ref().map(Run::from),
        workspace: String = shown.workspace.clone(),
        artifacts: String = shown.artifacts.clone(),
        report: Option<Report> = shown.report.as_ref().map(Report::from),
    }

    /// The file that `--result-json` writes, which has Python Cadre's fields, and `evidence`.
    RunResult(ended: (&api::Run, &api::Report)) {
        id: String = ended.0.id.clone(),
        org: String = ended.0.org.clone(),
        goal: String = ended.0.goal.clone(),
        status: String = ended.0.status().word(),
        #[serde(skip_serializing_if = "Option::is_none")]
        evidence: Option<&'static str> = ended.0.evidence().word(),
        error: Option<String> = text(ended.0.wait.as_ref().map_or(&ended.0.error, |wait| &wait.detail)),
        result: String = ended.1.result.clone(),
        /// Seconds since 1970.
        resume_at: Option<i64> = resume_at(ended.0).map(Timestamp::as_second),
        resume_at_ist: Option<String> = resume_at(ended.0).and_then(indian_time),
        branch: Option<String> = ended.0.project.as_ref().map(|project| project.branch.clone()),
        /// Newest first, as `git log --oneline` gives them.
        commits: Vec<String> = ended.1.commits.iter().rev().map(one_line).collect(),
        diff_stat: String = ended.1.diff_stat.clone(),
        totals: Tally = Tally::from(&ended.0.totals),
        usage: Vec<AgentUsage> = all(&ended.0.usage),
    }

    Acceptance(accepted: api::Acceptance) {
        by: String = accepted.by.clone(),
        at: Option<Timestamp> = time(accepted.at),
        commit: String = accepted.commit.clone(),
    }

    Wait(wait: api::Wait) {
        reason: String = wait.reason().word(),
        until: Option<Timestamp> = time(wait.until),
        detail: String = wait.detail.clone(),
    }

    Project(project: api::Project) {
        root: String = project.root.clone(),
        subfolder: Option<String> = text(&project.subfolder),
        base: String = project.base.clone(),
        target: Option<String> = text(&project.target),
    }

    AgentUsage(usage: api::AgentUsage) {
        agent: String = usage.agent.clone(),
        provider: String = usage.provider.clone(),
        model: String = usage.model.clone(),
        family: String = usage.family.clone(),
        #[serde(flatten)]
        tally: Tally = Tally::from(&usage.tally),
    }

    Report(report: api::Report) {
        checks_before: Vec<Check> = all(&report.checks_before),
        checks_after: Vec<Check> = all(&report.checks_after),
        checks_with_base_tests: Vec<Check> = all(&report.checks_with_base_tests),
        altered_tests: Vec<FileRemark> = all(&report.altered_tests),
        tests: Option<TestFindings> = report.tests.as_ref().map(TestFindings::from),
        test_changes: Option<String> = text(&report.test_changes),
        acceptable: bool = report.acceptable,
        kept_out: Vec<FileRemark> = all(&report.kept_out),
        commits: Vec<Commit> = all(&report.commits),
        diff_stat: String = report.diff_stat.clone(),
        reviews: Vec<Review> = all(&report.reviews),
        left: Vec<String> = report.left.clone(),
        result: String = report.result.clone(),
        markdown: String = report.markdown.clone(),
    }

    TestFindings(tests: api::TestFindings) {
        fixed: Vec<String> = tests.fixed.clone(),
        newly_failing: Vec<String> = tests.newly_failing.clone(),
        lost: Vec<String> = tests.lost.clone(),
        old_failures: Vec<OldFailure> = all(&tests.old_failures),
        flaky: Vec<String> = tests.flaky.clone(),
    }

    OldFailure(failure: api::OldFailure) {
        test: String = failure.test.clone(),
        excused_by: Option<String> = text(&failure.excused_by),
    }

    TestCounts(counts: api::TestCounts) {
        passed: u64 = counts.passed,
        failed: u64 = counts.failed,
        skipped: u64 = counts.skipped,
    }

    Check(check: api::CheckResult) {
        name: String = check.name.clone(),
        passed: bool = check.passed,
        ending: String = check.ending.clone(),
        took_ms: u64 = milliseconds(check.took),
        failures: Vec<String> = check.failures.clone(),
        runners: Vec<String> = check.runners.clone(),
        counts: Option<TestCounts> = check.counts.as_ref().map(TestCounts::from),
        output: String = check.output.clone(),
    }

    Review(review: api::Review) {
        reviewer: String = review.reviewer.clone(),
        model: String = review.model.clone(),
        family: String = review.family.clone(),
        independent: bool = review.independent,
        approved: bool = review.approved,
        summary: String = review.summary.clone(),
        issues: Vec<Issue> = all(&review.issues),
        excused: Vec<String> = review.excused.clone(),
    }

    Issue(issue: api::ReviewIssue) {
        severity: String = issue.severity.clone(),
        file: Option<String> = text(&issue.file),
        detail: String = issue.detail.clone(),
    }

    Commit(commit: api::Commit) {
        id: String = commit.id.clone(),
        subject: String = commit.subject.clone(),
    }

    FileRemark(remark: api::FileRemark) {
        path: String = remark.path.clone(),
        reason: String = remark.reason.clone(),
    }

    Diff(diff: api::GetDiffResponse) {
        stat: String = diff.stat.clone(),
        patch: String = String::from_utf8_lossy(&diff.patch).into_owned(),
    }

    Approval(approval: api::Approval) {
        id: String = approval.id.clone(),
        run_id: String = approval.run_id.clone(),
        from_chat: bool = approval.from_chat,
        step: Option<String> = approval.origin.as_ref().and_then(|origin| text(&origin.step)),
        agent: Option<String> = approval.origin.as_ref().and_then(|origin| text(&origin.agent)),
        kind: String = approval.kind().word(),
        prompt: String = approval.prompt.clone(),
        state: String = approval.state().word(),
        answer: Option<String> = text(&approval.answer),
        asked_at: Option<Timestamp> = time(approval.asked_at),
        answered_at: Option<Timestamp> = time(approval.answered_at),
    }

    Excerpt(excerpt: api::Excerpt) {
        path: String = excerpt.path.clone(),
        first_line: u32 = excerpt.first_line,
        last_line: u32 = excerpt.last_line,
        symbol: Option<String> = text(&excerpt.symbol),
        text: String = excerpt.text.clone(),
    }

    Forecast(forecast: api::ForecastRunResponse) {
        verdict: String = forecast.verdict().word(),
        reason: Option<String> = text(&forecast.reason),
        days: Option<u32> = (forecast.days > 0).then_some(forecast.days),
        typical: Tally = Tally::from(&forecast.typical),
        high: Tally = Tally::from(&forecast.high),
        basis: String = forecast.basis.clone(),
        earliest_finish: Option<Timestamp> = time(forecast.earliest_finish),
        expected_finish: Option<Timestamp> = time(forecast.expected_finish),
        latest_finish: Option<Timestamp> = time(forecast.latest_finish),
    }
}

fn resume_at(run: &api::Run) -> Option<Timestamp> {
    time(run.wait.as_ref()?.until)
}

fn one_line(commit: &api::Commit) -> String {
    format!("{:.7} {}", commit.id, commit.subject)
}

fn indian_time(at: Timestamp) -> Option<String> {
    let zone = TimeZone::fixed(Offset::from_seconds(19_800).ok()?);
    Some(at.to_zoned(zone).strftime("%d %b %H:%M IST").to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::{json, to_value};

    use super::*;

    fn parked() -> api::Run {
        let until = Some(prost_types::Timestamp { seconds: 1_798_243_307, nanos: 0 });
        let wait = api::Wait {
            reason: api::WaitReason::DailyQuota.into(),
            until,
            detail: "groq is used up".into(),
        };
        api::Run {
            id: "r".into(),
            status: api::RunStatus::Parked.into(),
            wait: Some(wait),
            ..Default::default()
        }
    }

    #[test]
    fn show_has_the_status_at_its_top_level() {
        let shown = to_value(RunDetail::from(&api::GetRunResponse {
            run: Some(parked()),
            ..Default::default()
        }))
        .unwrap();
        assert_eq!(shown["status"], "parked");
        assert_eq!(
            shown["wait"],
            json!({"reason": "daily_quota", "until": "2026-12-26T00:01:47Z", "detail": "groq is used up"})
        );
    }

    #[test]
    fn the_result_file_is_python_cadre_s() {
        let commit = |id: &str| api::Commit { id: id.repeat(40), subject: "Fix".into() };
        let report = api::Report { commits: vec![commit("a"), commit("b")], ..Default::default() };
        let expected = json!({
            "id": "r", "org": "", "goal": "", "status": "parked", "error": "groq is used up", "result": "",
            "resume_at": 1_798_243_307, "resume_at_ist": "26 Dec 05:31 IST",
            "branch": null, "commits": ["bbbbbbb Fix", "aaaaaaa Fix"], "diff_stat": "",
            "totals": {"calls": 0, "prompt_tokens": 0, "completion_tokens": 0, "memory_tokens": 0}, "usage": [],
        });
        assert_eq!(to_value(RunResult::from(&(&parked(), &report))).unwrap(), expected);
    }
}
