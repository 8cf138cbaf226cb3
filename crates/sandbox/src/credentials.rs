//! Masks the credential files inside folders that a job may read.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::view::{Grant, View};

#[rustfmt::skip]
const ALWAYS: &[&str] = &[
    "credentials.toml", ".env", ".netrc", ".git-credentials", ".pypirc", ".ssh", ".gnupg", ".aws",
];

/// Settings that tools need, masked only when they hold a secret. `config` is also git's.
#[rustfmt::skip]
const WHEN_SECRET: &[&str] = &[
    "config", "config.toml", ".npmrc", "npmrc", "etc/npmrc", "pip.conf", ".condarc", "condarc", "gitconfig",
    "credentials", "environment", "settings.xml",
];

const LARGEST_SETTINGS_FILE: u64 = 256 * 1024;

pub(crate) fn mask(view: &mut View) {
    let mut secrets = Vec::new();
    for root in view.readable() {
        secrets.extend(ALWAYS.iter().map(|name| root.join(name)));
        secrets.extend(
            WHEN_SECRET.iter().map(|name| root.join(name)).filter(|file| holds_secret(file)),
        );
    }
    // File permissions keep every other user out of these.
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        closed_to_others(Path::new("/etc"), &mut secrets);
    }
    secrets.iter().for_each(|secret: &PathBuf| view.add(secret, Grant::Hidden));
}

#[cfg(unix)]
fn closed_to_others(dir: &Path, found: &mut Vec<PathBuf>) {
    use std::os::unix::fs::PermissionsExt;
    for entry in dir.read_dir().into_iter().flatten().flatten() {
        match entry.metadata() {
            Ok(metadata) if metadata.permissions().mode() & 0o004 == 0 => found.push(entry.path()),
            Ok(metadata) if metadata.is_dir() => closed_to_others(&entry.path(), found),
            _ => {}
        }
    }
}

fn holds_secret(file: &Path) -> bool {
    let mut bytes = Vec::new();
    file.is_file()
        && File::open(file)
            .and_then(|file| file.take(LARGEST_SETTINGS_FILE).read_to_end(&mut bytes))
            .is_ok()
        && String::from_utf8_lossy(&bytes).to_lowercase().lines().any(line_holds_secret)
}

fn line_holds_secret(line: &str) -> bool {
    let name = line.split(['=', '>']).next().unwrap_or_default().trim();
    let names_secret = ["token", "password", "_auth", "secret", "_key", "extraheader"]
        .iter()
        .any(|end| name.ends_with(end));
    let authority =
        line.split_once("http").and_then(|(_, url)| url.split_once("://")?.1.split('/').next());
    // A bare user name in a URL may be a token too.
    !name.starts_with(['#', ';'])
        && (names_secret || authority.is_some_and(|authority| authority.contains('@')))
}

#[cfg(test)]
mod tests {
    use super::line_holds_secret;

    #[test]
    fn secrets_are_told_from_settings() {
        for line in [
            "token = \"x\"",
            "//host/:_authtoken=x",
            "url = https://me:x@host/a",
            "<password>x</password>",
        ] {
            assert!(line_holds_secret(line), "{line}");
        }
        for line in [
            "url = ssh://git@host/a",
            "url = https://host/@scope",
            "# token = x",
            "[branch \"token\"]",
        ] {
            assert!(!line_holds_secret(line), "{line}");
        }
    }
}
