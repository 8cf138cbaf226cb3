//! One job: start a run or take one from the shelf, work on it, and deliver what there is.

use cadre_client::v1::{self, RunStatus};
use jiff::{SignedDuration, Timestamp};
use secrecy::{ExposeSecret, SecretString};

use crate::api::{GitHub, PullRequest};
use crate::daemon::Daemon;
use crate::encryption::SHORTEST_SECRET;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::settings::Settings;
use crate::shelf::{self, Slot, Ticket};
use crate::snapshot::Camera;
use crate::trigger::Request;
use crate::{follow, runner, wording, workflows};

/// What a claim allows beyond the time limit, for winding down and saving.
const CLAIM_MARGIN: SignedDuration = SignedDuration::from_mins(30);

pub(crate) struct Job {
    settings: Settings,
    github: GitHub,
}

impl Job {
    pub(crate) fn new(settings: Settings) -> Result<Self> {
        Ok(Self { github: GitHub::new(&settings)?, settings })
    }

    pub(crate) async fn run(&self) -> Result {
        let Settings { event, goal, issue, .. } = &self.settings;
        match event.request(goal.as_deref()) {
            Request::Nothing => decline(
                "The event is no `cadre` label or `/cadre` comment on an issue, and no `goal` was given.",
            ),
            Request::Continue { early } => self.carry_on(early).await,
            Request::Start { goal } => {
                if !event.is_from_insider() && !self.github.can_write(&event.actor).await? {
                    return decline(&format!("{} may not start runs here.", event.actor));
                }
                let issue = issue.or(event.issue_number());
                let outcome = self.start(goal, issue).await;
                if let Err(error) = &outcome {
                    let cause = wording::inert(&error.to_string());
                    self.tell(issue, &format!("Cadre's job failed: {cause}")).await;
                }
                outcome
            }
        }
    }

    async fn start(&self, goal: String, issue: Option<u64>) -> Result {
        let (settings, git) = (&self.settings, &Git::open(&self.settings)?);
        let is_twin = |slot: &Slot| slot.ticket.is_for(issue, &goal) && !slot.is_locked();
        if let Some(Slot { ticket, .. }) = shelf::list(git)?.into_iter().find(is_twin) {
            return decline(&format!("Run {} is already working on this.", ticket.run_id));
        }
        let base_branch = match &settings.base {
            Some(base) => base.clone(),
            None => self.github.describe().await?.default_branch,
        };
        let base_commit = git.fetch_branch(&base_branch)?;
        git.set_author(&settings.author)?;
        let camera = Camera::set_up(git, &settings.home)?;
        let daemon = Daemon::start(settings).await?;
        let secrets = self.secrets(&daemon).await?;
        let run = self.admit(&daemon, &goal, &base_commit).await?;
        let slot = Slot::new(Ticket {
            run_id: run.id,
            goal: Ticket::digest_of(&goal),
            issue,
            author: settings.author.clone(),
            base_branch,
            branch: run.project.unwrap_or_default().branch,
            tip: base_commit.clone(),
            base_commit,
            folders: self.folders(),
            due: Timestamp::now(),
            claimed_until: None,
            wrapped_keys: Vec::new(),
        });
        self.work(git, &camera, daemon, slot, &secrets, 0).await
    }

    async fn admit(&self, daemon: &Daemon, goal: &str, base: &str) -> Result<v1::Run> {
        let Settings { org, allow_exec, workspace, .. } = &self.settings;
        let exec = if *allow_exec { v1::ExecPolicy::Allowed } else { v1::ExecPolicy::Unspecified };
        let spec = v1::RunSpec {
            org: Some(v1::OrgRef::from_argument(org).map_err(Error::io("read", org))?),
            goal: goal.to_owned(),
            project: workspace.display().to_string(),
            base: base.to_owned(),
            // Earlier steps may have installed things there.
            allow_dirty: true,
            exec: exec.into(),
            auto_approve: true,
            environment: Some(daemon.environment.clone()),
            ..Default::default()
        };
        let started =
            daemon.client.runs().start_run(v1::StartRunRequest { spec: Some(spec) }).await;
        Ok(started?.into_inner().run.unwrap_or_default())
    }

