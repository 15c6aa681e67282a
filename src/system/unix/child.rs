//! A child in a process group of its own, with pipes on descriptors 3 and 4.

use std::io::{self, PipeReader, Read, pipe};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::Result;
use command_fds::{CommandFdExt, FdMapping};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::confine;
use crate::system::Channel;

pub type Requests = io::PipeWriter;

pub struct Replies(PipeReader);

impl Replies {
    /// Whether a read would no longer block, within the given time.
    pub fn arrive_within(&mut self, patience: Duration) -> Result<bool> {
        let mut pipes = [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)];
        Ok(poll(&mut pipes, PollTimeout::try_from(patience)?).is_ok_and(|ready| ready > 0))
    }
}

impl Read for Replies {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// Also sets the command's standard streams: what is no reply goes to `output`.
pub fn connect(
    command: &mut Command,
    channel: Channel,
    output: io::PipeWriter,
) -> Result<(Requests, Replies)> {
    if let Channel::Standard = channel {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "exec \"$@\" <&3 >&4", "solver"]);
        shell.arg(command.get_program()).args(command.get_args());
        *command = shell;
    }
    let (their_requests, requests) = pipe()?;
    let (replies, their_replies) = pipe()?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    command.fd_mappings(vec![
        FdMapping { parent_fd: their_requests.into(), child_fd: 3 },
        FdMapping { parent_fd: their_replies.into(), child_fd: 4 },
    ])?;
    Ok((requests, Replies(replies)))
}

pub struct Child {
    child: std::process::Child,
    guard: std::process::Child,
}

impl Child {
    /// The child and its descendants end with this process, however that ends.
    pub fn spawn(mut command: Command, writable: Option<&[PathBuf]>) -> Result<Self> {
        // The guard leads the group and kills it when its input closes, which even `kill -9` does.
        let mut guard = Command::new("/bin/sh")
            .args(["-c", "read line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        command.process_group(guard.id() as i32);
        let spawned = match writable {
            Some(folders) => confine::spawn(&mut command, folders),
            None => command.spawn().map_err(Into::into),
        };
        let child = spawned.inspect_err(|_| drop(guard.wait()))?;
        Ok(Self { child, guard })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn killer(&self) -> Killer {
        Killer(Pid::from_raw(self.guard.id() as i32))
    }

    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None)) && matches!(self.guard.try_wait(), Ok(None))
    }

    /// Waits for the end. After it, a killer could hit someone else's group.
    pub fn reap(&mut self) {
        let _ = self.child.wait();
        let _ = self.guard.wait();
    }
}

/// Ends a child and all its descendants.
pub struct Killer(Pid);

impl Killer {
    pub fn kill(&self) {
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

/// Whether a process was stopped by a signal that a program does not bring on itself.
pub fn is_stop(status: ExitStatus) -> bool {
    let stops = [Signal::SIGKILL, Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP];
    stops.iter().any(|it| Some(*it as i32) == status.signal())
}
