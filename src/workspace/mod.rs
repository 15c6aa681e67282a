//! Private copies of the project. Tests run in these, and never in the user's own folder.

mod mirror;
mod sandbox;
mod scratch;
mod watch;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::project::Project;

pub use mirror::copy_file;
pub use sandbox::Sandbox;
pub use scratch::{Scratch, lock_project, remove_live_scratch};

/// A copy of the project that no test runs in. Sandboxes are made from it, and restored from it.
pub struct Master {
    folder: TempDir,
    /// The user's folders, each with its place in a copy.
    mounts: Vec<(PathBuf, PathBuf)>,
    outputs: Vec<PathBuf>,
    build_folders: Vec<PathBuf>,
    all_but_sources: OnceLock<BTreeSet<PathBuf>>,
    /// The folders of earlier sandboxes, which are cheaper to put right than to copy anew.
    spare: Mutex<Vec<TempDir>>,
}

impl Master {
    /// `left_out` names Peaberry's own folders, in case they lie in the project.
    pub fn copy(project: &Project, scratch: &Scratch, left_out: &[PathBuf]) -> Result<Self> {
        let mut master = Self {
            folder: scratch.folder()?,
            mounts: Vec::new(),
            outputs: project.source_sets().flat_map(|it| it.outputs().cloned()).collect(),
            build_folders: project.modules.iter().map(|it| it.build_directory.clone()).collect(),
            all_but_sources: OnceLock::new(),
            spare: Mutex::default(),
        };
        let modules = project.modules.iter().flat_map(|it| [&it.directory, &it.build_directory]);
        let outputs = project.source_sets().flat_map(|it| it.outputs());
        for folder in [&project.top].into_iter().chain(modules).chain(outputs) {
            if folder.is_dir()
                && !master.mounts.iter().any(|(mounted, _)| folder.starts_with(mounted))
            {
                let place = Path::new(&master.mounts.len().to_string())
                    .join(folder.file_name().unwrap_or_default());
                master.mounts.push((folder.clone(), place));
            }
        }
        fs::create_dir(master.folder.path().join(sandbox::TEMPORARY))?;
        let wanted = |path: &Path| {
            !path.ends_with(".git")
                && !path.ends_with(".gradle")
                && path != scratch.path()
                && !left_out.iter().any(|it| it == path)
        };
        for (from, place) in &master.mounts {
            let copied =
                master.copy_tree(from, &master.folder.path().join(place), &wanted, project);
            copied.with_context(|| {
                format!(
                    "cannot copy the project into {}. Make room there, or set TMPDIR",
                    scratch.path().display()
                )
            })?;
        }
        for (class, newer) in &project.newer_classes {
            install_file(newer, &master.path_of(class))?;
        }
        Ok(master)
    }

    /// The user's path for a place in a copy, if the project has something there.
    fn original_at(&self, place: &Path) -> Option<PathBuf> {
        let original = self.mounts.iter().find_map(|(from, mount)| {
            Some(from.join(place.strip_prefix(mount).ok()?).components().collect())
        });
        original.filter(|_| self.folder.path().join(place).exists())
    }

    fn all_but_sources(&self) -> &BTreeSet<PathBuf> {
        self.all_but_sources.get_or_init(|| {
            let root = self.folder.path();
            let files =
                WalkDir::new(root).into_iter().flatten().filter(|it| it.file_type().is_file());
            files
                .filter_map(|it| self.original_at(it.path().strip_prefix(root).ok()?))
                .filter(|it| it.extension().is_none_or(|it| it != "java"))
                .filter(|it| !self.build_folders.iter().any(|folder| it.starts_with(folder)))
                .collect()
        })
    }

    fn copy_tree(
        &self,
        from: &Path,
        to: &Path,
        wanted: &dyn Fn(&Path) -> bool,
        project: &Project,
    ) -> Result<()> {
        for entry in WalkDir::new(from)
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || wanted(entry.path()))
        {
            let entry = entry?;
            let path = entry.path();
            let copy = to.join(path.strip_prefix(from)?);
            if entry.file_type().is_dir() || entry.depth() == 0 {
                fs::create_dir_all(copy)?;
            } else if entry.file_type().is_file() {
                mirror::copy_file(path, &copy)?;
            } else if let Some(target) =
                dunce::canonicalize(path).ok().filter(|_| entry.path_is_symlink())
            {
                if project
                    .source_sets()
                    .any(|set| set.classes.starts_with(path) || path.starts_with(&set.classes))
                    && target.is_dir()
                {
                    // Woven classes are written here, so this must not lead to the real ones.
                    self.copy_tree(&target, &copy, wanted, project)?;
                } else if let Some(place) = self.place(&target) {
                    let depth = copy.strip_prefix(self.folder.path())?.components().count() - 1;
                    crate::system::link(
                        PathBuf::from_iter(vec![Component::ParentDir; depth]).join(place),
                        copy,
                        target.is_dir(),
                    )?;
                } else if target.is_file() {
                    mirror::copy_file(&target, &copy)?;
                } else if !self.mounts.iter().any(|(mounted, _)| mounted.starts_with(&target)) {
                    // A link to a folder above the project would lead back into it, and is dropped.
                    crate::system::link(&target, copy, true)?;
                }
            }
        }
        Ok(())
    }

    fn place(&self, path: &Path) -> Option<PathBuf> {
        self.mounts.iter().find_map(|(from, place)| {
            Some(place.join(path.strip_prefix(from).ok()?).components().collect())
        })
    }

    /// Where one of the project's paths lies in this copy. Other paths stay as they are.
    pub fn path_of(&self, path: &Path) -> PathBuf {
        self.place(path).map_or_else(|| path.to_owned(), |place| self.folder.path().join(place))
    }
}

/// Puts a file in place of one of a copy's, whose permissions are the project's and may forbid writing.
pub fn install_file(file: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target.parent().expect("it is in a folder"))?;
    let _ = fs::remove_file(target);
    Ok(fs::copy(file, target).map(drop)?)
}

/// A temporary file that can take a path's place in one step, with the permissions of any new file.
pub fn draft_of(path: &Path) -> Result<tempfile::NamedTempFile> {
    let folder = path.parent().expect("a file is in a folder");
    fs::create_dir_all(folder)?;
    Ok(crate::system::ordinary_file_in(folder)?)
}
