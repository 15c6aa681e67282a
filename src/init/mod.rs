//! The files that set a project up: `peaberry.toml`, and a job for GitLab or GitHub.

mod block;
mod configuration;
mod from_pit;
mod github;
mod gitlab;
mod job;
mod pipeline;

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::fault::usage;
use crate::workspace::draft_of;

pub use configuration::{Keys, configure};
pub use from_pit::carry_over;
pub use job::{Choices, Job};

/// A file as it is and as it is to be. All are planned before any is written.
pub struct Change {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: String,
}

impl Change {
    /// One that changes nothing yet.
    fn of(path: PathBuf) -> Result<Self> {
        let old = match fs::read_to_string(&path) {
            Ok(text) => Some(text),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => {
                return Err(usage!(
                    "cannot read {}: {error}. It has to be a text file in UTF-8",
                    path.display()
                ));
            }
        };
        Ok(Self { path, new: old.clone().unwrap_or_default(), old })
    }

    /// Our lines, ended as the file's are.
    fn in_kind(&self, lines: &str) -> String {
        if self.new.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines.to_owned() }
    }

    /// Adds lines after an empty one.
    fn append(&mut self, lines: &str) {
        let gap = match self.new.chars().next_back() {
            None => "",
            Some('\n') => "\n",
            Some(_) => "\n\n",
        };
        self.new += &self.in_kind(&format!("{gap}{lines}"));
    }

    pub fn is_needed(&self) -> bool {
        self.old.as_ref() != Some(&self.new)
    }

    pub fn apply(&self) -> Result<()> {
        replace(&self.path, &self.new).map_err(|error| {
            usage!("cannot write {}: {error}. Make its folder writable", self.path.display())
        })
    }
}

/// In one step, through a link, and with the permissions that the file had.
fn replace(path: &Path, text: &str) -> Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = draft_of(&path)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(path)?;
    Ok(())
}
