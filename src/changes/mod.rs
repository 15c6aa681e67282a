//! What has changed in a project since a merge base: lines of the main code, and tests.

mod git;
mod tests;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::mutant::{Mutant, Mutants};
use crate::project::OTHER_LANGUAGES;
use git::{Difference, Repository};

pub use git::{folder_in_repository, folder_within, head_commit, repository_around, tracked_files};
pub use tests::{ChangedTests, Touched};

pub struct Changes {
    pub merge_base: String,
    /// By their present paths, or the last ones for those that are gone.
    files: HashMap<PathBuf, ChangedFile>,
}

/// The lines and contents are known only for sources.
#[derive(Default)]
struct ChangedFile {
    /// Its path and contents at the merge base.
    before: Option<(PathBuf, Vec<u8>)>,
    removed: Lines,
    added: Lines,
}

/// Counted from 1.
#[derive(Default)]
struct Lines(Vec<Range<usize>>);

impl Lines {
    fn meet(&self, source: &crate::syntax::Source, span: &Range<usize>) -> bool {
        let (first, last) = (source.line_of(span.start), source.line_of(span.end));
        let next = self.0.partition_point(|it| it.end <= first);
        self.0.get(next).is_some_and(|it| it.start <= last)
    }
}

impl Changes {
    pub fn since(reference: &str, folder: &Path) -> Result<Self> {
        let repository = Repository::around(folder)?;
        let merge_base = repository.merge_base(reference)?;
        let mut files = HashMap::new();
        for Difference { before, now } in repository.differences(&merge_base)? {
            let old_path = before.as_ref().map(|it| repository.path_of(it));
            let path = now.clone().or(old_path.clone()).expect("a file has one of the two");
            let mut file = ChangedFile::default();
            if is_source(&path) {
                let old = before.map(|it| repository.contents(&merge_base, &it)).transpose()?;
                let new = now.and_then(|it| std::fs::read(it).ok()).unwrap_or_default();
                (file.removed, file.added) = compare(old.as_deref().unwrap_or_default(), &new);
                file.before = old_path.zip(old);
            }
            files.insert(path, file);
        }
        Ok(Self { merge_base, files })
    }

    /// Git goes by where a file really is, and the build may go through a link.
    fn of_file(&self, path: &Path) -> Option<&ChangedFile> {
        self.files.get(path).or_else(|| self.files.get(&dunce::canonicalize(path).ok()?))
    }

    pub fn has_new_lines_in(&self, path: &Path) -> bool {
        self.of_file(path).is_some_and(|it| !it.added.0.is_empty())
    }

    /// For each mutant, whether it is on a changed line.
    pub fn meet(&self, mutants: &Mutants) -> Vec<bool> {
        let sources = mutants.files.iter().map(|it| &it.tree.source);
        let files: Vec<_> = sources.map(|it| (it, self.of_file(&it.path))).collect();
        let meets = |mutant: &Mutant| {
            let (source, file) = files[mutant.file];
            file.is_some_and(|it| it.added.meet(source, &mutant.edit.span))
        };
        mutants.all.iter().map(meets).collect()
    }
}

fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it == "java" || OTHER_LANGUAGES.iter().any(|known| it == *known))
}

/// The lines that only the one has, and those that only the other has. Their endings do not count.
fn compare(old: &[u8], new: &[u8]) -> (Lines, Lines) {
    let lines = |bytes: &[u8]| {
        let text: String = bytes.iter().map(|it| char::from(*it)).collect();
        text.replace("\r\n", "\n")
            .replace('\r', "\n")
            .lines()
            .map(|it| format!("{it}\n"))
            .collect::<String>()
    };
    let (old, new) = (lines(old), lines(new));
    let patch = diffy::DiffOptions::new().set_context_len(0).create_patch(&old, &new);
    let side = |range_of: &dyn Fn(&diffy::Hunk<str>) -> diffy::HunkRange| {
        let ranges = patch.hunks().iter().map(range_of);
        Lines(ranges.filter(|it| !it.is_empty()).map(|it| it.range()).collect())
    };
    (side(&|it| it.old_range()), side(&|it| it.new_range()))
}
