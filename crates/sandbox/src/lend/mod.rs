//! Makes the owner's `node_modules` and virtual environments usable from a worktree.
//!
//! A loan is a real folder of links to the owner's packages. That works with or without mounts, lets
//! tools write `node_modules/.cache`, and lets what points at the owner's code point at the worktree's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use parking_lot::Mutex;

use crate::environment::{VENV_BIN, search_path, set, variable};
use crate::scratch::remove_tree;
use crate::view::{Grant, View};
use crate::{CannotStart, Job, Lent};

/// Marks a folder as a loan, and keeps it out of git.
const MARKER: (&str, &str) = (".gitignore", "# Lent by Cadre while a command runs.\n*\n");
const TOOL_CACHES: &[&str] = &[".cache", ".tmp", ".vite", ".vite-temp", ".vitest", "__pycache__"];
const LARGEST_SCRIPT: u64 = 256 * 1024;

/// How many running jobs use each loan.
static BORROWERS: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());

/// One job's loans. Each is removed when its last job drops it.
pub(crate) struct Loans(Vec<Loan>);

struct Loan {
    lent: Lent,
    real: PathBuf,
}

impl Loans {
    pub(crate) fn take_out(wanted: &[Lent], view: &View) -> Result<Self, CannotStart> {
        let mut loans = Self(Vec::new());
        for lent in wanted.iter().filter(|lent| lent.from.is_dir()) {
            let parent = lent.to.parent().and_then(|parent| view.resolve(parent));
            let parent = parent.filter(|parent| view.grant_at(parent) == Grant::Write);
            let Some((parent, name)) = parent.zip(lent.to.file_name()) else { continue };
            let real = parent.join(name);

            let mut borrowers = BORROWERS.lock();
            if !borrowers.contains_key(&real) {
                take_back(&real);
                if real.symlink_metadata().is_ok() {
                    continue;
                }
                let action = format!("lend {} to the worktree", lent.from.display());
                Mirror::of(lent)
                    .and_then(|mirror| mirror.build())
                    .map_err(CannotStart::io(action))?;
            }
            *borrowers.entry(real.clone()).or_default() += 1;
            loans.0.push(Loan { lent: lent.clone(), real });
        }
        Ok(loans)
    }

    /// Makes the job use the borrowed folders wherever it names the owner's, and activates a borrowed environment.
    pub(crate) fn redirect(&self, job: &mut Job) {
        for Loan { lent, .. } in &self.0 {
            let borrowed =
                |path: &Path| path.strip_prefix(&lent.from).ok().map(|rest| lent.to.join(rest));
            for argument in &mut job.argv {
                if let Some(path) = borrowed(Path::new(argument)) {
                    *argument = path.to_string_lossy().into_owned();
                }
            }
            let mut path: Vec<_> = search_path(&job.env)
                .into_iter()
                .map(|dir| borrowed(&dir).unwrap_or(dir))
                .collect();
            let was_active = variable(&job.env, "VIRTUAL_ENV")
                .is_some_and(|active| Path::new(active) == lent.from);
            let encloses_job =
                lent.to.parent().is_some_and(|project| job.workdir.starts_with(project));
            if is_venv(&lent.from) && (was_active || encloses_job) {
                path.insert(0, lent.to.join(VENV_BIN));
                set(&mut job.env, "VIRTUAL_ENV", &lent.to);
            }
            if let Ok(path) = std::env::join_paths(path) {
                set(&mut job.env, "PATH", path);
            }
        }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut borrowers = BORROWERS.lock();
        match borrowers.get_mut(&self.real) {
            Some(count) if *count > 1 => *count -= 1,
            _ => {
                borrowers.remove(&self.real);
                take_back(&self.real);
            }
        }
    }
}

/// Removes a loan, even one that a killed daemon left half made. Anything else at that path stays.
fn take_back(real: &Path) {
    if !dunce::canonicalize(real).is_ok_and(|resolved| resolved == real) {
        return;
    }
    let marker = real.join(MARKER.0);
    let size =
        marker.symlink_metadata().ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    let marked = size == Some(MARKER.1.len() as u64)
        && fs::read(&marker).is_ok_and(|text| text == MARKER.1.as_bytes());
    let entries = || {
        real.read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name() != MARKER.0)
    };
    if marked {
        // The marker goes last, so that an interrupted removal is still known for a loan.
        entries().for_each(|entry| {
            fs::remove_file(entry.path()).unwrap_or_else(|_| remove_tree(&entry.path()));
        });
    }
    if marked || (size.unwrap_or(0) == 0 && entries().next().is_none()) {
        remove_tree(real);
    }
}

fn is_venv(dir: &Path) -> bool {
    dir.join("pyvenv.cfg").is_file()
}

struct Mirror<'a> {
    lent: &'a Lent,
    owners_root: PathBuf,
    worktree_root: PathBuf,
}

