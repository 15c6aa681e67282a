//! A data set's folder, and the unfinished work in it from which a run resumes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::dataset::{self, Dataset};
use crate::fault::usage;
use crate::report::replace;

const WORK: &str = "unfinished";
const OWNER: &str = "peaberry-run.json";

pub struct Folder {
    pub path: PathBuf,
    _lock: File,
}

pub enum Claim {
    Open(Folder),
    /// The very same run has been made.
    Done(Box<Dataset>),
}

/// Refuses a folder that holds anything but a data set, before any work is done.
pub fn ensure_usable(path: &Path) -> Result<()> {
    if !is_empty(path)
        && !path.join(dataset::NAME).is_file()
        && !path.join(WORK).join(OWNER).is_file()
    {
        return Err(usage!(
            "{} holds something other than a data set. Give --out a new or empty folder",
            path.display()
        ));
    }
    Ok(())
}

pub fn is_empty(path: &Path) -> bool {
    path.symlink_metadata().is_err() || fs::read_dir(path).is_ok_and(|mut it| it.next().is_none())
}

impl Folder {
    pub fn claim(path: &Path, run: &str) -> Result<Claim> {
        fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))?;
        let folder =
            Self { path: path.to_owned(), _lock: crate::workspace::lock_project(path, || ())? };
        ensure_usable(path)?;
        let done = path.join(dataset::NAME).exists().then(|| Dataset::load(path)).transpose()?;
        let owner: Option<String> =
            done.as_ref().map(|it| it.run.clone()).or_else(|| folder.recall(OWNER));
        if owner.as_ref().is_some_and(|it| it != run) {
            return Err(usage!(
                "{} holds a data set of other sources or options, or of another Peaberry. Give --out a new or empty folder",
                path.display()
            ));
        }
        if let Some(dataset) = done {
            return Ok(Claim::Done(dataset.into()));
        }
        folder.remember(OWNER, &run)?;
        Ok(Claim::Open(folder))
    }

    pub fn knows(&self, name: &str) -> bool {
        self.path.join(WORK).join(name).is_file()
    }

    pub fn recall<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path.join(WORK).join(name)).ok()?).ok()
    }

    pub fn remember(&self, name: &str, value: &impl Serialize) -> Result<()> {
        replace(&self.path.join(WORK).join(name), |out| Ok(serde_json::to_writer(out, value)?))
    }

    pub fn finish(self, dataset: &Dataset) -> Result<()> {
        dataset.save(&self.path)?;
        // An interruption may have left the drafts of files.
        let entries = walkdir::WalkDir::new(&self.path).min_depth(1).into_iter().flatten();
        for draft in entries.filter(|it| it.file_name().to_string_lossy().starts_with(".tmp")) {
            let _ = fs::remove_file(draft.path());
        }
        Ok(fs::remove_dir_all(self.path.join(WORK))?)
    }
}
