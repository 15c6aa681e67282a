//! Compiles edited files without the build tool, where no other file can be affected.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::bytecode::Class;
use crate::project::{Project, SourceSet, all_files_below};
use crate::syntax::{Compilers, Job};

/// For each class file of the edited sources, the one in `folder` that stands in for it. None unless
/// they compile to the same classes with the same declarations and constants.
pub fn bodies(
    project: &Project,
    edited: &[&PathBuf],
    compilers: &Compilers,
    folder: &Path,
) -> Result<Option<BTreeMap<PathBuf, PathBuf>>> {
    let (mut newer, mut left) = (BTreeMap::new(), BTreeSet::from_iter(edited.iter().copied()));
    for set in project.source_sets() {
        let files: Vec<_> = set.files.iter().filter(|it| edited.contains(it)).collect();
        if files.is_empty() {
            continue;
        }
        left.retain(|it| !files.contains(it));
        let classes = SourceSet::overrides(&set.classes, folder);
        if !set.processed.is_empty()
            || !compilers.compile(&Job::of_files(set, files.clone()), &classes)?.is_empty()
        {
            return Ok(None);
        }
        let mut packages = BTreeSet::new();
        for new in all_files_below(&classes) {
            let old = set.classes.join(new.strip_prefix(&classes)?);
            if shape(&new).is_none_or(|it| Some(it) != shape(&old)) {
                return Ok(None);
            }
            packages.extend(old.parent().map(Path::to_owned));
            newer.insert(old, new);
        }
        // A class that is gone would live on in its old file.
        let neighbours = packages.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut others = neighbours.map(|it| it.path()).filter(|it| !newer.contains_key(it));
        if packages.is_empty() || others.any(|it| may_come_from(&it, &files)) {
            return Ok(None);
        }
    }
    // A Java file that is not compiled may be a resource.
    Ok(left.is_empty().then_some(newer))
}

fn shape(class: &Path) -> Option<blake3::Hash> {
    Some(Class::parse(&fs::read(class).ok()?)?.shape().hash)
}

fn may_come_from(class: &Path, sources: &[&PathBuf]) -> bool {
    let bytes = fs::read(class).unwrap_or_default();
    Class::parse(&bytes).is_some_and(|it| {
        let is_named =
            |name| sources.iter().any(|it| it.ends_with(&*String::from_utf8_lossy(name)));
        it.source_file().is_none_or(is_named)
    })
}
