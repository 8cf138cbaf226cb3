//! Builder, checks, reviewers, and round again until the work is accepted.

use cadre_org::{Agent, MemoryRole, ReviewLoop, ReviewRule};
use cadre_store::{Background, CheckResult, EventKind, Review};
use serde::{Deserialize, Serialize};

use super::gate::Gate;
use super::{Output, review};
use crate::agent::{Assignment, Work, background, is_writer};
use crate::halt::Flow;
use crate::run::Scope;
use crate::text::headline;
use crate::{checks, prompts};

/// A builder that has changed nothing in this many rounds of rework will not in the next.
const IDLE_ROUNDS: usize = 2;

pub(super) async fn run(
    scope: &Scope<'_>,
    step: &ReviewLoop,
    task: String,
    title: &str,
) -> Flow<Output> {
    let reviewers = step.reviewers.iter().map(|id| scope.run.agent(id)).collect::<Flow<_>>()?;
    let job = Loop {
        builder: scope.run.agent(&step.builder)?,
        title: headline(if title.is_empty() { &task } else { title }, 72),
        task,
        background: Vec::new(),
        role: MemoryRole::Builder,
        gate: Gate::strict(scope, &step.checks),
        reviewers,
        rule: step.rule,
        rounds: step.max_rounds,
    };
    job.run(scope).await
}

pub(super) struct Loop<'a> {
    pub(super) builder: &'a Agent,
    pub(super) task: String,
    pub(super) title: String,
    pub(super) background: Vec<Background>,
    pub(super) role: MemoryRole,
    pub(super) gate: Gate<'a>,
    pub(super) reviewers: Vec<&'a Agent>,
    pub(super) rule: ReviewRule,
    pub(super) rounds: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Round {
    work: Work,
    checks: Vec<CheckResult>,
    /// Empty if a check failed: no one is paid to review that.
    reviews: Vec<Review>,
    passed: bool,
}

impl Loop<'_> {
    pub(super) async fn run(&self, scope: &Scope<'_>) -> Flow<Output> {
        let start = match scope.unaccepted_since {
            _ if self.reviewers.is_empty() => String::new(),
            Some(commit) => commit.to_owned(),
            None => scope.child("@start").once(scope.site.snapshot()).await?,
        };
        let mut rounds: Vec<Round> = Vec::new();
        for number in 1..=self.rounds {
            let place = scope.child(format!("round-{number}"));
            let round = place.once(self.round(&place, &start, &rounds)).await?;
            let ended =
                EventKind::RoundEnded { round: number, rounds: self.rounds, passed: round.passed };
            place.announce(&self.builder.id, ended).await?;
            let is_over = round.passed || round.checks.iter().any(checks::was_refused);
            rounds.push(round);
            if is_over || self.is_idle(&rounds) {
                break;
            }
        }
        let last = rounds.pop().unwrap_or_default();
        let left = if last.passed { Vec::new() } else { vec![self.shortfall(&last)] };
        Ok(Output { text: last.work.text, left, reviews: last.reviews })
    }

    fn is_idle(&self, rounds: &[Round]) -> bool {
        let rework = rounds.iter().skip(1).rev();
        is_writer(self.builder)
            && rework.take_while(|round| !round.work.changed).count() >= IDLE_ROUNDS
    }

    async fn round(&self, scope: &Scope<'_>, start: &str, earlier: &[Round]) -> Flow<Round> {
        let work = self.assignment(scope, earlier.last()).carry_out(scope.child("build")).await?;
        let checks = self.gate.run(scope).await?;
        if !self.gate.admits_all(&checks) {
            return Ok(Round { work, checks, reviews: Vec::new(), passed: false });
        }
        if self.reviewers.is_empty() {
            let passed = !checks.is_empty() || !work.gave_up;
            return Ok(Round { work, checks, reviews: Vec::new(), passed });
        }
        let builds = earlier.iter().map(|round| &round.work).chain([&work]);
        let submission = review::Submission {
            task: &self.task,
            title: &self.title,
            evidence: self.evidence(scope, start, &work, &checks).await?,
            families: builds.flat_map(|work| work.families.clone()).collect(),
        };
        let reviews = review::by_all(scope, &self.reviewers, &submission).await?;
        let passed = review::is_met(self.rule, &reviews);
        Ok(Round { work, checks, reviews, passed })
    }

    fn assignment(&self, scope: &Scope<'_>, last: Option<&Round>) -> Assignment<'_> {
        let (task, findings) = match last {
            None => {
                (self.task.clone(), checks::failures(&scope.site.known_results(&self.gate.checks)))
            }
            Some(round) => {
                let account = background("Your answer last time", &round.work.text);
                let objections = round.reviews.iter().filter_map(review::objection);
                let findings =
                    [account].into_iter().chain(objections).chain(checks::failures(&round.checks));
                (prompts::REWORK.fill(&[("task", &self.task)]), findings.collect())
            }
        };
        Assignment {
            memory_role: Some(self.role),
            will_be_reviewed: !self.reviewers.is_empty(),
            ..Assignment::new(self.builder, task)
        }
        .titled(&self.title)
        .given(self.background.iter().cloned().chain(findings))
    }

    /// Reviewers see what was done, not what the builder says of it, unless the words are the work.
    async fn evidence(
        &self,
        scope: &Scope<'_>,
        start: &str,
        work: &Work,
        checks: &[CheckResult],
    ) -> Flow<Vec<Background>> {
        let diff = scope.site.diff_since(start).await?;
        let should_have_written = is_writer(self.builder) && scope.run.project.is_some();
        let mut evidence = match diff.trim() {
            "" if should_have_written => vec![background("Changes", "No file was changed.")],
            "" => vec![background("The work", &work.text)],
            diff => review::by_file(diff),
        };
        let verdicts = checks.iter().map(|check| {
            let verdict =
                if check.passed { "passed" } else { "fails only as it did before this task" };
            format!("{}: {verdict}\n", check.name)
        });
        evidence.push(background("Checks", verdicts.collect::<String>()));
        Ok(evidence)
    }

    fn shortfall(&self, round: &Round) -> String {
        let failed = round.checks.iter().filter(|check| !self.gate.admits(check));
        let refused = round.reviews.iter().filter(|review| !review.approved);
        let reasons: Vec<_> = failed
            .map(|check| format!("check {} failed ({})", check.name, check.ending))
            .chain(refused.map(|it| format!("{} did not approve: {}", it.reviewer, it.summary)))
            .chain(round.work.gave_up.then(|| format!("{} got stuck", self.builder.id)))
            .collect();
        format!("\"{}\" was not accepted: {}", self.title, reasons.join("; "))
    }
}
