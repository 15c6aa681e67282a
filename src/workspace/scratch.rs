//! A run's temporary folder, and the lock that keeps two runs off one project.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::mirror;

const PREFIX: &str = "peaberry-run-";
const LOCK: &str = "lock";

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct Scratch {
    path: PathBuf,
    /// The system releases it however this process ends, which marks the folder as abandoned.
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let parent = std::env::temp_dir();
        let create = || -> Result<Self> {
            remove_abandoned(&parent)?;
            let path = tempfile::Builder::new()
                .prefix(PREFIX)
                .tempdir_in(dunce::canonicalize(&parent)?)?
                .keep();
            LIVE.lock().expect("no holder panics").push(path.clone());
            // The lock gets its name only once it is held, or another run could find it free.
            let lock = tempfile::NamedTempFile::new_in(&path)?;
            lock.as_file().lock()?;
            Ok(Self { _lock: lock.persist(path.join(LOCK))?, path })
        };
        create().with_context(|| {
            format!(
                "cannot make a temporary folder in {}. Make room there, or set TMPDIR",
                parent.display()
            )
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn folder(&self) -> Result<TempDir> {
        Ok(tempfile::Builder::new().prefix("").tempdir_in(&self.path)?)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = mirror::remove(&self.path);
    }
}

/// For an exit that runs no destructors.
pub fn remove_live_scratch() {
    for path in LIVE.lock().expect("no holder panics").iter() {
        // Other threads may still be adding files.
        let _ = (0..10).any(|_| mirror::remove(path).is_ok());
    }
}

fn remove_abandoned(parent: &Path) -> Result<()> {
    for entry in fs::read_dir(parent)?.flatten() {
        let ours = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if ours && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = mirror::remove(&entry.path());
        }
    }
    Ok(())
}

/// Waits until no other run is using the project. Nothing is written to it.
pub fn lock_project(root: &Path, on_wait: impl FnOnce()) -> Result<File> {
    let lock = crate::system::lock_of(root)?;
    if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
        on_wait();
        lock.lock()?;
    }
    Ok(lock)
}
