//! What must hold once the runs have ended, whatever was done to them.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use cadre_tests::*;
use serde_json::Value;

use crate::job;
use crate::model::{Question, mark_in};
use crate::world::World;

/// How long processes that were told to end may take over it.
const LAST_BREATH: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Breach {
    RunLost,
    /// It is stuck, or has ended other than `succeeded`.
    RunUnfinished,
    PaidAgain,
    EventLost,
    LimitExceeded,
    FileDamaged,
    StrayProcess,
    CheckoutChanged,
}

pub(crate) struct Audit<'a> {
    world: &'a World,
    /// Folders were removed, so an agent may have had to redo what it had not committed.
    work_was_destroyed: bool,
    found: Vec<(Breach, String)>,
    /// The numbers of the replies that the runs' events show.
    stored: Vec<usize>,
}

impl<'a> Audit<'a> {
    pub(crate) fn of(world: &'a World) -> Self {
        Self { world, work_was_destroyed: false, found: Vec::new(), stored: Vec::new() }
    }

    pub(crate) fn allowing_for_destroyed_work(self) -> Self {
        Self { work_was_destroyed: true, ..self }
    }

    #[track_caller]
    pub(crate) fn assert_clean(self, occasion: &str) {
        let World { cadre, runs, .. } = self.world;
        let found: Vec<_> =
            self.breaches().iter().map(|(it, how)| format!("{it:?}: {how}")).collect();
        if !found.is_empty() {
            // One that has not ended could be watched for ever.
            let ended = runs.iter().filter(|run| {
                cadre.ctl(&["show", run, "--json"]).stdout.contains(r#""ended_at": ""#)
            });
            ended.for_each(|run| eprintln!("{}", cadre.ctl(&["watch", run]).stdout));
            panic!("{occasion}:\n{}", found.join("\n"));
        }
    }

    pub(crate) fn breaches(mut self) -> Vec<(Breach, String)> {
        for run in &self.world.runs {
            self.run(run);
        }
        self.payments();
        self.repository();
        self.processes();
        let refusals = self.world.scarce.refusals();
        self.require(refusals == 0, Breach::LimitExceeded, format!("{refusals} refusals"));
        self.found
    }

    fn require(&mut self, holds: bool, breach: Breach, detail: String) {
        self.found.extend((!holds).then_some((breach, detail)));
    }

    fn run(&mut self, id: &str) {
        let shown = self.world.cadre.ctl(&["show", id, "--json"]);
        if shown.code != Some(0) {
            return self.found.push((Breach::RunLost, shown.to_string()));
        }
        let run = shown.json();
        if run["status"] != "succeeded" {
            let detail = format!("{id} is {}: {} {}", run["status"], run["error"], run["wait"]);
            return self.found.push((Breach::RunUnfinished, detail));
        }
        self.events(id, &run);
        self.files(id, run["branch"].as_str().unwrap());
    }

    fn events(&mut self, id: &str, run: &Value) {
        let log = self.world.cadre.ctl(&["watch", id, "--json"]).succeeds().stdout;
        let (earlier, mut logged_commits) = (self.stored.len(), Vec::new());
        for event in log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let data = &event["data"];
            if event["kind"] == "replied" {
                let mark = mark_in(data["text"].as_str().unwrap());
                self.require(mark.is_some(), Breach::PaidAgain, format!("{id} took up {event}"));
                self.stored.extend(mark.map(|(number, _)| number));
            }
            if event["kind"] == "committed" {
                logged_commits.push(data["id"].as_str().unwrap().to_owned());
            }
            // The model's calls are all good, so a tool can only have tripped over a bad file.
            // Checks also run after each edit, before the work is done.
            let is_midway = event["step"].as_str().is_some_and(|step| step.ends_with("/build"));
            let has_failed = data["refusal"].is_string()
                || (data["passed"] == false && event["step"] != "@baseline" && !is_midway);
            let is_fine = !has_failed || self.work_was_destroyed;
            self.require(is_fine, Breach::FileDamaged, format!("{id} met {event}"));
        }
        let (billed, stored) = (&run["totals"]["calls"], self.stored.len() - earlier);
        let detail = format!("{id} counts {billed} calls for {stored} replies");
        self.require(*billed == stored, Breach::PaidAgain, detail);

        let range = format!("main..{}", run["branch"].as_str().unwrap());
        for commit in self.world.repo.git(&["rev-list", "--no-merges", &range]).lines() {
            let times = logged_commits.iter().filter(|it| *it == commit).count();
            let detail = format!("{id} logged {commit} {times} times");
            self.require(times == 1 || self.work_was_destroyed, Breach::EventLost, detail);
        }
    }

    /// A reply that was stored, or acted on, is the last that its question ever got.
    fn payments(&mut self) {
        let asked = self.world.model.asked().clone();
        let acted_on = asked.iter().filter_map(|question| question.follows);
        for number in acted_on.chain(self.stored.clone()).collect::<BTreeSet<_>>() {
            let question: &Question = &asked[number];
            // A merge that was destroyed is made again, and conflicts again.
            let may_recur = self.work_was_destroyed && question.role == "resolver";
            let is_last = !asked[number + 1..].contains(question);
            self.require(is_last || may_recur, Breach::PaidAgain, format!("{question:?}"));
            let is_fine = !question.has_lost_work || self.work_was_destroyed;
            self.require(is_fine, Breach::FileDamaged, format!("{question:?}"));
        }
    }

