//! Recognises failures that the sandbox caused, and names the setting that fixes each.

use std::path::Path;

use crate::Containment;
use crate::environment::locate;
use crate::prepared::PreparedJob;
use crate::view::Grant;

#[rustfmt::skip]
const NO_NETWORK: &[&str] = &[
    "network is unreachable", "temporary failure in name resolution", "could not resolve host", "eai_again",
    "enetunreach", "getaddrinfo enotfound", "unknownhostexception", "enotcached", "goproxy=off", "offline mode",
    "--offline was specified",
];
const SOCKET_CALLS: &[&str] = &["socket", "listen", "bind", "connect"];
const DENIED: &[&str] = &[
    "permission denied",
    "operation not permitted",
    "eacces",
    "eperm",
    "read-only file system",
    "erofs",
];
const MISSING: &[&str] = &[
    "no such file",
    "enoent",
    "not found",
    "cannot open",
    "can't open",
    "cannot find",
    "nonexistent",
];
const UNSET: &[&str] = &["unbound variable", "parameter not set", "os.environ["];
/// Tools also mention variables in passing, as Rust does after every panic.
const LACKING: &[&str] =
    &["not set", "must be set", "unset", "missing", "required", "not found", "not defined"];

pub(crate) fn explain(
    containment: &Containment,
    prepared: &PreparedJob,
    output: &str,
) -> Option<String> {
    let offline = !prepared.job.access.network;
    let shares_loopback = *containment != Containment::Bubblewrap;
    if prepared.job.access.is_owners_folder && output.contains(".git/") && mentions(output, DENIED)
    {
        return Some(
            "`.git` is read-only in the sandbox. Leave staging and committing to the user."
                .to_owned(),
        );
    }
    if *containment == Containment::Landlock
        && hides_in_workdir(prepared)
        && cannot_run_new_program(prepared, output)
    {
        return Some(
            "This folder holds hidden files, so Landlock cannot start a program in the command that made it. \
             Run it in the next command, or build it in a folder that exists already."
                .to_owned(),
        );
    }
    if offline && prepared.job.access.is_owners_folder && mentions(output, NO_NETWORK) {
        return Some(
            "The sandbox has no network. The user can allow one with `--network`.".to_owned(),
        );
    }
    if offline && mentions(output, NO_NETWORK) {
        return Some(
            "The sandbox has no network. Fetch dependencies with a `setup:` command in .cadre/checks.yaml, \
             or set `settings.sandbox.network: true` in config.yaml."
                .to_owned(),
        );
    }
    if let Some(hint) = output.lines().rev().find_map(|line| blocked_path(prepared, line)) {
        return Some(hint);
    }
    if offline && shares_loopback && mentions(output, DENIED) && mentions(output, SOCKET_CALLS) {
        return Some(format!(
            "Under {} a check can open no socket, not even on loopback. Set `settings.sandbox.network: true` in \
             config.yaml, or on Linux install bubblewrap, which gives checks a loopback of their own.",
            containment.name()
        ));
    }
    output.lines().any(lacks_a_variable).then(|| {
        "Checks get only a few of your variables. To pass another, name it under `settings.sandbox.env` in config.yaml."
            .to_owned()
    })
}

fn hides_in_workdir(prepared: &PreparedJob) -> bool {
    let workdir = prepared.view.resolve(&prepared.job.workdir).unwrap_or_default();
    prepared.view.rules().any(|(path, grant)| grant == Grant::Hidden && path.starts_with(&workdir))
}

/// Some tools name the program on one line, and the error on a later one.
fn cannot_run_new_program(prepared: &PreparedJob, output: &str) -> bool {
    let is_writable = |path: &Path| {
        prepared
            .view
            .resolve(path)
            .is_some_and(|real| prepared.view.grant_at(&real) == Grant::Write)
    };
    let stderr_tail =
        output.lines().filter(|line| mentions(line, DENIED) || mentions(line, &["execute"]));
    let mut programs = stderr_tail
        .flat_map(words)
        .filter_map(|word| locate(word, &prepared.job.workdir, &prepared.job.env).ok());
    mentions(output, DENIED) && programs.any(|program| is_writable(&program))
}

fn words(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || "'\"`‘’:,()[]".contains(c))
}

fn lacks_a_variable(line: &str) -> bool {
    mentions(line, UNSET) || (mentions(line, &["environment variable"]) && mentions(line, LACKING))
}

fn blocked_path(prepared: &PreparedJob, line: &str) -> Option<String> {
    let denied = mentions(line, DENIED);
    if !denied && !mentions(line, MISSING) {
        return None;
    }
    // The last path on a line is what was refused. The first is often the program.
    let path =
        words(line).map(Path::new).rfind(|path| path.is_absolute() && path.parent().is_some())?;
    let existing = path.ancestors().find(|ancestor| ancestor.exists())?;
    let real = dunce::canonicalize(existing).ok()?;
    let (verb, setting) = match prepared.view.grant_at(&real) {
        Grant::Hidden if existing == path => ("see", "read"),
        Grant::Hidden | Grant::Read if denied => ("write to", "write"),
        _ => return None,
    };
    let shown = real.display();
    Some(match prepared.view.is_secret(&real) {
        true => format!("The sandbox hides {shown} from checks, as it may hold secrets."),
        false => format!(
            "The sandbox does not let checks {verb} {shown}. To allow it, add that path to `settings.sandbox.{setting}` in config.yaml."
        ),
    })
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_blamed_only_when_the_output_says_that_it_is_lacking() {
        assert!(lacks_a_variable("error: environment variable `DB_URL` not defined"));
        assert!(lacks_a_variable("test.sh: line 3: DB_URL: unbound variable"));
        assert!(!lacks_a_variable(
            "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace"
        ));
    }
}
