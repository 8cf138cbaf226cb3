use cadre_client::v1;
use serde_json::{Value, json};

use super::{merge, seconds, text, time};

pub(crate) fn run(run: &v1::Run) -> Value {
    let project = run.project.as_ref();
    let fields = json!({
        "id": run.id,
        "org": run.org,
        "goal": run.goal,
        "status": run.status().word(),
        "evidence": run.evidence().word(),
        "accepted": run.accepted.as_ref().map(acceptance),
        "live": !run.status().has_ended(),
        "demo": run.demo,
        "owner_user": text(&run.user),
        "owner_team": text(&run.team),
        "confined_by": text(&run.confined_by),
        "created": time(run.created_at),
        "updated": time(run.updated_at),
        "finished": time(run.ended_at),
        "error": text(&run.error),
        "branch": project.map(|project| &project.branch),
        "discarded": run.discarded,
        "project_path": project.map(|project| &project.root),
        "wait": run.wait.as_ref().map(wait),
        "resume_at": run.wait.as_ref().and_then(|wait| time(wait.until)),
        "pause_requested": run.pause_requested,
        "follow_ups": run.follow_ups,
        "target": project.and_then(|project| text(&project.target)),
        "applied_to": text(&run.applied_to),
        "awaits_review": run.awaits_review,
        "size": run.size.map(size),
        "queue": run.queue.as_ref().map(queue_entry),
    });
    merge(fields, tally(run.totals))
}

fn size(v1::DiffSize { files, added, removed }: v1::DiffSize) -> Value {
    json!({ "files": files, "added": added, "removed": removed })
}

fn queue_entry(entry: &v1::QueueEntry) -> Value {
    json!({ "after": text(&entry.after), "has_begun": entry.has_begun, "in_line": entry.in_line })
}

pub(crate) fn queue(queue: &v1::ListQueueResponse) -> Value {
    let jobs = queue.jobs.iter().filter_map(|job| {
        Some(merge(run(job.run.as_ref()?), json!({ "expected_finish": time(job.expected_finish) })))
    });
    json!({
        "jobs": jobs.collect::<Value>(), "total": queue.total,
        "unreviewed": queue.unreviewed, "max_unreviewed": queue.max_unreviewed,
    })
}

fn acceptance(accepted: &v1::Acceptance) -> Value {
    json!({ "by": accepted.by, "at": time(accepted.at), "commit": accepted.commit })
}

pub(crate) fn run_in_full(
    record: &v1::Run,
    rest: &v1::GetRunResponse,
    approvals: &[v1::Approval],
) -> Value {
    let summary = rest.report.as_ref().map(|report| {
        merge(
            tally(record.totals),
            json!({ "unapproved": report.left, "workspace": rest.workspace }),
        )
    });
    let details = json!({
        "base": record.project.as_ref().map(|project| &project.base),
        "active_seconds": seconds(record.worked),
        "result": rest.report.as_ref().map(|report| &report.result),
        "summary": summary,
        "report": rest.report.as_ref().map(report),
        "totals": tally(record.totals),
        "usage": record.usage.iter().map(agent_usage).collect::<Value>(),
        "approvals": approvals.iter().map(approval).collect::<Value>(),
    });
    merge(run(record), details)
}

pub(crate) fn files(listing: &v1::ListRunFilesResponse) -> Value {
    let files = listing
        .files
        .iter()
        .map(|file| json!({ "path": file.path, "bytes": file.size, "ts": time(file.modified_at) }));
    json!({
        "files": files.collect::<Value>(),
        "more_files": listing.truncated,
        "artifacts": listing.artifacts.iter().map(|file| file.path.as_str()).collect::<Value>(),
    })
}

pub(crate) fn approval(approval: &v1::Approval) -> Value {
    let fields = json!({
        "id": approval.id,
        "run_id": approval.run_id,
        "from_chat": approval.from_chat,
        "kind": approval.kind().word(),
        "prompt": approval.prompt,
        "status": approval.state().word(),
        "answer": approval.answered_at.map(|_| &approval.answer),
        "created": time(approval.asked_at),
        "decided": time(approval.answered_at),
    });
    merge(fields, origin(approval.origin.as_ref()))
}

