use cadre_client::v1;
use cadre_store as store;

use super::{Wire, millis, same_variants};

same_variants!(store::Status => v1::RunStatus:
    Queued, Running, Waiting, Parked, Interrupted, Cancelling,
    Succeeded, Unapproved, Rejected, Stopped, Failed, Cancelled);
same_variants!(store::Evidence => v1::Evidence: Proven, Tested, Reviewed);
same_variants!(store::WaitReason => v1::WaitReason:
    MinuteQuota, DailyQuota, DailyBudget, Busy, Network, Key, Person, Paused, Detached, Disk, Queue);
same_variants!(store::ApprovalKind => v1::ApprovalKind: Gate, Exec, Question, Memory, Command, Server);
same_variants!(store::ApprovalState => v1::ApprovalState: Pending, Approved, Rejected, Cancelled);

impl Wire for store::Run {
    type Form = v1::Run;

    fn wire(self) -> v1::Run {
        v1::Run {
            totals: Some(self.totals().wire()),
            queue: self.queue.as_ref().map(|entry| v1::QueueEntry {
                after: entry.after.clone().unwrap_or_default(),
                has_begun: entry.has_begun,
                in_line: self.is_in_line(),
            }),
            id: self.id,
            org: self.org,
            goal: self.goal,
            demo: self.demo,
            project: self.project.map(|project| v1::Project {
                root: project.root.wire(),
                subfolder: project.subfolder,
                base: project.base,
                branch: project.branch,
                target: project.target.unwrap_or_default(),
            }),
            status: self.status.wire(),
            wait: self.wait.wire(),
            error: self.error.unwrap_or_default(),
            created_at: Some(self.created_at.wire()),
            updated_at: Some(self.updated_at.wire()),
            ended_at: self.ended_at.wire(),
            usage: self.usage.wire(),
            worked: millis(self.worked_ms),
            follow_ups: self.follow_ups,
            pause_requested: self.pause_requested,
            user: self.user.unwrap_or_default(),
            team: self.team.unwrap_or_default(),
            confined_by: self.confined_by.unwrap_or_default(),
            discarded: self.discarded,
            applied_to: self.applied_to.unwrap_or_default(),
            awaits_review: self.awaits_review,
            size: self.size.map(|store::DiffSize { files, added, removed }| v1::DiffSize {
                files,
                added,
                removed,
            }),
            evidence: self.evidence.wire().unwrap_or_default(),
            accepted: self.accepted.map(|store::Acceptance { by, at, commit }| v1::Acceptance {
                by,
                at: Some(at.wire()),
                commit,
            }),
        }
    }
}

impl Wire for store::Wait {
    type Form = v1::Wait;

    fn wire(self) -> v1::Wait {
        v1::Wait { reason: self.reason.wire(), until: self.until.wire(), detail: self.detail }
    }
}

impl Wire for store::Tally {
    type Form = v1::Tally;

    fn wire(self) -> v1::Tally {
        let Self { calls, prompt_tokens, completion_tokens, memory_tokens } = self;
        v1::Tally { calls, prompt_tokens, completion_tokens, memory_tokens }
    }
}

impl Wire for store::AgentUsage {
    type Form = v1::AgentUsage;

    fn wire(self) -> v1::AgentUsage {
        let Self { agent, provider, model, family, tally } = self;
        v1::AgentUsage { agent, provider, model, family, tally: Some(tally.wire()) }
    }
}

impl Wire for (&store::Run, store::Report) {
    type Form = v1::Report;

    fn wire(self) -> v1::Report {
        let (run, report) = self;
        v1::Report {
            markdown: cadre_engine::report_markdown(run, &report),
            findings: cadre_engine::findings(&report).wire(),
            evidence_meaning: run.evidence.map_or("", cadre_engine::evidence_meaning).to_owned(),
            acceptable: report.is_acceptable && !run.discarded,
            tests: Some(report.tests.wire()),
            test_changes: report.test_changes,
            checks_before: report.checks_before.wire(),
            checks_after: report.checks_after.wire(),
            checks_with_base_tests: report.checks_with_base_tests.wire(),
            altered_tests: report.altered_tests.wire(),
            kept_out: report.kept_out.wire(),
            commits: report.commits.wire(),
            diff_stat: report.diff_stat,
            reviews: report.reviews.wire(),
            left: report.left,
            result: report.result,
        }
    }
}

impl Wire for store::TestFindings {
    type Form = v1::TestFindings;

    fn wire(self) -> v1::TestFindings {
        let Self { fixed, newly_failing, lost, old_failures, flaky } = self;
        let old_failure = |store::OldFailure { test, excused_by }| v1::OldFailure {
            test,
            excused_by: excused_by.unwrap_or_default(),
        };
        let old_failures = old_failures.into_iter().map(old_failure).collect();
        v1::TestFindings { fixed, newly_failing, lost, old_failures, flaky }
    }
}

impl Wire for cadre_engine::TestGroup {
    type Form = v1::TestGroup;

    fn wire(self) -> v1::TestGroup {
        let Self { heading, tests, more, blocks } = self;
        v1::TestGroup { heading, tests, more: more.wire(), blocks }
    }
}

impl Wire for store::CheckResult {
    type Form = v1::CheckResult;

    fn wire(self) -> v1::CheckResult {
        v1::CheckResult {
            summary: cadre_engine::check_summary(&self),
            name: self.name,
            passed: self.passed,
            ending: self.ending,
            took: millis(self.took_ms),
            output: self.output,
            failures: self.failures,
            runners: self.runners,
            counts: self.counts.map(|[passed, failed, skipped]| v1::TestCounts {
                passed,
                failed,
                skipped,
            }),
        }
    }
}

impl Wire for store::Review {
    type Form = v1::Review;

    fn wire(self) -> v1::Review {
        let Self { reviewer, model, family, independent, approved, summary, issues, excused } =
            self;
        let issue =
            |store::Issue { severity, file, detail }| v1::ReviewIssue { severity, file, detail };
        let issues = issues.into_iter().map(issue).collect();
        v1::Review { reviewer, model, family, independent, approved, summary, issues, excused }
    }
}

impl Wire for store::Commit {
    type Form = v1::Commit;

    fn wire(self) -> v1::Commit {
        v1::Commit { id: self.id, subject: self.subject }
    }
}

impl Wire for store::FileRemark {
    type Form = v1::FileRemark;

    fn wire(self) -> v1::FileRemark {
        v1::FileRemark { path: self.path, reason: self.reason }
    }
}

impl Wire for store::Approval {
    type Form = v1::Approval;

    fn wire(self) -> v1::Approval {
        v1::Approval {
            is_offer: cadre_engine::is_offer(&self),
            id: self.id,
            run_id: self.run,
            from_chat: self.from_chat,
            origin: Some(self.origin.wire()),
            kind: self.kind.wire(),
            prompt: self.prompt,
            state: self.state.wire(),
            answer: self.answer,
            asked_at: Some(self.asked_at.wire()),
            answered_at: self.answered_at.wire(),
        }
    }
}

impl Wire for store::Schedule {
    type Form = v1::Schedule;

    fn wire(self) -> v1::Schedule {
        v1::Schedule {
            id: self.id,
            cron: self.cron,
            zone: self.zone,
            org: if self.org.is_empty() { self.request.org_origin } else { self.org },
            goal: self.request.goal,
            project: self.request.project.as_deref().wire().unwrap_or_default(),
            next_at: Some(self.next_at.wire()),
            last_run_id: self.last_run.unwrap_or_default(),
            last_error: self.last_error.unwrap_or_default(),
        }
    }
}
