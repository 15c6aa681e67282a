//! Keeps a process from writing outside given folders, where the kernel can.

use std::path::PathBuf;
use std::process::{Child, Command};

use anyhow::Result;

/// A restriction binds a thread and its future children, so a short-lived thread does the spawning.
pub(super) fn spawn(command: &mut Command, writable: &[PathBuf]) -> Result<Child> {
    on_own_thread(|| {
        restrict_this_thread(writable)?;
        Ok(command.spawn()?)
    })
}

pub fn is_enforced() -> bool {
    on_own_thread(|| restrict_this_thread(&[]).unwrap_or(false))
}

fn on_own_thread<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(job).join().expect("it does not panic"))
}

#[cfg(target_os = "linux")]
fn restrict_this_thread(writable: &[PathBuf]) -> Result<bool> {
    use landlock::{
        ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules,
    };

    // The third version is the first to cover truncation.
    let write = AccessFs::from_write(ABI::V3);
    let status = Ruleset::default()
        .handle_access(write)?
        .create()?
        .add_rules(path_beneath_rules(writable, write))?
        .add_rules(path_beneath_rules(["/dev", "/proc"], AccessFs::WriteFile | AccessFs::Truncate))?
        .restrict_self()?;
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}

#[cfg(not(target_os = "linux"))]
fn restrict_this_thread(_: &[PathBuf]) -> Result<bool> {
    Ok(false)
}
