//! Watches a job's disk and memory, so that it cannot exhaust the machine's.
//!
//! An unprivileged program cannot rely on disk quotas or cgroups, so this polls. It polls more
//! often as space runs out, and walks folders mainly when a disk's free space has changed.

mod disk_usage;
mod files;
mod folder;
mod load;
mod neighbours;
mod reclaim;
mod room;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;
mod watcher;

use std::fs::Metadata;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use tokio::sync::oneshot;

use crate::file_times::CLOCK_LAG;
use crate::process::{self, Launch};
use crate::{CannotStart, Containment, Exit, Finished, Job, Overrun};
use disk_usage::DiskUsage;
pub use files::size_of_tree;
use folder::Folder;
pub(crate) use folder::Role;
use load::Gauge;
pub use load::Load;
pub use neighbours::wait_for_overruns;
use system::SHORTEST_PAUSE;
use watcher::Watcher;

/// What a job's processes hold at one moment.
#[derive(Default)]
struct Usage {
    private_memory: u64,
    shared_memory: u64,
    /// Bytes in the job's private tmpfs mounts and in unnamed in-memory files.
    in_memory_files: u64,
    /// Bytes written to any descriptor.
    output: u64,
    /// Files that are open for writing, or deleted but still open.
    open_files: Vec<OpenFile>,
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux lists open files"))]
struct OpenFile {
    path: PathBuf,
    metadata: Metadata,
    is_deleted: bool,
}

/// The machine's memory, in bytes.
struct Memory {
    total: u64,
    free: u64,
}

/// Watches one job on its own thread, so that a slow walk delays no other job.
pub(crate) struct Watch {
    started: mpsc::Sender<Option<u32>>,
    alarm: oneshot::Receiver<()>,
    thread: JoinHandle<WatchResult>,
}

#[derive(Default)]
pub(crate) struct WatchResult {
    overrun: Option<Overrun>,
    note: Option<String>,
    was_crowded_out: bool,
}

impl Watch {
    /// Records what the job's writable folders and `own` hold before it starts. Blocks.
    pub(crate) fn prepare(
        containment: &Containment,
        job: &Job,
        own: Vec<(PathBuf, Role)>,
    ) -> Result<Self, CannotStart> {
        let folders = writable_folders(job).into_iter().chain(own);
        let folders: Vec<_> =
            folders.filter_map(|(root, role)| Folder::survey(&root, role)).collect();
        // A container's processes belong to its engine, which limits their memory.
        let sees_processes = !matches!(containment, Containment::Container(_));
        let output = (sees_processes && system::counts_output()).then_some(0);
        let disk_usage = DiskUsage::new(wait_for_start(&folders), folders, output);
        let mut watcher = Watcher::new(disk_usage, job.limits, job.access.network);

        let ((started, news), (raise, alarm)) = (mpsc::channel(), oneshot::channel());
        let load = job.load.clone();
        let watch = move || {
            let processes = news.recv().ok().flatten().filter(|_| sees_processes);
            let (mut pause, mut gauge) = (SHORTEST_PAUSE, Gauge::new(load));
            while news.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let Some(next) = watcher.poll(processes) else {
                    raise.send(()).ok();
                    news.recv().ok();
                    break;
                };
                processes.into_iter().for_each(|root| gauge.measure(root));
                pause = next;
            }
            watcher.conclude()
        };
        let thread = std::thread::Builder::new().name("cadre-watch".to_owned()).spawn(watch);
        let thread = thread.map_err(CannotStart::io("watch the command"))?;
        Ok(Self { started, alarm, thread })
    }

    /// Runs the job until it ends, overruns, times out or is abandoned.
    pub(crate) async fn supervise(
        &mut self,
        launch: Launch,
        timeout: Duration,
        abandoned: impl Future<Output = ()>,
    ) -> io::Result<(Exit, String)> {
        let stop = |root| async move {
            self.started.send(root).ok();
            tokio::select! {
                Ok(()) = &mut self.alarm => {}
                () = abandoned => {}
            }
        };
        process::supervise(launch, timeout, stop).await
    }

    /// Call this once every process has gone. Blocks.
    pub(crate) fn finish(self) -> WatchResult {
        drop(self.started);
        self.thread.join().unwrap_or_default()
    }
}

impl WatchResult {
    pub(crate) fn amend(self, finished: Finished) -> Finished {
        match self.overrun {
            Some(overrun) => Finished { exit: Exit::Overran(overrun), hint: self.note, ..finished },
            None => Finished { was_crowded_out: self.was_crowded_out, ..finished },
        }
    }
}

/// Returns a time that is later than every file in `folders`, and no later than any made from now on.
fn wait_for_start(folders: &[Folder]) -> SystemTime {
    let after_each = folders.iter().map(|folder| folder.last_change + Duration::from_micros(1));
    let start = after_each.fold(SystemTime::now() - CLOCK_LAG, SystemTime::max);
    // Files' times come from a coarse clock. Until it passes `start`, a file that the job makes
    // would look older than the job, and so never be removed.
    std::thread::sleep((start + CLOCK_LAG).duration_since(SystemTime::now()).unwrap_or_default());
    start
}

fn writable_folders(job: &Job) -> Vec<(PathBuf, Role)> {
    let writable = &job.access.write;
    let top = job.worktree();
    let role = if job.access.is_owners_folder { Role::Owners } else { Role::Worktree };
    // Skip folders that contain the worktree, as they may contain other jobs' too.
    let opened = writable.iter().filter(|root| {
        !job.workdir.starts_with(root) && top.is_none_or(|top| !root.starts_with(top))
    });
    let top = top.map(|top| (top.clone(), role));
    top.into_iter().chain(opened.map(|root| (root.clone(), Role::Owners))).collect()
}

#[test]
fn the_start_separates_files_made_just_before_a_job_from_those_made_just_after() {
    let root = tempfile::tempdir().unwrap();
    let made = |name: String| {
        std::fs::File::create(root.path().join(name)).and_then(|it| it.metadata()).unwrap()
    };
    for round in 0..20 {
        let before = made(format!("before-{round}"));
        let start = wait_for_start(&[Folder::survey(root.path(), Role::Worktree).unwrap()]);
        let after = made(format!("after-{round}"));
        assert!(before.modified().unwrap() < start && start <= after.modified().unwrap());
    }
}