impl<'a> Mirror<'a> {
    fn of(lent: &'a Lent) -> io::Result<Self> {
        let (mut owners, mut worktree) = (lent.from.clone(), lent.to.clone());
        while owners.file_name().is_some_and(|name| Some(name) == worktree.file_name())
            && !owners.join(".git").exists()
        {
            owners.pop();
            worktree.pop();
        }
        Ok(Self { lent, owners_root: dunce::canonicalize(owners)?, worktree_root: worktree })
    }

    fn build(&self) -> io::Result<()> {
        fs::create_dir(&self.lent.to)?;
        fs::write(self.lent.to.join(MARKER.0), MARKER.1)?;
        self.fill(&self.lent.from, &self.lent.to)
    }

    fn fill(&self, from: &Path, to: &Path) -> io::Result<()> {
        for entry in from.read_dir()? {
            let entry = entry?;
            let (source, copy, kind) =
                (entry.path(), to.join(entry.file_name()), entry.file_type()?);
            let name = entry.file_name().to_string_lossy().into_owned();
            if name == MARKER.0 || TOOL_CACHES.contains(&name.as_str()) {
                continue;
            }
            if kind.is_symlink() {
                link(&self.retarget(&source), &copy)?;
            } else if kind.is_dir() && self.holds_packages_or_scripts(&source, &name) {
                fs::create_dir(&copy)?;
                self.fill(&source, &copy)?;
            } else if let Some(text) = self.rewritten(&source, &name) {
                fs::write(&copy, text)?;
                fs::set_permissions(&copy, entry.metadata()?.permissions())?;
            } else {
                link(&source, &copy)?;
            }
        }
        Ok(())
    }

    fn holds_packages_or_scripts(&self, dir: &Path, name: &str) -> bool {
        let parent = dir.parent().unwrap_or(dir);
        if parent == self.lent.from {
            name.starts_with('@')
                || name == ".bin"
                || (is_venv(parent) && [VENV_BIN, "lib", "Lib"].contains(&name))
        } else {
            name == "site-packages"
                || (parent.ends_with("lib") && dir.join("site-packages").is_dir())
        }
    }

    /// Where a link of the owner's leads from the worktree: a workspace package is the worktree's own.
    fn retarget(&self, source: &Path) -> PathBuf {
        let inside = |root: &Path| {
            let (target, root) =
                (dunce::canonicalize(source).ok()?, dunce::canonicalize(root).ok()?);
            target.strip_prefix(root).ok().map(Path::to_owned)
        };
        match (inside(&self.lent.from), inside(&self.owners_root)) {
            (Some(rest), _) if source.ends_with("lib64") => self.lent.to.join(rest),
            (None, Some(rest)) if !rest.iter().any(|part| part == "node_modules") => {
                self.worktree_root.join(rest)
            }
            _ => source.to_owned(),
        }
    }

    /// The worktree's version of a file that spells out the owner's paths: a script or an editable install.
    fn rewritten(&self, source: &Path, name: &str) -> Option<String> {
        let is_script = source.parent()?.ends_with(VENV_BIN);
        let is_editable =
            name.ends_with(".pth") || name.ends_with(".egg-link") || name.contains("_editable");
        if !(is_script || is_editable || name == "pyvenv.cfg")
            || source.metadata().ok()?.len() > LARGEST_SCRIPT
        {
            return None;
        }
        let text = fs::read_to_string(source).ok()?;
        if name == "pyvenv.cfg" {
            return Some(text);
        }
        let text = replace_folder(&text, self.owners_root.to_str()?, self.worktree_root.to_str()?);
        Some(self.started_by_shell(&text).unwrap_or(text))
    }

    /// A `#!` line can hold neither a space nor a long path. These lines read as both shell and Python.
    fn started_by_shell(&self, script: &str) -> Option<String> {
        const LONGEST_INTERPRETER: usize = 120;
        let (first_line, body) = script.split_once('\n')?;
        let interpreter = first_line
            .strip_prefix("#!")
            .filter(|path| Path::new(path).starts_with(&self.lent.to))?;
        (self.lent.to.to_str()?.contains(' ') || interpreter.len() > LONGEST_INTERPRETER).then(
            || {
                let quoted = interpreter.replace('\'', r"'\''");
                format!("#!/bin/sh\n'''exec' '{quoted}' \"$0\" \"$@\"\n' '''\n{body}")
            },
        )
    }
}

/// Replaces `/a/app` in `/a/app/src`, but not in `/a/app-utils`.
fn replace_folder(text: &str, old: &str, new: &str) -> String {
    let mut pieces = text.split(old);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let whole_name = piece.is_empty() || piece.starts_with(['/', '\\', '\'', '"', '\n', '\r']);
        replaced.extend([if whole_name { new } else { old }, piece]);
    }
    replaced
}

#[cfg(unix)]
pub(crate) fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Symbolic links need a privilege on Windows; junctions and copies do not.
#[cfg(windows)]
pub(crate) fn link(target: &Path, at: &Path) -> io::Result<()> {
    if target.is_file() { fs::copy(target, at).map(drop) } else { junction::create(target, at) }
}
