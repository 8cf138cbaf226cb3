//! What a job costs, with the same org file, project and model for both programs.

use std::path::Path;

use cadre_tests::{Cadre, Limit, Provider, Repo, Request, Script, binary};

use super::measure::timed;
use super::model;
use super::project::{Project, Rule};
use super::table::{Table, thousands, time};

const ORG: &str = "agents:
  - id: engineer
    role: Software engineer
    instructions: Read the code before you change it, and run the checks after each edit.
    tools: [list_files, read_file, search, edit_file, write_file, run_check]
    max_turns: 30
  - {id: reviewer, role: Code reviewer, tools: [read_file, search]}
budget: {max_calls: 150, max_tokens: 5000000}
workflow: {builder: engineer, task: '{goal}', checks: [all], reviewers: [reviewer], max_rounds: 4}
";

struct Job {
    name: &'static str,
    project: Project,
    /// The provider refuses a larger request. Neither program is told beforehand.
    window: Option<u64>,
}

const EIGHT_MODULES: Project = Project { modules: 8, rules_in_each: 12, bugs: 8 };
const JOBS: [Job; 4] = [
    Job { name: "1 bug", project: Project { modules: 3, rules_in_each: 6, bugs: 1 }, window: None },
    Job { name: "8 bugs in 8 modules", project: EIGHT_MODULES, window: None },
    Job {
        name: "4 bugs in a 1,000-line file",
        project: Project { modules: 1, rules_in_each: 125, bugs: 4 },
        window: None,
    },
    Job { name: "8 bugs, 8,000-token window", project: EIGHT_MODULES, window: Some(8000) },
];

pub(super) fn measure(peer: Option<&Path>) -> Table {
    let heads =
        &["Job", "Program", "Bugs fixed", "Calls", "Prompt tokens", "Largest prompt", "Time"];
    let mut table = Table::new("Jobs", heads);
    for job in &JOBS {
        // cadre-ai has no sandbox to compare with.
        job.run(&mut table, "Cadre", &binary("cadrectl"), &["--no-sandbox"]);
        if let Some(peer) = peer {
            job.run(&mut table, "cadre-ai", peer, &[]);
        }
    }
    table
}

impl Job {
    fn run(&self, table: &mut Table, label: &str, program: &Path, flags: &[&str]) {
        let (repo, provider) = (self.project.repo(), self.provider());
        let user = Cadre::using(&provider);
        user.add_org("menders", ORG);
        let typed = ["run", "menders", Repo::GOAL, "--project", repo.path(), "--allow-exec"];
        let mut command = user.command(program, &[&typed, flags].concat());

        let (output, took) = timed(|| command.output().unwrap());

        assert!(provider.calls() > 0, "{label} made no call: {output:?}");
        let ending = if output.status.success() { "" } else { ", failed" };
        let prompts: Vec<u64> = provider.requests().iter().map(Request::tokens).collect();
        table.row(&[
            &self.name,
            &label,
            &format!("{} of {}{ending}", self.fixed_in(&repo), self.project.bugs),
            &prompts.len(),
            &thousands(prompts.iter().sum()),
            &thousands(prompts.iter().copied().max().unwrap()),
            &time(took),
        ]);
    }

    fn provider(&self) -> Provider {
        let wrong_rules = self.project.wrong_rules();
        let script = Script::default().rule(move |asked| Some(model::reply(asked, &wrong_rules)));
        let limits = self.window.map(Limit::Window).into_iter();
        limits.fold(Provider::playing(script), Provider::enforcing)
    }

    /// Counted on the branch that was delivered, whatever the program says.
    fn fixed_in(&self, repo: &Repo) -> usize {
        let branch = repo.git(&["for-each-ref", "--format=%(refname)", "refs/heads/cadre"]);
        let is_fixed = |rule: &&Rule| {
            !branch.is_empty() && repo.show(&branch, &rule.path()).contains(&rule.right_line())
        };
        self.project.wrong_rules().iter().filter(is_fixed).count()
    }
}
