//! Undoes or redoes a turn. A path is changed only if it holds exactly what is expected, and that
//! is either copied in the store or a cache. It is safe to repeat after an error.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use cadre_stdx::atomic::{self, Mode, set_mode};

use super::blobs::Blobs;
use super::capture::{capture, look};
use super::journal::Change;
use super::state::{Entry, Kind, State};
use super::walk::is_cache;
use super::{Store, shown};
use crate::{Error, Result};

/// What a file is called while it is written.
const DRAFT: &str = ".cadre-restoring";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// What became of each path. A folder's name ends in `/`, and stands only for itself.
#[derive(Debug, Default, PartialEq)]
pub struct Restored {
    pub restored: Vec<String>,
    /// Someone changed these in the middle of the turn, and they are back at that version.
    pub partly_restored: Vec<String>,
    /// The paths in the two lists above that were deleted.
    pub deleted: Vec<String>,
    /// Paths that someone has changed since the turn, and that were left alone.
    pub kept: Vec<String>,
    /// The store has no copy of these.
    pub uncovered: Vec<String>,
    /// A folder with the pre-turn versions of the paths that were not fully restored.
    pub copies: Option<PathBuf>,
    /// A folder with copies of the command-written files that an undo deleted or overwrote.
    pub saved: Option<PathBuf>,
}

struct Step<'a> {
    path: &'a Path,
    change: &'a Change,
    from: &'a State,
    to: &'a State,
    found: Option<&'a Entry>,
    /// Where `to` is now, if it is something uncopied that was renamed.
    source: Option<&'a Path>,
    /// Whether this is a cache folder that the turn made, which is deleted with its contents.
    is_disposable: bool,
    status: StepStatus,
}

#[derive(Clone, Copy, PartialEq)]
enum StepStatus {
    Restored,
    Kept,
    Uncovered,
}

impl Store<'_> {
    pub(super) fn restore(&self, turn: u32, direction: Direction) -> Result<Restored> {
        let changes = match direction {
            Direction::Undo => self.journal.changes_and_byproducts(turn)?,
            Direction::Redo => self.journal.changes(turn)?,
        };
        let now = capture(self.top, changes.keys().map(AsRef::as_ref), &self.blobs)?;
        let step = changes.iter().map(|(path, change)| {
            let (from, to) = match direction {
                Direction::Undo => (&change.after, &change.before),
                Direction::Redo => (&change.before, &change.after),
            };
            let (path, found) = (path.as_ref(), now.get(path));
            Step {
                path,
                change,
                from,
                to,
                found,
                source: None,
                is_disposable: false,
                status: StepStatus::Restored,
            }
        });
        let mut steps: Vec<_> = step.collect();
        plan(&mut steps);
        if direction == Direction::Redo {
            carry_out(self.top, &mut steps, &self.blobs)?;
            return Ok(report(&steps, direction));
        }

        let displaced = Vec::from_iter(steps.iter().filter_map(Step::displaced));
        let saved = self.copy_out(&displaced, &format!("after-turn-{turn}"))?;
        carry_out(self.top, &mut steps, &self.blobs)?;
        let stranded = Vec::from_iter(steps.iter().flat_map(Step::stranded));
        let copies = self.copy_out(&stranded, &format!("before-turn-{turn}"))?;
        Ok(Restored { copies, saved, ..report(&steps, direction) })
    }

    /// Writes `versions` into the folder `name`, and returns that folder unless there were none.
    fn copy_out(&self, versions: &[(&str, PathBuf)], name: &str) -> Result<Option<PathBuf>> {
        let folder = self.of.dir.join(name);
        let ids: Vec<_> = versions.iter().map(|(blob, _)| *blob).collect();
        self.blobs.read(&ids, |position, _, content| {
            let copy = folder.join(&versions[position].1);
            copy.parent().map_or(Ok(()), fs::create_dir_all)?;
            write(&copy, content, 0o600)
        })?;
        Ok((!versions.is_empty()).then_some(folder))
    }
}

impl<'a> Step<'a> {
    /// What an undo is about to take away, if the owner may have saved it while a command ran.
    fn displaced(&self) -> Option<(&'a str, PathBuf)> {
        let blob = self.from.blob().filter(|blob| Some(*blob) != self.to.blob())?;
        (self.change.by_command && self.status == StepStatus::Restored)
            .then(|| (blob, self.path.into()))
    }

    /// The versions that the turn replaced, and an undo has not put back.
    fn stranded(&self) -> impl Iterator<Item = (&'a str, PathBuf)> {
        let unreached =
            self.change.earlier.len() + usize::from(self.status != StepStatus::Restored);
        let versions = self.change.replaced().take(unreached).filter_map(State::blob);
        versions.zip(1..).map(|(blob, version)| (blob, numbered(self.path, version)))
    }

