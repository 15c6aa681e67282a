//! Times a command, and follows the memory of all its processes.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// A JVM is slow to give memory back, so a peak lasts far longer than this.
const SAMPLE_EVERY: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    /// The largest sum of resident memory over the command's processes.
    pub peak_bytes: u64,
}

pub fn is_gradle(project: &Path) -> bool {
    !project.join("pom.xml").exists()
}

pub fn measure(command: &mut Command, log: &Path) -> Result<Cost> {
    let output = File::create(log)?;
    let uses_gradle = command.get_current_dir().is_some_and(is_gradle);
    let mut system = System::new()?;
    let started = Instant::now();
    let mut child = command.stdout(output.try_clone()?).stderr(output).spawn()?;
    let root = Pid::from_u32(child.id());
    let (running, ended) = mpsc::channel::<()>();
    let sampler = std::thread::spawn(move || {
        let mut peak = 0;
        while ended.recv_timeout(SAMPLE_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
            peak = peak.max(resident_bytes(&mut system, root, uses_gradle));
        }
        peak
    });
    let status = child.wait()?;
    let seconds = started.elapsed().as_secs_f64();
    drop(running);
    ensure!(status.success(), "{command:?} failed; see {}", log.display());
    Ok(Cost { seconds, peak_bytes: sampler.join().expect("sampling does not panic") })
}

fn resident_bytes(system: &mut System, root: Pid, uses_gradle: bool) -> u64 {
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_memory()
        .with_cmd(UpdateKind::OnlyIfNotSet);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    // Gradle's daemon works for the command, and is no child of it.
    let is_daemon = |it: &Process| {
        uses_gradle && it.cmd().iter().any(|word| word.to_string_lossy().ends_with("GradleDaemon"))
    };
    let daemons = system.processes().iter().filter(|it| is_daemon(it.1)).map(|it| *it.0);
    let mut family: HashSet<_> = daemons.chain([root]).collect();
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