    fn files(&mut self, id: &str, branch: &str) {
        let repo = &self.world.repo;
        let changed = repo.changed_on(branch);
        // A lane that was held up starts from the other's work, and signs after it.
        let shown = |name| repo.show(branch, name).replace("right\nleft", "left\nright");
        let is_delivered = changed == job::delivered().map(|(name, _)| name)
            && job::delivered().iter().all(|(name, text)| shown(name) == text.trim());
        if !is_delivered {
            let diff = repo.git(&["diff", "main", branch]).replace("+Ballast.\n", "");
            self.found.push((Breach::FileDamaged, format!("{branch} is wrong:\n{diff}")));
        }

        let objects = repo.git(&["rev-list", "--objects", &format!("main..{branch}")]);
        for (blob, name) in objects.lines().filter_map(|line| line.split_once(' ')) {
            let is_whole = |text: String| text.ends_with("END") && !text.contains("<<<<<<<");
            let is_fine = !name.ends_with(".txt") || is_whole(repo.git(&["show", blob]));
            self.require(is_fine, Breach::FileDamaged, format!("{branch} had a broken {name}"));
        }
        let folder = self.world.folder_of(id);
        if self.work_was_destroyed && !folder.join("workspace").exists() {
            return;
        }
        let workspace = folder.join("workspace").display().to_string();
        let unclean = repo.git(&["-C", &workspace, "status", "--porcelain", "--ignored"]);
        self.require(unclean.is_empty(), Breach::FileDamaged, format!("{workspace}: {unclean}"));
        let mut litter = files_under(&folder);
        litter.retain(|file| !file.starts_with(&workspace) && !file.ends_with("REPORT.md"));
        self.require(litter.is_empty(), Breach::FileDamaged, format!("left behind: {litter:?}"));
    }

    fn repository(&mut self) {
        let World { repo, owners_state, .. } = self.world;
        let state = repo.owners_state();
        self.require(state == *owners_state, Breach::CheckoutChanged, format!("{state:?}"));
        // It panics if the repository is unsound.
        repo.git(&["fsck", "--no-dangling"]);
        let mut locks = files_under(repo.file(".git"));
        locks.retain(|file| file.extension().is_some_and(|it| it == "lock"));
        self.require(locks.is_empty(), Breach::FileDamaged, format!("left behind: {locks:?}"));
    }

    fn processes(&mut self) {
        let (daemon, began) = (self.world.cadre.daemon(), Instant::now());
        let folders = [&self.world.cadre.file(""), Path::new(self.world.repo.path())];
        let strays = wait_for("processes to end", || {
            let mut strays = folders.map(processes_in).concat();
            strays.retain(|process| *process != daemon);
            (strays.is_empty() || began.elapsed() > LAST_BREATH).then_some(strays)
        });
        let named = strays.iter().map(|it| read(format!("/proc/{}/cmdline", it.0)));
        self.found.extend(named.map(|command| (Breach::StrayProcess, command)));
    }
}

#[test]
fn every_check_can_fail() {
    let mut world = World::new();
    let (store, early_store) = (world.cadre.home().join("store.redb"), world.cadre.file("early"));
    world.model.spoil(|question| question.follows.map(|_| Mischief::Hang));
    world.start_daemon();
    world.start_run();
    world.start_run();
    wait_until("both runs to hang", || world.model.asked().len() == 4);
    world.cadre.ctl(&["pause", &world.runs[1]]).succeeds();
    world.kill_daemon();
    std::fs::copy(&store, &early_store).unwrap();

    // A store that forgets loses a run, pays again and overspends.
    world.model.spoil(|question| (question.role == "judge").then_some(Mischief::Hang));
    world.start_daemon();
    world.start_run();
    wait_until("the day's calls to be spent", || {
        world.model.asked().iter().filter(|question| question.role == "judge").count() == 2
    });
    world.kill_daemon();
    std::fs::copy(&early_store, &store).unwrap();
    world.model.behave();
    world.start_daemon();
    world.cadre.ctl(&["watch", &world.runs[0]]).succeeds();
    write(world.folder_of(&world.runs[0]).join("workspace/large.txt"), "Ball");
    write(world.repo.file("shared.txt"), "both\n");
    let _stray = world.cadre.spawn_program(Path::new("sleep"), &["600"]);

    let found = Audit::of(&world).breaches();
    let kinds: BTreeSet<_> = found.iter().map(|(breach, _)| *breach).collect();
    use Breach::*;
    let all = [
        RunLost,
        RunUnfinished,
        PaidAgain,
        EventLost,
        LimitExceeded,
        FileDamaged,
        StrayProcess,
        CheckoutChanged,
    ];
    assert_eq!(kinds, all.into(), "{found:#?}");
}
