//! The kinds of containment, and finding one that works on this machine.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::OnceCell;

use crate::{Access, ContainerSpec, Environment, Job, Limits};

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

    /// One line on what checks can reach, given what the owner has `opened` to them.
    pub fn describe(&self, opened: &Access) -> String {
        let network = match self {
            _ if opened.network => "can reach the network",
            Self::Bubblewrap | Self::Container(_) => {
                "have their own loopback but no outside network"
            }
            _ => "have no network at all, not even loopback",
        };
        let on_host = |name: &str| {
            let (read, write) = (leave("read", &opened.read), leave("write", &opened.write));
            let only = if read.is_empty() && write.is_empty() { "only " } else { "" };
            format!(
                "{name}: checks see {only}the worktree, system folders and toolchains{read}{write}, and {network}"
            )
        };
        match self {
            Self::Bubblewrap => on_host("bubblewrap"),
            Self::Landlock => on_host("Landlock with seccomp"),
            Self::Seatbelt => on_host("Seatbelt"),
            // A container is given one folder, whatever else is opened.
            Self::Container(ContainerSpec { engine, image, .. }) => {
                format!("{engine}: checks run in {image}, see only the worktree, and {network}")
            }
            Self::Bare => {
                "no sandbox: checks can reach all of your files and the network".to_owned()
            }
        }
    }
}

/// A clause such as ", may read /a and /b", or nothing.
fn leave(verb: &str, paths: &[PathBuf]) -> String {
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    if paths.is_empty() { String::new() } else { format!(", may {verb} {}", paths.join(" and ")) }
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
    // As in a worktree, there is a read-only path inside the writable one.
    let fixed = tempfile::tempdir_in(&workdir)
        .map_err(|error| format!("no temporary folder can be made ({error})"))?;
    let job = Job {
        argv: ["/bin/sh", "-c", ": > probe"].map(String::from).into(),
        workdir: workdir.path().to_owned(),
        env: Environment::new(),
        timeout: Duration::from_secs(60),
        limits: Limits::NONE,
        load: crate::Load::default(),
        access: Access {
            write: vec![workdir.path().to_owned()],
            read: vec![fixed.path().to_owned()],
            ..Access::default()
        },
    };
    match crate::run(containment, &job).await {
        Ok(finished) if finished.exit.success() => Ok(()),
        Ok(finished) => {
            Err(format!("{} failed a trial run ({})", containment.name(), finished.output.trim()))
        }
        Err(error) => Err(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_names_all_that_is_opened() {
        let opened = Access {
            read: vec!["~/data".into(), "/srv".into()],
            write: vec!["/var/out".into()],
            network: true,
            ..Access::default()
        };
        for sandbox in [Containment::Bubblewrap, Containment::Landlock, Containment::Seatbelt] {
            let closed = sandbox.describe(&Access::default());
            assert!(closed.contains("see only") && closed.contains(" no "), "{closed}");
            assert_eq!(
                sandbox.describe(&opened).split_once(": ").unwrap().1,
                "checks see the worktree, system folders and toolchains, may read ~/data and /srv, \
                 may write /var/out, and can reach the network"
            );
        }
    }
}
