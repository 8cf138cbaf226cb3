//! The daemon's side of a process tree: a line to its [warden](super::warden).

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};

use super::{Launch, warden};
use crate::Exit;

pub(super) struct Tree {
    warden: Child,
    lifeline: UnixStream,
}

impl Tree {
    pub(super) fn spawn(launch: Launch) -> io::Result<(Self, Receiver)> {
        let Launch { mut command, owns_orphans, confine } = launch;
        let (lifeline, wardens_end) = std::os::unix::net::UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let (reader, writer) = io::pipe()?;
        command.stdin(OwnedFd::from(wardens_end)).stdout(writer.try_clone()?).stderr(writer);
        warden::install(&mut command, owns_orphans, confine);
        let tree = Self {
            lifeline: UnixStream::from_std(lifeline)?,
            warden: Command::from(command).spawn()?,
        };
        Ok((tree, Receiver::from_owned_fd(reader.into())?))
    }

    pub(super) async fn wait(&mut self) -> io::Result<Exit> {
        let wardens_own = self.warden.wait().await?;
        let mut report = [0; 4];
        let status = match self.lifeline.read_exact(&mut report).await {
            Ok(_) => ExitStatus::from_raw(i32::from_ne_bytes(report)),
            Err(_) => wardens_own,
        };
        Ok(status
            .code()
            .map_or_else(|| Exit::Signal(status.signal().unwrap_or(libc::SIGKILL)), Exit::Code))
    }

    pub(super) async fn kill(&mut self) -> io::Result<()> {
        // This fails only if the warden has just finished by itself.
        self.lifeline.shutdown().await.ok();
        self.warden.wait().await.map(drop)
    }
}
