//! Builder, checks, reviewers, and round again until the work is accepted.

use cadre_agent::Work;
use cadre_agent::text::{clip, clip_middle, headline};
use cadre_org::{Agent, MemoryRole, ReviewLoop, ReviewRule};
use cadre_quota::ModelKey;
use cadre_store::{Background, CheckResult, EventKind, Review};
use serde::{Deserialize, Serialize};

use super::gate::Gate;
use super::patience::Patience;
use super::{Output, review};
use crate::halt::Flow;
use crate::host::{Assignment, background};
use crate::run::{Scope, is_writer};
use crate::{checks, prompts, step_keys};

/// A builder is shown this much of the diff so far, and of each earlier answer.
const DIFF_BYTES: usize = 8000;
const ANSWER_BYTES: usize = 400;
const ROUNDS_RECALLED: usize = 3;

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
        let writes = is_writer(self.builder);
        let start = match scope.unaccepted_since {
            _ if self.reviewers.is_empty() && !(writes && self.rounds > 1) => String::new(),
            Some(commit) => commit.to_owned(),
            None => scope.child(step_keys::START).once(scope.folder.snapshot()).await?,
        };
        let baseline: Option<Vec<_>> = scope.run_wide(step_keys::BASELINE).stored().await?;
        let max_turns = self.builder.max_turns as usize;
        let mut patience = Patience::new(max_turns, writes, &baseline.unwrap_or_default());
        let (mut rounds, mut failed_models) = (Vec::<Round>::new(), Vec::new());
        for number in 1..=self.rounds {
            let place = scope.child(step_keys::round(number));
            let round = async {
                let mut build = self.assignment(&place, &start, &rounds).await?;
                build.task.max_turns = max_turns.min(patience.turns_left());
                build.task.failed_models.clone_from(&failed_models);
                self.round(&place, build, &start, &rounds).await
            };
            let round = place.once(round).await?;
            let ended =
                EventKind::RoundEnded { round: number, rounds: self.rounds, passed: round.passed };
            place.announce(&self.builder.id, ended).await?;
            if let Some(reason) = &round.work.blocked {
                return Ok(Output::blocked(scope, &self.builder.id, &self.title, reason));
            }
            let is_over = round.passed || round.checks.iter().any(checks::was_refused);
            if !is_over && !patience.note(&round.work, &round.checks) {
                let (provider, model) = round.work.model.split_once('/').unwrap_or_default();
                failed_models.push(ModelKey { provider: provider.into(), model: model.into() });
            }
            rounds.push(round);
            if is_over || patience.exhausted().is_some() {
                break;
            }
        }
        let last = rounds.pop().unwrap_or_default();
        let reasons: Vec<_> =
            self.objections(&last).into_iter().chain(patience.exhausted()).collect();
        let left = format!("\"{}\" was not accepted: {}", self.title, reasons.join("; "));
        let left = Vec::from_iter((!last.passed).then_some(left));
        Ok(Output { left, reviews: last.reviews, ..Output::of(last.work.text) })
    }

    async fn round(
        &self,
        scope: &Scope<'_>,
        build: Assignment<'_>,
        start: &str,
        earlier: &[Round],
    ) -> Flow<Round> {
        let work = build.carry_out(scope.child(step_keys::BUILD)).await?;
        if work.blocked.is_some() {
            return Ok(Round { work, ..Round::default() });
        }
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

    async fn assignment(
        &self,
        scope: &Scope<'_>,
        start: &str,
        earlier: &[Round],
    ) -> Flow<Assignment<'_>> {
        let (task, findings) = match earlier.last() {
            None => (
                self.task.clone(),
                checks::failures(&scope.folder.known_results(&self.gate.checks)),
            ),
            Some(last) => {
                let mut findings = vec![self.attempts(earlier)];
                findings.extend(self.work_so_far(scope, start, last).await?);
                findings.extend(last.reviews.iter().filter_map(review::objection));
                findings.extend(checks::failures(&last.checks));
                (prompts::REWORK.fill(&[("task", &self.task)]), findings)
            }
        };
        let assignment = Assignment {
            memory_role: Some(self.role),
            will_be_reviewed: !self.reviewers.is_empty(),
            ..Assignment::new(self.builder, task)
        };
        Ok(assignment.titled(&self.title).given(self.background.iter().cloned().chain(findings)))
    }

    fn attempts(&self, earlier: &[Round]) -> Background {
        let described = (1..).zip(earlier).map(|(number, round @ Round { work, .. })| {
            let (why, answer) = (self.objections(round).join("; "), clip(&work.text, ANSWER_BYTES));
            let lines = [
                format!("Attempt {number}: {why}"),
                work.steps.clone(),
                format!("- said: {answer}"),
            ];
            lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
        });
        let latest: Vec<_> =
            described.skip(earlier.len().saturating_sub(ROUNDS_RECALLED)).collect();
        background("What was tried", latest.join("\n"))
    }

    /// The diff or, where the words are the work, the last answer.
    async fn work_so_far(
        &self,
        scope: &Scope<'_>,
        start: &str,
        last: &Round,
    ) -> Flow<Vec<Background>> {
        let writes = is_writer(self.builder);
        let diff = if writes { scope.folder.diff_since(start).await? } else { String::new() };
        Ok(match diff.trim() {
            "" if writes && scope.run.project.is_some() => {
                vec![background("Changes", "None so far.")]
            }
            "" => vec![background("Your answer last time", &last.work.text)],
            diff => {
                let mut files = review::by_file(diff);
                files.retain(|file| !file.text.is_empty());
                let share = DIFF_BYTES / files.len().max(1);
                files.iter_mut().for_each(|file| file.text = clip_middle(&file.text, share));
                files
            }
        })
    }

    /// Reviewers see what was done, not what the builder says of it, unless the words are the work.
    async fn evidence(
        &self,
        scope: &Scope<'_>,
        start: &str,
        work: &Work,
        checks: &[CheckResult],
    ) -> Flow<Vec<Background>> {
        let diff = scope.folder.diff_since(start).await?;
        let should_have_written = is_writer(self.builder) && scope.run.project.is_some();
        let mut evidence = match diff.trim() {
            "" if should_have_written => vec![background("Changes", "No file was changed.")],
            "" => vec![background("The work", &work.text)],
            diff => review::by_file(diff),
        };
        evidence.extend(review::inner_instructions(scope, start).await?);
        let verdicts = checks.iter().map(|check| {
            let verdict =
                if check.passed { "passed" } else { "fails only as it did before this task" };
            format!("{}: {verdict}\n", check.name)
        });
        evidence.push(background("Checks", verdicts.collect::<String>()));
        Ok(evidence)
    }

    fn objections(&self, round: &Round) -> Vec<String> {
        let failed = round.checks.iter().filter(|check| !self.gate.admits(check));
        let refused = round.reviews.iter().filter(|review| !review.approved);
        failed
            .map(|check| format!("check {} failed ({})", check.name, check.ending))
            .chain(refused.map(|it| format!("{} did not approve: {}", it.reviewer, it.summary)))
            .chain(round.work.gave_up.then(|| format!("{} got stuck", self.builder.id)))
            .collect()
    }
}
