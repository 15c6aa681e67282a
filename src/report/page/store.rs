//! The page's data files. They are scripts, since a page on disk may load nothing else.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Serialize;

use crate::report::Report;

const FOLDER: &str = "page";

static OURS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^peaberry-[0-9a-f]{16}\.js$").expect("it is tested"));

pub struct Store {
    folder: PathBuf,
    names: HashSet<String>,
}

impl Store {
    pub fn new(out: &Path) -> Self {
        Self { folder: out.join(FOLDER), names: HashSet::new() }
    }

    /// Returns the address from the page. It is a hash, so no browser's cache can mix two runs.
    pub fn add(&mut self, data: &impl Serialize) -> Result<String> {
        let mut script = b"document.currentScript.payload = ".to_vec();
        serde_json::to_writer(&mut script, data)?;
        let name = format!("peaberry-{}.js", Report::hash(&script));
        let path = self.folder.join(&name);
        if !fs::read(&path).is_ok_and(|old| old == script) {
            fs::create_dir_all(&self.folder).and_then(|()| fs::write(&path, script)).with_context(
                || {
                    format!(
                        "cannot write {}. Make room there, or choose another folder with --out",
                        path.display()
                    )
                },
            )?;
        }
        let address = format!("{FOLDER}/{name}");
        self.names.insert(name);
        Ok(address)
    }

    /// Removes the data of earlier runs, and nothing else that is in the folder.
    pub fn remove_the_rest(self) -> Result<()> {
        let is_stale = |name: &str| OURS.is_match(name) && !self.names.contains(name);
        for file in fs::read_dir(&self.folder)?.flatten() {
            if file.file_name().to_str().is_some_and(is_stale) {
                fs::remove_file(file.path())
                    .with_context(|| format!("cannot remove {}", file.path().display()))?;
            }
        }
        Ok(())
    }
}