    fn is_new_cache(&self) -> bool {
        let is_uncopied_folder =
            matches!(self.from, State::Uncopied(it) if it.kind == Kind::Folder);
        is_uncopied_folder && *self.to == State::Absent && is_cache(self.path)
    }
}

fn report(steps: &[Step<'_>], direction: Direction) -> Restored {
    let parents: HashSet<_> = steps.iter().filter_map(|step| step.path.parent()).collect();
    // A folder that stays is named, unless something in it is named as the reason.
    let left = steps.iter().filter(|step| step.status != StepStatus::Restored);
    let parents_of_left: HashSet<_> = left.filter_map(|step| step.path.parent()).collect();
    let mut outcome = Restored::default();
    for step in steps {
        let is_partial = direction == Direction::Undo && !step.change.earlier.is_empty();
        let (list, is_done) = match step.status {
            StepStatus::Restored if !is_partial => (&mut outcome.restored, true),
            StepStatus::Restored if step.from != step.to => (&mut outcome.partly_restored, true),
            StepStatus::Restored | StepStatus::Kept => (&mut outcome.kept, false),
            StepStatus::Uncovered => (&mut outcome.uncovered, false),
        };
        let parents = if is_done { &parents } else { &parents_of_left };
        let name = shown(step.path, [step.from, step.to], parents);
        list.extend(name.clone());
        outcome.deleted.extend(name.filter(|_| is_done && *step.to == State::Absent));
    }
    outcome
}

fn numbered(path: &Path, version: u32) -> PathBuf {
    if version == 1 { path.to_owned() } else { path.with_added_extension(version.to_string()) }
}

fn plan(steps: &mut [Step<'_>]) {
    let in_place = steps.iter().filter(|step| step.from.describes(step.found));
    let sources: HashMap<_, _> =
        in_place.filter_map(|step| Some((step.from.traceable()?, step.path))).collect();
    let wanted: HashSet<_> = steps.iter().filter_map(|step| step.to.traceable()).collect();
    // Something uncopied that has vanished may have been moved into a new cache.
    let is_all_found = steps.iter().all(|step| match step.to {
        State::Uncopied(it) => sources.contains_key(it) || is_cache(step.path),
        _ => true,
    });
    for step in steps {
        step.source = step.to.traceable().and_then(|it| sources.get(&it).copied());
        let will_move = step.from.traceable().is_some_and(|it| wanted.contains(&it));
        // A missing path is also fine if an earlier attempt cleared it, or if nothing can be lost
        // there.
        let is_expected = step.from.describes(step.found)
            || (step.found.is_none()
                && (will_move || step.from.is_folder() != step.to.is_folder()));
        step.is_disposable = step.is_new_cache() && is_all_found && !will_move;
        step.status = match (step.from, step.to) {
            _ if step.to.describes(step.found) => StepStatus::Restored,
            (_, State::Unknown) => StepStatus::Kept,
            _ if !is_expected => StepStatus::Kept,
            _ if step.is_disposable => StepStatus::Restored,
            (State::Uncopied(_), _) if !will_move => StepStatus::Uncovered,
            (_, State::Uncopied(_)) if step.source.is_none() => StepStatus::Uncovered,
            _ => StepStatus::Restored,
        };
    }
}

/// Does all that it can, and then gives the first error.
fn carry_out(top: &Path, steps: &mut [Step<'_>], blobs: &Blobs) -> Result<()> {
    let mut first_error = None;
    let mut attempt =
        |step: &mut Step<'_>, act: &mut dyn FnMut(&Step<'_>) -> io::Result<bool>| match (step
            .status
            == StepStatus::Restored)
            .then(|| act(step))
        {
            None | Some(Ok(true)) => {}
            Some(Ok(false)) => step.status = StepStatus::Kept,
            Some(Err(error)) => {
                first_error.get_or_insert(Error::io("restore", &top.join(step.path))(error));
            }
        };
    steps.iter_mut().for_each(|step| attempt(step, &mut |it| it.clear(top)));
    steps.iter_mut().for_each(|step| attempt(step, &mut |it| it.move_back(top)));
    steps.iter_mut().rev().for_each(|step| attempt(step, &mut |it| it.remove_folder(top)));
    steps.iter_mut().for_each(|step| attempt(step, &mut |it| it.make_folder_or_link(top)));
    let (ids, mut files): (Vec<_>, Vec<_>) =
        steps.iter_mut().filter_map(|step| Some((step.to.blob()?, step))).unzip();
    blobs.read(&ids, |position, _, content| {
        attempt(files[position], &mut |it| it.write_file(top, content));
        Ok(())
    })?;
    steps.iter_mut().rev().for_each(|step| attempt(step, &mut |it| it.set_folder_mode(top)));
    first_error.map_or(Ok(()), Err)
}

/// Each of these does nothing to a step that is not of its kind, and returns false if something of
/// the owner's is in the way.
impl Step<'_> {
    /// Removes a file or a link that nothing will replace, or makes a folder writable for the later
    /// steps.
    fn clear(&self, top: &Path) -> io::Result<bool> {
        match (self.from, self.to) {
            _ if self.found.is_none() || self.to.describes(self.found) => {}
            (State::Folder { mode }, _) if mode & 0o700 != 0o700 => {
                set_mode(&top.join(self.path), mode | 0o700)?;
            }
            (_, State::File { .. } | State::Link { .. }) => {}
            (State::File { .. } | State::Link { .. }, _) if self.is_as_found(top)? => {
                fs::remove_file(top.join(self.path))?;
            }
            (State::File { .. } | State::Link { .. }, _) => return self.is_vacant(top),
            _ => {}
        }
        Ok(true)
    }

    fn move_back(&self, top: &Path) -> io::Result<bool> {
        let Some(source) = self.source.filter(|it| *it != self.path) else { return Ok(true) };
        let is_free = self.is_vacant(top)? && make_parents(top, self.path)?;
        if is_free {
            fs::rename(top.join(source), top.join(self.path))?;
        }
        Ok(is_free)
    }

    fn remove_folder(&self, top: &Path) -> io::Result<bool> {
        if self.is_disposable && self.from.describes(look(top, self.path)?.as_ref()) {
            return fs::remove_dir_all(top.join(self.path)).map(|()| true);
        }
        let is_there = self.found.is_some_and(|it| it.state.is_folder());
        if !is_there || !self.from.is_folder() || self.to.is_folder() {
            return Ok(true);
        }
        match fs::remove_dir(top.join(self.path)) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(false),
            removed => removed.map(|()| true),
        }
    }

    fn make_folder_or_link(&self, top: &Path) -> io::Result<bool> {
        match self.to {
            State::Folder { .. } => make_parents(top, &self.path.join(DRAFT)),
            State::Link { target } => self.replace(top, |path| {
                atomic::link_via(&path.with_file_name(DRAFT), path, target.as_ref())
            }),
            _ => Ok(true),
        }
    }

    fn write_file(&self, top: &Path, content: &mut dyn Read) -> io::Result<bool> {
        let State::File { mode, .. } = self.to else { return Ok(true) };
        self.replace(top, |path| write(path, content, *mode))
    }

    fn set_folder_mode(&self, top: &Path) -> io::Result<bool> {
        if let State::Folder { mode } = self.to
            && look(top, self.path)?.is_some_and(|it| it.state.is_folder() && it.stat.mode != *mode)
        {
            set_mode(&top.join(self.path), *mode)?;
        }
        Ok(true)
    }

    /// Checks the path again first: on a case-insensitive file system, an earlier step may have
    /// removed it.
    fn replace(&self, top: &Path, put: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<bool> {
        let is_free = match self.found.map(|found| &found.state) {
            _ if self.is_vacant(top)? => make_parents(top, self.path)?,
            _ if self.to.describes(self.found) => return Ok(true),
            Some(State::File { .. } | State::Link { .. }) => self.is_as_found(top)?,
            _ => false,
        };
        if is_free {
            put(&top.join(self.path))?;
        }
        Ok(is_free)
    }

    fn is_vacant(&self, top: &Path) -> io::Result<bool> {
        Ok(look(top, self.path)?.is_none())
    }

    fn is_as_found(&self, top: &Path) -> io::Result<bool> {
        let identity = |entry: &Entry| entry.stat.identity;
        Ok(look(top, self.path)?.as_ref().map(identity) == self.found.map(identity))
    }
}

/// Creates the parent folders. Returns false if one is a file or a link, which could lead out of
/// `top`.
fn make_parents(top: &Path, path: &Path) -> io::Result<bool> {
    let mut folder = top.to_owned();
    for name in path.parent().into_iter().flatten() {
        folder.push(name);
        match folder.symlink_metadata() {
            Ok(found) if found.is_dir() => {}
            Ok(_) => return Ok(false),
            Err(_) => fs::create_dir(&folder)?,
        }
    }
    Ok(true)
}

fn write(path: &Path, content: &mut dyn Read, mode: u32) -> io::Result<()> {
    atomic::replace_via(&path.with_file_name(DRAFT), path, content, Mode::Exactly(mode))
}
