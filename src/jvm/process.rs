//! A child process with its own pipes, which cannot outlive Peaberry.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::io::{BufRead, BufReader, PipeReader, Read, Write, pipe};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use tempfile::TempPath;

use super::{Request, argument_file};
use crate::system::{self, Channel, Child, Killer, Replies, Requests};

/// Enough for a build tool's error report; a flood of output costs no more than this.
const OUTPUT_KEPT: usize = 64 * 1024;

/// How often a silent process is checked for life, in case a child of its holds the pipe open.
const PULSE: Duration = Duration::from_millis(250);

static GROUPS: Mutex<BTreeMap<Group, Live>> = Mutex::new(BTreeMap::new());

/// What has to go with a process, even on an exit that runs no destructors.
struct Live {
    killer: Killer,
    _arguments: Option<TempPath>,
}

fn groups() -> MutexGuard<'static, BTreeMap<Group, Live>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every child, tidies up and exits. Meanwhile no thread can learn of a death and act on it.
pub fn stop_all_and_exit(status: i32, tidy: impl FnOnce()) -> ! {
    let mut groups = groups();
    groups.values().for_each(|it| it.killer.kill());
    groups.clear();
    tidy();
    std::process::exit(status)
}

/// A process and all its descendants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group(u64);

impl Group {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn kill(self) {
        if let Some(live) = groups().get(&self) {
            live.killer.kill();
        }
    }
}

/// Why no reply came.
#[derive(Debug, PartialEq)]
pub enum Silence {
    Ended,
    TimedOut,
}

#[derive(Debug)]
pub struct Death {
    command: String,
    status: Option<ExitStatus>,
    pub output: String,
}

impl Death {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// Whether it was stopped in a way that a program does not bring on itself.
    pub fn came_from_outside(&self) -> bool {
        self.status.is_none_or(system::is_stop)
    }
}

impl fmt::Display for Death {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let status =
            self.status.map_or("stopped by Peaberry, as it did not answer in time".into(), |it| {
                it.to_string()
            });
        let lines: Vec<_> = self.output.lines().collect();
        let tail = lines[lines.len().saturating_sub(40)..].join("\n    ");
        write!(out, "  command: {}\n  status: {status}\n  output:\n    {tail}", self.command)
    }
}

pub struct Process {
    child: Child,
    group: Group,
    command: String,
    requests: Option<Requests>,
    replies: BufReader<Replies>,
    output: Arc<Mutex<VecDeque<u8>>>,
    reader: JoinHandle<()>,
}

impl Process {
    /// With `writable`, the process and its children may write only there.
    pub fn spawn(command: Command, writable: Option<&[PathBuf]>) -> Result<Self> {
        Self::spawn_with(Channel::Private, command, writable)
    }

    pub(super) fn spawn_with(
        channel: Channel,
        mut command: Command,
        writable: Option<&[PathBuf]>,
    ) -> Result<Self> {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        let shown = shlex::try_join(words.iter().map(|word| &**word))?;
        let arguments = argument_file::shorten(&mut command)?;
        let (printed, their_output) = pipe()?;
        let (requests, replies) = system::connect(&mut command, channel, their_output)?;

        let (mut groups, group) = (groups(), Group::new());
        let child =
            Child::spawn(command, writable).with_context(|| format!("cannot start {shown}"))?;
        groups.insert(group, Live { killer: child.killer(), _arguments: arguments });

        let output = Arc::default();
        let kept = Arc::clone(&output);
        let reader = std::thread::spawn(move || keep_tail(printed, &kept));
        Ok(Self {
            child,
            group,
            command: shown,
            requests: Some(requests),
            replies: BufReader::new(replies),
            output,
            reader,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn group(&self) -> Group {
        self.group
    }

    pub fn is_alive(&mut self) -> bool {
        self.child.is_alive()
    }

    /// A process that cannot take the request is dead, which the next `receive` reports.
    pub fn send(&mut self, request: &Request) {
        self.send_bytes(&request.encode());
    }

    pub(super) fn send_bytes(&mut self, bytes: &[u8]) {
        if let Some(pipe) = &mut self.requests {
            let _ = pipe.write_all(bytes);
        }
    }

    pub fn receive<T: DeserializeOwned>(
        &mut self,
        deadline: Instant,
    ) -> Result<Result<T, Silence>> {
        Ok(match self.receive_line(deadline)? {
            // Java's strings may hold halves of surrogate pairs, which it writes as `?`.
            Ok(line) => {
                Ok(serde_json::from_slice(&line)
                    .context("a JVM sent a reply that makes no sense")?)
            }
            Err(silence) => Err(silence),
        })
    }

    pub(super) fn receive_line(&mut self, deadline: Instant) -> Result<Result<Vec<u8>, Silence>> {
        let mut line = Vec::new();
        while !line.ends_with(b"\n") {
            while self.replies.buffer().is_empty() {
                let left = deadline.saturating_duration_since(Instant::now());
                if self.replies.get_mut().arrive_within(left.min(PULSE))? {
                    if self.replies.fill_buf()?.is_empty() {
                        return Ok(Err(Silence::Ended));
                    }
                } else if self.child.status()?.is_some() {
                    return Ok(Err(Silence::Ended));
                } else if left.is_zero() {
                    return Ok(Err(Silence::TimedOut));
                }
            }
            let available = self.replies.buffer().len() as u64;
            self.replies.by_ref().take(available).read_until(b'\n', &mut line)?;
        }
        Ok(Ok(line))
    }

    /// The next reply of a process that has no right to die or hang.
    pub fn expect<T: DeserializeOwned>(&mut self, who: &str, patience: Duration) -> Result<T> {
        self.receive(Instant::now() + patience)?
            .map_err(|silence| anyhow::anyhow!("{who} stopped\n{}", self.autopsy(silence)))
    }

    pub fn autopsy(&mut self, silence: Silence) -> Death {
        // A process closes its pipes a moment before it has a status.
        self.wait(if silence == Silence::Ended { Duration::from_secs(10) } else { Duration::ZERO })
    }

    /// Hangs up, waits for the end, and then kills what is left of the group.
    pub fn wait(&mut self, patience: Duration) -> Death {
        self.requests = None;
        let status = poll_until(patience, || self.child.status().ok().flatten());
        self.group().kill();
        poll_until(Duration::from_secs(1), || self.reader.is_finished().then_some(()));
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        let output = String::from_utf8_lossy(output.make_contiguous());
        Death {
            command: self.command.clone(),
            status,
            output: anstream::adapter::strip_str(&output).to_string(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.group().kill();
        groups().remove(&self.group());
        self.child.reap();
    }
}

fn poll_until<T>(patience: Duration, mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let found = check();
        if found.is_some() || started.elapsed() >= patience {
            return found;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn keep_tail(mut printed: PipeReader, kept: &Mutex<VecDeque<u8>>) {
    let mut chunk = vec![0; OUTPUT_KEPT];
    while let Ok(count @ 1..) = printed.read(&mut chunk) {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&chunk[..count]);
        let excess = kept.len().saturating_sub(OUTPUT_KEPT);
        kept.drain(..excess);
    }
}
