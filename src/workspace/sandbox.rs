//! One worker's own copy of the project, and its own temporary folder.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::mirror::Mirror;
use super::watch::Watch;
use super::{Master, Scratch};
use crate::system::{SEPARATORS, slashed};

pub(super) const TEMPORARY: &str = "tmp";

const NO_ROOM: &str = "cannot write to the temporary folder. Make room there, or set TMPDIR";

pub struct Sandbox<'a> {
    master: &'a Master,
    /// It is there until the sandbox is dropped.
    folder: Option<tempfile::TempDir>,
    watch: Watch,
    /// None stands for everything.
    pending: Option<BTreeSet<PathBuf>>,
    /// Whether files may have been opened that the watch did not see.
    missed_events: bool,
}

impl<'a> Sandbox<'a> {
    pub fn new(master: &'a Master, scratch: &Scratch) -> Result<Self> {
        let spare = master.spare.lock().expect("no holder panics").pop();
        let folder = Some(spare.map_or_else(|| scratch.folder(), Ok)?);
        let mut sandbox =
            Self { master, folder, watch: Watch::new(), pending: None, missed_events: false };
        sandbox.wipe()?;
        sandbox.missed_events = false;
        Ok(sandbox)
    }

    pub fn root(&self) -> &Path {
        self.folder.as_ref().expect("it is not dropped").path()
    }

    pub fn temporary(&self) -> PathBuf {
        self.root().join(TEMPORARY)
    }

    pub fn path_of(&self, path: &Path) -> PathBuf {
        self.master.place(path).map_or_else(|| path.to_owned(), |place| self.root().join(place))
    }

    /// Makes each mention of the project's folders in a flag or variable point into this copy.
    pub fn relocate(&self, text: &str) -> String {
        let mut text = text.to_owned();
        let mounts = self.master.mounts.iter();
        for ((from, place), separator) in
            mounts.flat_map(|it| std::iter::repeat(it).zip(SEPARATORS))
        {
            let spelt = |path: &Path| slashed(path).replace('/', separator);
            let (from, to) = (spelt(from), spelt(&self.root().join(place)));
            text = replace_path(&text, &from, &to);
            if from.contains(' ') {
                text = replace_path(&text, &from.replace(' ', "%20"), &to.replace(' ', "%20"));
            }
        }
        text
    }

    /// A text that is the same in every copy: `.` stands for the project, and `$TMPDIR` for the temporary folder.
    pub fn anonymise(&self, text: &str) -> String {
        let mounts = self.master.mounts.iter().map(|it| (self.root().join(&it.1), "."));
        mounts.chain([(self.temporary(), "$TMPDIR")]).fold(text.to_owned(), |text, (path, name)| {
            replace_path(&text, &path.to_string_lossy(), name)
        })
    }

    /// Whether a file may have been written since this was last asked.
    pub fn was_written(&mut self) -> bool {
        let temporary = self.temporary();
        let Some((changes, pending)) = self.watch.changes().zip(self.pending.as_mut()) else {
            (self.pending, self.missed_events) = (None, true);
            return true;
        };
        let written = changes.iter().any(|path| !has_unique_name(path, &temporary));
        pending.extend(changes);
        written
    }

    /// The project's files and folders that tests have opened since this was last asked. Where
    /// that is not known, all but the Java sources and the build folders.
    pub fn take_opened(&mut self) -> BTreeSet<PathBuf> {
        let (master, opened) = (self.master, std::mem::take(&mut self.watch.opened));
        if std::mem::take(&mut self.missed_events) {
            return master.all_but_sources().clone();
        }
        let places = opened.iter().filter_map(|it| it.strip_prefix(self.root()).ok());
        places.filter_map(|it| master.original_at(it)).collect()
    }