    async fn carry_on(&self, early: bool) -> Result {
        let (settings, git, now) = (&self.settings, &Git::open(&self.settings)?, Timestamp::now());
        let is_ready = |Slot { ticket, .. }: &Slot| {
            (early || ticket.due <= now) && ticket.claimed_until.is_none_or(|until| until <= now)
        };
        let ready = shelf::list(git)?.into_iter().filter(is_ready);
        let (locked, ready): (Vec<_>, Vec<_>) = ready.partition(Slot::is_locked);
        let locked: Vec<_> = locked.iter().map(wording::locked).collect();
        let Some(mut slot) = ready.into_iter().next() else {
            if !locked.is_empty() {
                return Err(Error::Workflow(locked.join("\n")));
            }
            runner::log("no parked run is due");
            return Ok(());
        };
        locked.iter().for_each(|text| runner::annotate("warning", text));
        git.set_author(&slot.ticket.author)?;
        let until = (now + CLAIM_MARGIN).checked_add(settings.time_limit);
        slot.claim(git, until.unwrap_or(Timestamp::MAX))?;
        let Ticket { run_id, folders, tip, .. } = &slot.ticket;
        if *folders != self.folders() {
            return Err(Error::Workflow(format!(
                "Run {run_id} began in {folders:?}, and needs a runner with the same folders."
            )));
        }
        let camera = Camera::set_up(git, &settings.home)?;
        camera.restore(&slot.load(git)?)?;
        git.text(&["update-ref", &slot.ticket.branch_ref(), tip])?;

        let daemon = Daemon::start(settings).await?;
        let secrets = match self.secrets(&daemon).await {
            Ok(secrets) => secrets,
            // The claim ends, so that the first job after the workflow is mended can carry on.
            Err(error) => return slot.claim(git, now).and(Err(error)),
        };
        let state = follow::get(&daemon.client, run_id).await?;
        // One that has ended is here only to be delivered.
        if !state.run.unwrap_or_default().status().has_ended() {
            let (run_id, environment) = (run_id.clone(), Some(daemon.environment.clone()));
            let request = v1::ResumeRunRequest { run_id, environment, ..Default::default() };
            daemon.client.runs().resume_run(request).await?;
        }
        self.work(git, &camera, daemon, slot, &secrets, state.last_seq).await
    }

    async fn work(
        &self,
        git: &Git,
        camera: &Camera<'_>,
        daemon: Daemon,
        mut slot: Slot,
        secrets: &[SecretString],
        after_seq: u64,
    ) -> Result {
        let run_id = &slot.ticket.run_id;
        runner::set_output("run-id", run_id)?;
        let state =
            follow::follow(&daemon.client, run_id, after_seq, self.settings.time_limit).await;
        daemon.stop().await;
        // A run that was stopped at once has no branch yet.
        if let Ok(tip) = git.text(&["rev-parse", "--verify", &slot.ticket.branch_ref()]) {
            slot.ticket.tip = tip;
        }
        let save = |slot: &mut Slot, due| {
            slot.save(git, camera.take(&slot.ticket.base_commit, &slot.ticket.tip)?, secrets, due)
        };
        let (run, report) = match state {
            Ok(state) => (state.run.unwrap_or_default(), state.report.unwrap_or_default()),
            Err(error) => return save(&mut slot, Timestamp::now()).and(Err(error)),
        };
        let is_first_job = !slot.is_saved();

        if !run.status().has_ended() {
            runner::set_output("status", "parked")?;
            let due = follow::due(&run).unwrap_or_else(Timestamp::now);
            save(&mut slot, due)?;
            let text = wording::parked(&run, due, push_so_far(git, &slot.ticket)?);
            runner::log(&text);
            self.tell(slot.ticket.issue.filter(|_| is_first_job), &text).await;
            return runner::add_summary(&text);
        }

        runner::set_output("status", &run.status().word())?;
        if let Some(evidence) = run.evidence().word() {
            runner::set_output("evidence", evidence)?;
        }
        // If this job died while delivering, the next would otherwise pay for its work again.
        if !is_first_job {
            save(&mut slot, Timestamp::now())?;
        }
        match self.deliver(git, &slot.ticket, &run, &report).await {
            Ok(()) => slot.clear(git),
            Err(error) => {
                if is_first_job {
                    save(&mut slot, Timestamp::now())?;
                }
                runner::annotate(
                    "notice",
                    "The work is saved; the next scheduled job delivers it.",
                );
                Err(error)
            }
        }
    }

