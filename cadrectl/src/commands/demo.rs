use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use clap::{Args, ValueHint};

use crate::args::absolute;
use crate::cli::examples;
use crate::error::{Error, Result};
use crate::follow::Following;
use crate::term::{Line, bold, dim, out, row};
use crate::{api, daemon, git, view};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/demo_project.rs"));

/// Watch a team fix a small broken repository, with no key
#[derive(Args)]
#[command(after_help = examples(&["demo", "demo ./playground"]))]
pub(crate) struct Demo {
    /// A new or empty folder for the repository, instead of a temporary one
    #[arg(value_hint = ValueHint::DirPath)]
    folder: Option<PathBuf>,
}

impl Demo {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        build_daemon_if_under_cargo()?;
        let client = daemon::connect().await?;
        let folder = empty_folder(self.folder)?;
        git::init(&folder, FILES.iter().copied())?;
        let project = absolute(&folder)?;
        out::line(row!["Made a small repository with failing tests in ", bold(&project)]);
        out::line(dim(
            "The model is scripted. The daemon, the tools, the checks and git are the real ones.",
        ));

        let findings = super::doctor::diagnose(&client).await?;
        let no_sandbox = findings
            .iter()
            .any(|found| found.subject == "sandbox" && found.severity() != api::Severity::Ok);
        if no_sandbox {
            out::warn(
                "there is no sandbox here, so the demo's tests, which are Cadre's own, run without one",
            );
        }
        out::line(Line::default());
        let spec = api::RunSpec {
            org: Some(api::OrgRef::named("project-finisher")),
            goal: "Make the failing tests pass".to_owned(),
            project,
            exec: api::ExecPolicy::Allowed.into(),
            no_sandbox,
            auto_approve: true,
            demo: true,
            ..Default::default()
        };
        let code = super::run::start(&client, spec, &Following::default()).await?;
        out::lines(view::next_steps([(
            "provider add groq",
            "add a free key, and try a project of your own",
        )]));
        Ok(code)
    }
}

/// `cargo run -p cadrectl` builds only this package, so a fresh clone has no daemon beside it yet.
fn build_daemon_if_under_cargo() -> Result {
    let ours =
        env::var_os("CARGO_MANIFEST_DIR").filter(|folder| folder == env!("CARGO_MANIFEST_DIR"));
    let (Some(cargo), Some(package), Ok(program)) =
        (env::var_os("CARGO"), ours, env::current_exe())
    else {
        return Ok(());
    };
    let profile = match program.parent().and_then(Path::file_name) {
        Some(folder) if folder != "debug" => folder,
        _ => "dev".as_ref(),
    };
    let mut build = Command::new(cargo);
    build.args(["build", "-p", "cadred", "--profile"]).arg(profile);
    // `cargo run` describes this package in variables that would make build scripts run again.
    for (name, _) in env::vars_os().filter(|(name, _)| describes_package(name)) {
        build.env_remove(name);
    }
    match build.arg("--manifest-path").arg(Path::new(&package).join("Cargo.toml")).status() {
        Ok(status) if status.success() => Ok(()),
        _ => Err(Error::new("cannot build the daemon")
            .hint("try it yourself: cargo build --release -p cadred")),
    }
}

fn describes_package(variable: &OsStr) -> bool {
    ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"]
        .iter()
        .any(|start| variable.to_string_lossy().starts_with(start))
}

fn empty_folder(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let Some(folder) = chosen else {
        let made = tempfile::Builder::new().prefix("cadre-demo-").tempdir();
        return Ok(made.map_err(Error::file("make a folder in", &env::temp_dir()))?.keep());
    };
    let entries = fs::create_dir_all(&folder).and_then(|()| folder.read_dir());
    match entries.map_err(Error::file("create", &folder))?.next() {
        None => Ok(folder),
        Some(_) => Err(Error::new(format!("{} is not empty", folder.display()))
            .hint("name a new folder, or none")),
    }
}