    /// Undoes what tests did to files, and returns a hash of it, or zero for nothing.
    pub fn reset(&mut self) -> Result<u64> {
        let (root, temporary) = (self.root().to_owned(), self.temporary());
        let mut digest = None;
        // A static field may hold such a file for the JVM's life, and no other test can guess its name.
        self.restore(&mut |path| {
            let undo = !has_unique_name(path, &temporary);
            if undo {
                hash_tree(digest.get_or_insert_with(blake3::Hasher::new), path, &root);
            }
            undo
        })?;
        Ok(digest.map_or(0, |it| {
            u64::from_le_bytes(*it.finalize().as_bytes().first_chunk().expect("a hash is longer"))
        }))
    }

    /// Undoes everything, for a new JVM.
    pub fn wipe(&mut self) -> Result<()> {
        let temporary = self.temporary();
        if let Some(pending) = &mut self.pending {
            pending.insert(temporary);
        }
        self.restore(&mut |_| true)
    }

    fn restore(&mut self, differs: &mut dyn FnMut(&Path) -> bool) -> Result<()> {
        self.was_written();
        let root = &self.root().to_owned();
        let paths = self
            .pending
            .replace(BTreeSet::new())
            .unwrap_or_else(|| BTreeSet::from([root.to_owned()]));
        if paths.is_empty() {
            return Ok(());
        }
        // Class folders count as read in any case, and their events would be many.
        let outputs: Vec<_> = self.master.outputs.iter().map(|it| self.path_of(it)).collect();
        let mut visited = |folder: &Path| {
            self.watch.add(folder, !outputs.iter().any(|it| folder.starts_with(it)))
        };
        let mut mirror = Mirror { differs, visited: &mut visited };
        // Parents sort first, so a folder that became a link is put right before anything below it.
        for path in &paths {
            mirror
                .apply(&self.master.folder.path().join(path.strip_prefix(root)?), path)
                .context(NO_ROOM)?;
        }
        let opened_by_tests = std::mem::take(&mut self.watch.opened);
        self.watch.changes();
        self.watch.opened = opened_by_tests;
        Ok(())
    }

    /// On a full disk tests fail for no fault of theirs or of a mutant.
    pub fn ensure_room(&self) -> Result<()> {
        let mut file = tempfile::tempfile_in(self.master.folder.path()).context(NO_ROOM)?;
        file.write_all(&[0; 64 * 1024]).context(NO_ROOM)
    }
}

impl Drop for Sandbox<'_> {
    fn drop(&mut self) {
        self.master.spare.lock().expect("no holder panics").extend(self.folder.take());
    }
}

/// Whether the path is below an entry of the temporary folder with a long number in its name.
fn has_unique_name(path: &Path, temporary: &Path) -> bool {
    let top = path.strip_prefix(temporary).ok().and_then(|it| it.iter().next());
    top.is_some_and(|name| {
        name.as_encoded_bytes().windows(10).any(|run| run.iter().all(u8::is_ascii_digit))
    })
}

fn hash_tree(hasher: &mut blake3::Hasher, path: &Path, root: &Path) {
    hasher.update(path.strip_prefix(root).unwrap_or(path).as_os_str().as_encoded_bytes());
    for entry in
        WalkDir::new(path).follow_root_links(false).sort_by_file_name().into_iter().flatten()
    {
        hasher.update(entry.file_name().as_encoded_bytes());
        if entry.file_type().is_file() {
            let _ = File::open(entry.path()).and_then(|file| hasher.update_reader(file).map(drop));
        }
    }
}

/// Leaves alone a longer name that merely starts or ends the same.
fn replace_path(text: &str, from: &str, to: &str) -> String {
    let in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut result = String::new();
    let mut done = 0;
    for (at, _) in text.match_indices(from) {
        if !text[at + from.len()..].starts_with(in_name) && !text[..at].ends_with(in_name) {
            result.extend([&text[done..at], to]);
            done = at + from.len();
        }
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_paths_are_relocated() {
        let text = "-Da=/p/app/x:/p/app2:/q/p/app:file:/p/app";
        assert_eq!(super::replace_path(text, "/p/app", "/c"), "-Da=/c/x:/p/app2:/q/p/app:file:/c");
    }
}
