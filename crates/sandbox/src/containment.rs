//! The kinds of containment, and finding one that works on this machine.

use std::time::Duration;

use tokio::sync::OnceCell;

use crate::{Access, ContainerSpec, Environment, Job};

#[derive(Clone, Debug, PartialEq)]
pub enum Containment {
    Bubblewrap,
    Landlock,
    Seatbelt,
    Container(ContainerSpec),
    /// No protection. Only ever the owner's explicit choice: [`detect`] never returns it.
    Bare,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preference {
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
}

impl Containment {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "landlock",
            Self::Seatbelt => "seatbelt",
            Self::Container(spec) => spec.engine.program(),
            Self::Bare => "bare",
        }
    }

    /// One line for `doctor`: what this protects, and what it costs.
    pub fn describe(&self) -> String {
        const FILES: &str = "checks see only the worktree, system folders and toolchains";
        match self {
            Self::Bubblewrap => {
                format!("bubblewrap: {FILES}, and have their own loopback but no outside network")
            }
            Self::Landlock => format!(
                "Landlock with seccomp: {FILES}, and have no network at all, not even loopback"
            ),
            Self::Seatbelt => {
                format!("Seatbelt: {FILES}, and have no network at all, not even loopback")
            }
            Self::Container(spec) => {
                format!("{}: checks run in {} and see only the worktree", spec.engine, spec.image)
            }
            Self::Bare => {
                "no sandbox: checks can reach all of your files and the network".to_owned()
            }
        }
    }
}

const BARE_FIX: &str =
    "To run checks with no sandbox, set `settings.sandbox.mode: off` in config.yaml.";

/// The best sandbox that really runs a command here, or why there is none and what to do.
///
/// A sandbox that works is probed once. One that does not is tried again, as it may have been installed since.
pub async fn detect(preference: Preference) -> Result<Containment, String> {
    static BUBBLEWRAP: OnceCell<()> = OnceCell::const_new();
    static LANDLOCK: OnceCell<()> = OnceCell::const_new();
    static SEATBELT: OnceCell<()> = OnceCell::const_new();
    let (bubblewrap, landlock) =
        ((Containment::Bubblewrap, &BUBBLEWRAP), (Containment::Landlock, &LANDLOCK));
    let candidates = match preference {
        Preference::Bubblewrap => vec![bubblewrap],
        Preference::Landlock => vec![landlock],
        Preference::Auto if cfg!(target_os = "linux") => vec![bubblewrap, landlock],
        Preference::Auto if cfg!(target_os = "macos") => vec![(Containment::Seatbelt, &SEATBELT)],
        Preference::Auto => {
            return Err(format!(
                "Cadre has no sandbox for {}. Use WSL, or give the check `runner: docker`. {BARE_FIX}",
                std::env::consts::OS
            ));
        }
    };
    let mut reasons = Vec::new();
    for (containment, proven) in candidates {
        match proven.get_or_try_init(|| probe(&containment)).await {
            Ok(()) => return Ok(containment),
            Err(reason) => reasons.push(reason),
        }
    }
    Err(format!("no sandbox works here: {}. {BARE_FIX}", reasons.join("; ")))
}

async fn probe(containment: &Containment) -> Result<(), String> {
    let workdir = tempfile::tempdir()
        .map_err(|error| format!("no temporary folder can be made ({error})"))?;
    let job = Job {
        argv: ["/bin/sh", "-c", ": > probe"].map(String::from).into(),
        workdir: workdir.path().to_owned(),
        env: Environment::new(),
        timeout: Duration::from_secs(60),
        access: Access { write: vec![workdir.path().to_owned()], ..Access::default() },
    };
    match crate::run(containment, &job).await {
        Ok(finished) if finished.exit.success() => Ok(()),
        Ok(finished) => {
            Err(format!("{} failed a trial run ({})", containment.name(), finished.output.trim()))
        }
        Err(error) => Err(error.to_string()),
    }
}
