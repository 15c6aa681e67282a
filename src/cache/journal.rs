//! The cache's files. Each run appends to one of its own, so that runs never wait for each other, an
//! interrupted one loses nothing, and caches can be laid over each other.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::files_below;

const EXTENSION: &str = "journal";
const CHECK_DIGITS: usize = 16;

/// The most that all journals take together.
const MAX_BYTES: u64 = 512 << 20;

/// A run reads all that its folder holds. That is at most this, or a few of its largest journal.
const FOLDER_BYTES: u64 = 8 << 20;
const FOLDER_RUNS: u64 = 4;

pub struct Journal {
    folder: PathBuf,
    file: Option<File>,
    /// Each line's check covers the lines before it, so that none can go missing.
    check: blake3::Hash,
}

fn first_check(folder: &Path) -> blake3::Hash {
    blake3::hash(folder.file_name().unwrap_or_default().as_encoded_bytes())
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        Self { check: first_check(&folder), folder, file: None }
    }

    pub fn append(&mut self, record: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(record)?;
        self.check = blake3::keyed_hash(self.check.as_bytes(), json.as_bytes());
        let line = format!("{} {json}\n", &self.check.to_hex()[..CHECK_DIGITS]);
        let mut write = || {
            if self.file.is_none() {
                fs::create_dir_all(&self.folder)?;
                let name = format!("{:016x}.{EXTENSION}", fastrand::u64(..));
                self.file = Some(File::create_new(self.folder.join(name))?);
            }
            self.file.as_mut().expect("it was just made").write_all(line.as_bytes())
        };
        write().with_context(|| format!("cannot write to {}", self.folder.display()))
    }
}

/// None if it is damaged. A last line with no end is what an interruption leaves.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<Vec<T>> {
    // Another run may have just made room.
    let bytes = fs::read(path).unwrap_or_default();
    let mut check = first_check(path.parent()?);
    let lines = bytes.split_inclusive(|it| *it == b'\n');
    let looks_begun = |line: &[u8]| line.iter().take(CHECK_DIGITS).all(u8::is_ascii_hexdigit);
    lines
        .filter(|it| it.ends_with(b"\n") || !looks_begun(it))
        .map(|line| {
            let (digits, json) = line.trim_ascii_end().split_at_checked(CHECK_DIGITS + 1)?;
            check = blake3::keyed_hash(check.as_bytes(), json);
            let is_sound = check.to_hex().as_bytes().starts_with(&digits[..CHECK_DIGITS]);
            serde_json::from_slice(json).ok().filter(|_| is_sound)
        })
        .collect()
}

/// With their sizes, the one that was used last first.
pub fn below(folder: &Path) -> Vec<(PathBuf, u64)> {
    let mut all: Vec<_> = files_below(folder, EXTENSION)
        .into_iter()
        .filter_map(|path| Some((fs::metadata(&path).ok()?, path)))
        .collect();
    all.sort_by_key(|it| std::cmp::Reverse(it.0.modified().ok()));
    all.into_iter().map(|(found, path)| (path, found.len())).collect()
}

pub fn mark_as_used(path: &Path) {
    let _ =
        File::options().append(true).open(path).and_then(|it| it.set_modified(SystemTime::now()));
}

/// Removes what was used longest ago: from one folder, and from all beside it.
pub fn make_room(folder: &Path) {
    let largest = below(folder).iter().map(|it| it.1).max().unwrap_or(0);
    keep_within(folder, FOLDER_BYTES.max(FOLDER_RUNS * largest));
    folder.parent().iter().for_each(|all| keep_within(all, MAX_BYTES));
}

fn keep_within(folder: &Path, limit: u64) {
    /// Even an empty file takes this much.
    const BLOCK: u64 = 4096;
    let mut total = 0;
    for (path, size) in below(folder) {
        total += size.max(BLOCK);
        if total > limit && fs::remove_file(&path).is_ok() {
            let _ = path.parent().map(fs::remove_dir);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn written(folder: &Path, records: &[String]) -> PathBuf {
        let mut journal = Journal::new(folder.to_owned());
        records.iter().for_each(|it| journal.append(it).unwrap());
        below(folder).remove(0).0
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_cut_or_a_changed_byte_never_gives_other_records(
            records in prop::collection::vec(".*", 1..5), at: prop::sample::Index, byte: u8
        ) {
            let folder = tempfile::tempdir().unwrap();
            let path = written(folder.path(), &records);
            prop_assert_eq!(read::<String>(&path), Some(records.clone()));
            let mut bytes = fs::read(&path).unwrap();
            let at = at.index(bytes.len());
            fs::write(&path, &bytes[..at]).unwrap();
            prop_assert!(records.starts_with(&read(&path).unwrap()));
            bytes[at] = byte;
            fs::write(&path, bytes).unwrap();
            prop_assert!(read::<String>(&path).is_none_or(|it| records.starts_with(&it)));
        }
    }

    #[test]
    fn what_was_used_longest_ago_goes_first() {
        let all = tempfile::tempdir().unwrap();
        let paths = ["a", "b", "c"].map(|it| written(&all.path().join(it), &["x".repeat(10_000)]));
        for (age, path) in paths.iter().rev().enumerate() {
            let time = SystemTime::now() - std::time::Duration::from_secs(60 + 60 * age as u64);
            File::options().append(true).open(path).unwrap().set_modified(time).unwrap();
        }
        mark_as_used(&paths[0]);
        keep_within(all.path(), 25_000);
        assert_eq!(paths.map(|it| it.parent().unwrap().exists()), [true, false, true]);
    }
}
