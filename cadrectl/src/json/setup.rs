use jiff::Timestamp;

use super::{Tally, all, text};
use crate::api;
use crate::wire::time;

shapes! {
    Org(org: api::OrgSummary) {
        name: String = org.name.clone(),
        description: String = org.description.clone(),
        path: Option<String> = text(&org.path),
        built_in: bool = org.built_in,
        agents: Vec<String> = org.agents.clone(),
        rough_cost: Tally = Tally::from(&org.rough_cost),
        valid: bool = org.problems.is_empty(),
        problems: Vec<Problem> = all(&org.problems),
    }

    OrgDetail(shown: api::GetOrgResponse) {
        #[serde(flatten)]
        org: Option<Org> = shown.org.as_ref().map(Org::from),
        tree: String = shown.tree.clone(),
        source: String = shown.source.clone(),
    }

    Problem(problem: api::Problem) {
        file: String = problem.file.clone(),
        line: u32 = problem.line,
        column: u32 = problem.column,
        path: Option<String> = text(&problem.path),
        message: String = problem.message.clone(),
        suggestion: Option<String> = text(&problem.suggestion),
    }

    Fact(fact: api::Fact) {
        id: String = fact.id.clone(),
        scope: String = fact.scope.clone(),
        text: String = fact.text.clone(),
        tags: Vec<String> = fact.tags.clone(),
        pinned: bool = fact.pinned,
        private: bool = fact.private,
        date: Option<String> = text(&fact.date),
        approved_by: Option<String> = text(&fact.approved_by),
        source: Option<String> = text(&fact.source),
        pending: bool = fact.pending,
        approval_id: Option<String> = text(&fact.approval_id),
    }

    Schedule(schedule: api::Schedule) {
        id: String = schedule.id.clone(),
        cron: String = schedule.cron.clone(),
        zone: String = schedule.zone.clone(),
        org: String = schedule.org.clone(),
        goal: String = schedule.goal.clone(),
        project: Option<String> = text(&schedule.project),
        next_at: Option<Timestamp> = time(schedule.next_at),
        last_run_id: Option<String> = text(&schedule.last_run_id),
        last_error: Option<String> = text(&schedule.last_error),
    }

    DaemonStatus(status: api::GetStatusResponse) {
        version: String = status.version.clone(),
        pid: u32 = status.pid,
        home: String = status.home.clone(),
        socket: String = status.socket.clone(),
        started_at: Option<Timestamp> = time(status.started_at),
        running_runs: u32 = status.running_runs,
        parked_runs: u32 = status.parked_runs,
        waiting_runs: u32 = status.waiting_runs,
        queued_runs: u32 = status.queued_runs,
        schedules: u32 = status.schedules,
        providers: u32 = status.providers,
        config_error: Option<String> = text(&status.config_error),
        next_due_at: Option<Timestamp> = time(status.next_due_at),
    }

    Finding(finding: api::Finding) {
        subject: String = finding.subject.clone(),
        severity: String = finding.severity().word(),
        detail: String = finding.detail.clone(),
        fix: Option<String> = text(&finding.fix),
    }
}