    async fn deliver(
        &self,
        git: &Git,
        ticket: &Ticket,
        run: &v1::Run,
        report: &v1::Report,
    ) -> Result {
        let mut text = wording::report(&report.markdown);
        runner::add_summary(&text)?;
        let (has_commits, mut has_caught_up) = (ticket.tip != ticket.base_commit, false);
        if has_commits {
            has_caught_up = workflows::push_result(git, ticket)?;
            runner::set_output("branch", &ticket.branch)?;
        }
        if has_commits && matches!(run.status(), RunStatus::Succeeded | RunStatus::Unapproved) {
            let pull = PullRequest {
                head: &ticket.branch,
                base: &ticket.base_branch,
                title: wording::title(run),
                body: wording::pull_request(run, report, ticket.issue, has_caught_up),
            };
            let url = self.github.publish(pull).await?;
            runner::set_output("pr-url", &url)?;
            let outcome = cadre_words::outcome(run.status(), run.evidence());
            text = format!("Run `{}` ended as **{outcome}**: {url}", run.id);
            runner::log(&text);
        }
        self.tell(ticket.issue, &text).await;
        Ok(())
    }

    /// What to encrypt the saved run with. Only a private repository may have nothing.
    async fn secrets(&self, daemon: &Daemon) -> Result<Vec<SecretString>> {
        let mut secrets = match &self.settings.state_key {
            Some(key) => vec![key.clone()],
            None => daemon.provider_keys().await?,
        };
        secrets.retain(|secret| secret.expose_secret().len() >= SHORTEST_SECRET);
        if secrets.is_empty() && !self.github.describe().await?.private {
            return Err(Error::Workflow(wording::NO_SECRET.to_owned()));
        }
        Ok(secrets)
    }

    /// A comment that is refused is no reason to fail, or to deliver again.
    async fn tell(&self, issue: Option<u64>, text: &str) {
        let Some(issue) = issue else { return };
        if let Err(error) = self.github.comment(issue, text).await {
            runner::annotate("warning", &error.to_string());
        }
    }

    fn folders(&self) -> [std::path::PathBuf; 2] {
        [self.settings.workspace.clone(), self.settings.home.path().to_owned()]
    }
}

/// Pushes a parked run's branch and returns its name, if it has commits and GitHub takes them.
fn push_so_far<'a>(git: &Git, ticket: &'a Ticket) -> Result<Option<&'a str>> {
    if ticket.tip == ticket.base_commit {
        return Ok(None);
    }
    if let Err(error) = git.push_branch(&ticket.branch, &ticket.tip) {
        let text = format!("The work is saved, and its branch is pushed when it ends. {error}");
        runner::annotate("warning", &text);
        return Ok(None);
    }
    runner::set_output("branch", &ticket.branch)?;
    Ok(Some(&ticket.branch))
}

fn decline(why: &str) -> Result {
    runner::annotate("notice", &format!("Nothing was started. {why}"));
    Ok(())
}
