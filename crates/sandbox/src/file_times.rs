//! Keeps a build cache from serving what was built from other code.
//!
//! Cargo treats a file as unchanged if it is no newer than the last build, and mypy if its size and
//! second are the same. A quick new checkout fools them, and so does a backup that is moved into
//! place. So a changed file is given a later time than anything in the cache.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};

use crate::caches::BuildCache;
use crate::stamps::{Stamps, digest, stamp};

/// The kernel stamps files by a clock that can lag by this much.
pub(crate) const CLOCK_LAG: Duration = Duration::from_millis(20);

/// Held while a job runs in a worktree.
pub(crate) struct FileTimes {
    top: PathBuf,
    builds: PathBuf,
    /// The file with the stamps from the last scan. Its modification time is the time of that scan.
    record: PathBuf,
}

impl FileTimes {
    pub(crate) fn before_job(top: &Path, cache: &BuildCache) -> io::Result<Self> {
        let record = cache.stamps();
        let times = Self { top: top.to_owned(), builds: cache.private.clone(), record };
        times.advance(true)?;
        Ok(times)
    }

    fn has_builds(&self) -> bool {
        self.builds.read_dir().is_ok_and(|mut entries| entries.next().is_some())
    }

    /// Touches each file that has changed since the last scan but has an older time. Between jobs,
    /// the same second counts as older. During a job, new files keep their order, for `make`.
    fn advance(&self, is_between_jobs: bool) -> io::Result<()> {
        let last_look = self.record.metadata().and_then(|record| record.modified()).ok();
        let last_look = last_look.filter(|_| self.has_builds());
        let limit = last_look.map(|time| if is_between_jobs { next_second(time) } else { time });
        let (known, mut stamps, mut suspects) =
            (Stamps::load(&self.record), Stamps::default(), Vec::new());
        for (path, metadata) in self.files() {
            let key = digest((&path, stamp(&metadata)));
            if !known.0.contains(&key) && Some(metadata.modified()?) < limit {
                suspects.push(path);
            } else {
                stamps.0.insert(key);
            }
        }
        if let Some(limit) = limit.filter(|_| !suspects.is_empty()) {
            // Wait rather than set a time in the future, which would make tools rebuild for ever.
            let wait = (limit + CLOCK_LAG).duration_since(SystemTime::now()).unwrap_or_default();
            std::thread::sleep(wait.min(Duration::from_secs(1) + CLOCK_LAG));
            let (top, now) = (
                Dir::open_ambient_dir(&self.top, ambient_authority())?,
                SystemTime::now().max(limit),
            );
            for path in suspects {
                // No build can read a file that this cannot open.
                let Ok(file) =
                    top.open_with(&path, OpenOptions::new().read(true).write(cfg!(windows)))
                else {
                    continue;
                };
                let file = file.into_std();
                file.set_modified(now)?;
                stamps.0.insert(digest((&path, stamp(&file.metadata()?))));
            }
        }
        stamps.save(&self.record)
    }

    /// The worktree's files, with relative paths.
    fn files(&self) -> impl Iterator<Item = (PathBuf, std::fs::Metadata)> {
        let walk = walkdir::WalkDir::new(&self.top).into_iter();
        let walk = walk.filter_entry(|entry| {
            let is_venv = || entry.file_type().is_dir() && entry.path().join("pyvenv.cfg").exists();
            entry.file_name() != ".git" && entry.file_name() != "node_modules" && !is_venv()
        });
        walk.flatten().filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
            Some((entry.path().strip_prefix(&self.top).ok()?.to_owned(), entry.metadata().ok()?))
        })
    }
}

impl Drop for FileTimes {
    fn drop(&mut self) {
        if self.has_builds()
            && let Err(error) = self.advance(false)
        {
            tracing::warn!(%error, "could not date a worktree's files, so its builds are dropped");
            crate::remove_tree(&self.builds);
        }
    }
}

fn next_second(time: SystemTime) -> SystemTime {
    let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    UNIX_EPOCH + Duration::from_secs(seconds + 1)
}
