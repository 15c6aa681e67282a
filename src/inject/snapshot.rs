//! The one copy of the project that a data set holds.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::progress::Progress;
use crate::project::Project;
use crate::system::{is_executable, slashed};

pub const NAME: &str = "project.zip";

/// `left_out` are Peaberry's own folders, and what would tell where a bug is.
pub fn save(
    project: &Project,
    left_out: &[PathBuf],
    folder: &Path,
    progress: &dyn Progress,
) -> Result<()> {
    let path = folder.join(NAME);
    let mut zip = ZipWriter::new(std::io::BufWriter::new(crate::workspace::draft_of(&path)?));
    for file in files(project, left_out, progress) {
        let mut add = || {
            let mode = if is_executable(&file) { 0o755 } else { 0o644 };
            let options = SimpleFileOptions::DEFAULT.unix_permissions(mode);
            zip.start_file(slashed(file.strip_prefix(&project.top)?), options)?;
            anyhow::Ok(std::io::copy(&mut File::open(&file)?, &mut zip)?)
        };
        add().with_context(|| format!("cannot put {} into {}", file.display(), path.display()))?;
    }
    let draft = zip.finish()?.into_inner().map_err(|it| it.into_error())?;
    Ok(draft.persist(path).map(drop)?)
}

fn files(project: &Project, left_out: &[PathBuf], progress: &dyn Progress) -> BTreeSet<PathBuf> {
    let top = &project.top;
    let outputs =
        project.modules.iter().map(|it| &it.build_directory).chain([&project.build_directory]);
    let unwanted: Vec<_> = outputs.chain(left_out).cloned().collect();
    let is_wanted = move |path: &Path| {
        !path.ends_with(".git")
            && !path.ends_with(".gradle")
            && !unwanted.iter().any(|it| path.starts_with(it))
    };
    let filter = is_wanted.clone();
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false).ignore(false).require_git(false).follow_links(true);
    let walked =
        walk.filter_entry(move |it| filter(it.path())).build().flatten().map(|it| it.into_path());
    // Git ignores no file that it tracks.
    let found =
        walked.chain(crate::changes::tracked_files(top)).filter(|it| is_wanted(it) && it.is_file());
    let (real_top, mut files) = (dunce::canonicalize(top).unwrap_or(top.clone()), BTreeSet::new());
    let sources = project.source_sets().flat_map(|it| it.files.iter().chain(&it.foreign));
    let sources: BTreeSet<_> = sources.filter(|it| it.starts_with(top) && is_wanted(it)).collect();
    let mut outside = Vec::new();
    for file in found.chain(sources.iter().map(|it| it.to_path_buf())) {
        if sources.contains(&file)
            || dunce::canonicalize(&file).is_ok_and(|it| it.starts_with(&real_top))
        {
            files.insert(file);
        } else {
            outside.push(file);
        }
    }
    if let Some(first) = outside.first() {
        progress.warn(&format!(
            "the snapshot leaves out files that are linked from outside the project, such as {}. If the build needs them, copy them in",
            first.display()
        ));
    }
    files
}
