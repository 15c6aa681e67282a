//! A time limit that does not run while a process waits for a core on a busy machine.

use std::collections::HashMap;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::de::DeserializeOwned;

use crate::jvm::{Process, Silence};

/// However busy the machine, a limit stretches no further than this many times.
const MAX_STRETCH: u32 = 20;

pub struct Deadline {
    started: Instant,
    limit: Duration,
    /// What each thread had waited at the start. None for a limit that is only a first suspicion.
    waited: Option<HashMap<OsString, Duration>>,
}

impl Deadline {
    pub fn by_the_clock(limit: Duration) -> Self {
        Self { started: Instant::now(), limit, waited: None }
    }

    pub fn fair(limit: Duration, process: &Process) -> Self {
        Self { waited: Some(waits(process)), ..Self::by_the_clock(limit) }
    }

    pub fn receive<T: DeserializeOwned>(
        &self,
        process: &mut Process,
    ) -> Result<Result<T, Silence>> {
        let mut end = self.started + self.limit;
        loop {
            let reply = process.receive(end)?;
            let Some(before) =
                self.waited.as_ref().filter(|_| matches!(reply, Err(Silence::TimedOut)))
            else {
                return Ok(reply);
            };
            let waited = waits(process).into_iter().map(|(thread, now)| {
                now.saturating_sub(before.get(&thread).copied().unwrap_or_default())
            });
            end = self.started
                + (self.limit + waited.max().unwrap_or_default()).min(self.limit * MAX_STRETCH);
            if end <= Instant::now() + Duration::from_millis(20) {
                return Ok(reply);
            }
        }
    }
}

/// Whether any thread is running or wants to, as opposed to all being blocked. Only Linux tells.
pub fn is_computing(process: &Process) -> bool {
    threads(process).any(|thread| {
        std::fs::read_to_string(thread.path().join("stat")).is_ok_and(|it| it.contains(") R "))
    })
}

fn threads(process: &Process) -> impl Iterator<Item = std::fs::DirEntry> {
    std::fs::read_dir(format!("/proc/{}/task", process.id())).into_iter().flatten().flatten()
}

/// For each thread, its time in the kernel's run queue. Only Linux tells.
fn waits(process: &Process) -> HashMap<OsString, Duration> {
    let waited = |thread: std::fs::DirEntry| {
        let nanos = std::fs::read_to_string(thread.path().join("schedstat"))
            .ok()?
            .split(' ')
            .nth(1)?
            .parse()
            .ok()?;
        Some((thread.file_name(), Duration::from_nanos(nanos)))
    };
    threads(process).filter_map(waited).collect()
}
