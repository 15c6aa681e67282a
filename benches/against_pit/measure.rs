//! Times a command, and follows the memory of all its processes.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// A JVM is slow to give memory back, so a peak lasts far longer than this.
const SAMPLE_EVERY: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    /// The largest sum of resident memory over the command's processes.
    pub peak_bytes: u64,
}

pub fn measure(command: &mut Command, log: &Path) -> Result<Cost> {
    let output = File::create(log)?;
    let started = Instant::now();
    let mut child = command.stdout(output.try_clone()?).stderr(output).spawn()?;
    let root = Pid::from_u32(child.id());
    let (running, ended) = mpsc::channel::<()>();
    let sampler = std::thread::spawn(move || {
        let mut system = System::new();
        let mut peak = 0;
        while ended.recv_timeout(SAMPLE_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
            peak = peak.max(resident_bytes(&mut system, root));
        }
        peak
    });
    let status = child.wait()?;
    let seconds = started.elapsed().as_secs_f64();
    drop(running);
    ensure!(status.success(), "{command:?} failed; see {}", log.display());
    Ok(Cost { seconds, peak_bytes: sampler.join().expect("sampling does not panic") })
}

fn resident_bytes(system: &mut System, root: Pid) -> u64 {
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let mut family = HashSet::from([root]);
    loop {
        let known = family.len();
        for (pid, process) in system.processes() {
            if process.parent().is_some_and(|parent| family.contains(&parent)) {
                family.insert(*pid);
            }
        }
        if family.len() == known {
            return family
                .iter()
                .filter_map(|pid| system.process(*pid))
                .map(|it| it.memory())
                .sum();
        }
    }
}
