use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Subcommand, ValueHint};

use crate::args::{Format, absolute};
use crate::cli::examples;
use crate::error::{Error, Result};
use crate::term::format::shell_word;
use crate::term::{Table, bold, dim, out, plain, row};
use crate::{api, daemon, json, view};

/// Set up and try the commands that judge a project
#[derive(Subcommand)]
#[command(after_help = examples(&["checks init", "checks init --project ../app --print", "checks run --json"]))]
pub(crate) enum Checks {
    /// Find the project's tests, and write .cadre/checks.yaml for them
    Init {
        /// A folder in the repository
        #[arg(long, value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
        project: PathBuf,
        /// Print the file instead of writing it
        #[arg(long)]
        print: bool,
    },
    /// Run the checks on the last commit as a run would, with no model
    Run {
        /// A folder in the repository
        #[arg(long, value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
        project: PathBuf,
        /// Check this branch, tag or commit instead of HEAD
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// Run checks with no sandbox, with all your own access
        #[arg(long)]
        no_sandbox: bool,
        #[command(flatten)]
        format: Format,
    },
}

impl Checks {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        match self {
            Self::Init { project, print } => init(project, print).await.map(|()| ExitCode::SUCCESS),
            Self::Run { project, base, no_sandbox, format } => {
                let client = daemon::connect().await?;
                let request = api::RunProjectChecksRequest {
                    project: absolute(&project)?,
                    base: base.unwrap_or_default(),
                    no_sandbox,
                    environment: Some(client.environment().await?),
                };
                let ran = client.runs().run_project_checks(request).await?.into_inner();
                format.print(|| json::ProjectChecks::from(&ran), || view::checks::results(&ran))?;
                let passed = ran.checks.iter().flat_map(|it| &it.result).all(|it| it.passed);
                Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
            }
        }
    }
}

async fn init(project: PathBuf, print: bool) -> Result {
    let client = daemon::connect().await?;
    let environment = Some(client.environment().await?);
    let request = api::GetProjectChecksRequest { project: absolute(&project)?, environment };
    let found = client.runs().get_project_checks(request).await?.into_inner();
    let file = Path::new(&found.root).join(".cadre").join("checks.yaml");
    if found.checks.is_empty() && !found.declared {
        return Err(Error::new(format!("found no tests in {}", found.root))
            .hint(format!("write {} yourself, like this:", file.display()))
            .hint("checks: [{name: tests, command: [make, test]}]"));
    }
    if print {
        out::document(&found.yaml);
        return Ok(());
    }
    if found.declared || file.symlink_metadata().is_ok() {
        return Err(Error::new(format!("{} already exists", file.display()))
            .hint("edit it, or remove it first"));
    }
    let folder = file.parent().unwrap_or(&project);
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(&file, &found.yaml))
        .map_err(Error::file("write", &file))?;

    let mut table = Table::headless();
    for check in &found.checks {
        // `{python}` is Cadre's placeholder, and would only look odd in quotes.
        let word = |word: &String| if word == "{python}" { word.clone() } else { shell_word(word) };
        let command: Vec<String> = check.command.iter().map(word).collect();
        table.push([row!["  ", bold(&check.name)], plain(command.join(" ")), dim(&check.evidence)]);
    }
    out::line(view::done(format!("Wrote {}", file.display())));
    out::lines(table.lines());
    out::line("Commit it: runs read it from the commit that they start on.");
    Ok(())
}
