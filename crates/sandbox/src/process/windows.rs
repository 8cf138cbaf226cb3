//! A process tree on Windows: a job object, which the system empties when its last handle closes.

use std::io;
use std::os::windows::io::OwnedHandle;
use std::process::Stdio;

use tokio::fs::File;
use tokio::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job};

use super::Launch;
use crate::Exit;

pub(super) struct Tree {
    child: Child,
    job: Option<Job>,
}

impl Tree {
    pub(super) fn spawn(launch: Launch) -> io::Result<(Self, File)> {
        let (reader, writer) = io::pipe()?;
        let mut command = Command::from(launch.command);
        let child = command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .kill_on_drop(true)
            .spawn()?;
        let job = child.raw_handle().filter(|_| launch.owns_orphans).map(|handle| {
            let job =
                Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            job.assign_process(handle as isize).map(|()| job)
        });
        let tree = Self { child, job: job.transpose().map_err(io::Error::other)? };
        Ok((tree, File::from_std(OwnedHandle::from(reader).into())))
    }

    pub(super) async fn wait(&mut self) -> io::Result<Exit> {
        let status = self.child.wait().await?;
        self.job.take();
        Ok(Exit::Code(status.code().unwrap_or(1)))
    }

    pub(super) async fn kill(&mut self) -> io::Result<()> {
        self.job.take();
        self.child.kill().await
    }
}
