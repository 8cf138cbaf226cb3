mod bench;
mod bugs;
mod models;
mod orgs;
mod results;
mod runner;
mod score;

use std::process::ExitCode;

use clap::{Args, value_parser};

use self::bench::Bench;
use self::bugs::BUGS;
use self::models::Model;
use self::results::Results;
use self::runner::Runner;
use crate::args::Format;
use crate::cli::examples;
use crate::error::{Error, Result};
use crate::term::format::plural;
use crate::term::{Line, Table, bold, out, plain, prompt, row};
use crate::{api, daemon};

/// Try your models on a few small bugs, and see which fixes most
#[derive(Args)]
#[command(after_help = examples(&[
    "trial",
    "trial groq/openai/gpt-oss-120b qwen3 --bugs 10 --allow-exec --json",
]))]
pub(crate) struct Trial {
    /// `provider/model`, or a bare name; every model that can serve if none is named
    #[arg(value_name = "MODEL")]
    models: Vec<String>,
    /// How many bugs each model gets, up to 10
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=BUGS.len() as i64))]
    bugs: u8,
    /// The most model calls for each bug
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..))]
    calls: u32,
    /// Run the models' code without asking
    #[arg(long)]
    allow_exec: bool,
    /// Run the models' code with no sandbox, with all your own access
    #[arg(long)]
    no_sandbox: bool,
    #[command(flatten)]
    format: Format,
}

impl Trial {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let client = daemon::connect().await?;
        let providers = daemon::hand_over_keys(&client).await?.providers;
        let models = models::select(&providers, &self.models)?;
        let request = api::GetOrgRequest { org: Some(api::OrgRef::named("solo")) };
        let solo = client.orgs().get_org(request).await?.into_inner().source;
        out::notes(self.cost(&models));
        self.ask_permission()?;

        let runner = Runner::new(&client, self.no_sandbox, !self.format.json);
        let bench = Bench::set_up(&runner).await?;
        let mut scores = Vec::new();
        for model in models.into_iter().take_while(|_| !runner.is_interrupted()) {
            let org = orgs::contestant(&solo, &model.id(), self.calls.into())?;
            scores.push(bench.score(model, org, &BUGS[..self.bugs.into()]).await);
        }

        let has_measured = scores.iter().any(|score| score.totals().tried > 0);
        let results = Results::of(&mut scores, models::first_priority(&providers));
        self.format.print(|| &results, || results.lines())?;
        Ok(super::exit_code(has_measured && !runner.is_interrupted()))
    }

    fn cost(&self, models: &[Model]) -> Vec<Line> {
        let (bugs, calls) = (u64::from(self.bugs), u64::from(self.calls));
        let most = format!("at most {}", plural(bugs * calls, "request"));
        let mut table = Table::headless();
        for model in models {
            table.push([row!["  ", bold(model.id())], plain(&most)]);
        }
        let (bugs, calls) = (plural(bugs, "bug"), plural(calls, "call"));
        let heading = plain(format!("Each model gets {bugs}, and up to {calls} for each:"));
        [vec![heading], table.lines(), vec![Line::default()]].concat()
    }

    /// Asked once here, so that each of the many runs need not ask again.
    fn ask_permission(&self) -> Result {
        let place = if self.no_sandbox { " with no sandbox" } else { "" };
        let question =
            format!("May the tests run{place}? They execute code that the models write.");
        if self.allow_exec || (prompt::is_possible() && prompt::agrees(&question)) {
            return Ok(());
        }
        Err(Error::new(
            "nothing was spent: a trial needs permission to run the code that models write",
        )
        .hint("add --allow-exec to give it"))
    }
}