pub(super) fn origin(origin: Option<&v1::Origin>) -> Value {
    json!({
        "agent": origin.and_then(|origin| text(&origin.agent)),
        "step": origin.and_then(|origin| text(&origin.step)),
    })
}

pub(super) fn wait(wait: &v1::Wait) -> Value {
    json!({ "reason": wait.reason().word(), "until": time(wait.until), "detail": wait.detail })
}

pub(super) fn agent_usage(usage: &v1::AgentUsage) -> Value {
    let who = json!({ "agent": usage.agent, "provider": usage.provider, "model": usage.model });
    merge(who, tally(usage.tally))
}

pub(super) fn tally(tally: Option<v1::Tally>) -> Value {
    let tally = tally.unwrap_or_default();
    json!({
        "calls": tally.calls,
        "prompt_tokens": tally.prompt_tokens,
        "completion_tokens": tally.completion_tokens,
        "memory_tokens": tally.memory_tokens,
    })
}

pub(super) fn check(check: &v1::CheckResult) -> Value {
    let counts = check.counts.map(|v1::TestCounts { passed, failed, skipped }| {
        json!({ "passed": passed, "failed": failed, "skipped": skipped })
    });
    json!({
        "name": check.name, "passed": check.passed, "note": check.ending,
        "seconds": seconds(check.took), "output_tail": check.output, "failures": check.failures,
        "runners": check.runners, "counts": counts, "summary": check.summary,
    })
}

pub(super) fn review(review: &v1::Review) -> Value {
    let issues = review.issues.iter().map(
        |issue| json!({ "severity": issue.severity, "file": issue.file, "detail": issue.detail }),
    );
    json!({
        "reviewer": review.reviewer, "model": review.model, "independent": review.independent,
        "approve": review.approved, "summary": review.summary, "issues": issues.collect::<Value>(),
        "excused": review.excused,
    })
}

pub(super) fn commit(commit: &v1::Commit) -> Value {
    json!({ "id": commit.id, "subject": commit.subject })
}

fn test_findings(tests: &v1::TestFindings) -> Value {
    let old =
        |old: &v1::OldFailure| json!({ "test": old.test, "excused_by": text(&old.excused_by) });
    json!({
        "fixed": tests.fixed, "newly_failing": tests.newly_failing, "lost": tests.lost,
        "old_failures": tests.old_failures.iter().map(old).collect::<Value>(), "flaky": tests.flaky,
    })
}

fn finding(v1::TestGroup { heading, tests, more, blocks }: &v1::TestGroup) -> Value {
    json!({ "heading": heading, "tests": tests, "more": more, "blocks": blocks })
}

fn report(report: &v1::Report) -> Value {
    let checks = |results: &[v1::CheckResult]| results.iter().map(check).collect::<Value>();
    let remarks = |files: &[v1::FileRemark]| {
        files
            .iter()
            .map(|file| json!({ "path": file.path, "reason": file.reason }))
            .collect::<Value>()
    };
    json!({
        "checks_before": checks(&report.checks_before),
        "checks_after": checks(&report.checks_after),
        "checks_with_base_tests": checks(&report.checks_with_base_tests),
        "altered_tests": remarks(&report.altered_tests),
        "evidence_meaning": text(&report.evidence_meaning),
        "tests": report.tests.as_ref().map(test_findings),
        "findings": report.findings.iter().map(finding).collect::<Value>(),
        "test_changes": text(&report.test_changes),
        "acceptable": report.acceptable,
        "kept_out": remarks(&report.kept_out),
        "commits": report.commits.iter().map(commit).collect::<Value>(),
        "diff_stat": report.diff_stat,
        "reviews": report.reviews.iter().map(review).collect::<Value>(),
        "left": report.left,
        "markdown": report.markdown,
    })
}
