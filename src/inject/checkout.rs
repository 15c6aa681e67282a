//! Makes a project from a data set, which may come from anyone.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

use super::dataset::{Bug, Dataset};
use super::folder::is_empty;
use crate::fault::{did_you_mean, usage};
use crate::mutant::find_id;

/// Far more than any project's sources, and less than fills a disk.
const MAX_BYTES: u64 = 8 << 30;
const MAX_FILES: usize = 1_000_000;

/// Gives the bug, and the project's folder within `target`.
pub fn checkout(
    folder: &Path,
    prefix: &str,
    is_fixed: bool,
    target: &Path,
) -> Result<(Bug, PathBuf)> {
    let dataset = Dataset::load(folder)?;
    let ids = dataset.bugs.iter().map(|it| &*it.id);
    let id = find_id(prefix, ids.clone())?.ok_or_else(|| {
        usage!(
            "no bug has an id that starts with `{prefix}`.{} The data set's index.csv lists them",
            did_you_mean(prefix, ids)
        )
    })?;
    let bug = dataset.bugs.iter().find(|it| it.id == id).expect("it was just found");
    if !is_empty(target) {
        return Err(usage!("{} is not an empty folder. Give a new or empty one", target.display()));
    }
    let unusable = |error| {
        usage!("cannot use the data set in {}: {error:#}. Get a sound copy of it", folder.display())
    };
    let mut plan = Plan::new(folder, &dataset, (!is_fixed).then_some(bug)).map_err(unusable)?;
    let existed = target.exists();
    plan.write(target).inspect_err(|_| {
        let _ = fs::remove_dir_all(target);
        existed.then(|| fs::create_dir(target));
    })?;
    Ok((bug.clone(), target.join(plan.project)))
}

/// A path that stays below the folder that it is joined to. One into `.git` could plant a hook.
pub(super) fn inside(name: &str) -> Result<PathBuf> {
    let is_plain =
        |it: Component| matches!(it, Component::Normal(it) if !it.eq_ignore_ascii_case(".git"));
    let is_inside =
        Path::new(name).components().all(is_plain) && !(cfg!(windows) && name.contains(':'));
    ensure!(is_inside, "the path `{name}` leads out of its folder, or into `.git`");
    Ok(Path::new(name).components().collect())
}

/// All is checked before anything is written.
struct Plan {
    zip: zip::ZipArchive<std::io::BufReader<File>>,
    paths: Vec<PathBuf>,
    project: PathBuf,
    /// The file with the bug, and its contents.
    edited: Option<(PathBuf, Vec<u8>)>,
}

impl Plan {
    fn new(folder: &Path, dataset: &Dataset, bug: Option<&Bug>) -> Result<Self> {
        let snapshot = folder.join(inside(&dataset.project.snapshot)?);
        let mut zip = crate::project::open_jar(&snapshot)
            .with_context(|| format!("{} is no ZIP file", snapshot.display()))?;
        let (mut paths, mut total) = (Vec::new(), 0u64);
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            ensure!(entry.is_file(), "`{}` in the snapshot is not a plain file", entry.name()?);
            paths.push(inside(&entry.name()?)?);
            total = total.saturating_add(entry.size());
            ensure!(
                total <= MAX_BYTES && index < MAX_FILES,
                "the snapshot has more than {} GiB or {MAX_FILES} files",
                MAX_BYTES >> 30
            );
        }
        let mut plan = Self { zip, paths, project: inside(&dataset.project.folder)?, edited: None };
        if let Some(bug) = bug {
            let path = plan.project.join(inside(&bug.root_cause.file)?);
            let Some(index) = plan.paths.iter().position(|it| *it == path) else {
                bail!("the snapshot lacks {}", path.display());
            };
            let patch = fs::read(folder.join(inside(&bug.patch)?)).context(bug.patch.clone())?;
            let original = plan.read(index)?.0;
            // The lines before the hunks name the file, and the data set has done that.
            let hunks = patch.splitn(3, |it| *it == b'\n').last().unwrap_or_default();
            let edited = diffy::apply_bytes(&original, &diffy::Patch::from_bytes(hunks)?)
                .context(bug.patch.clone())?;
            ensure!(edited != original, "{} changes nothing", bug.patch);
            plan.edited = Some((path, edited));
        }
        Ok(plan)
    }

    /// Also says whether the file is a program.
    fn read(&mut self, index: usize) -> Result<(Vec<u8>, bool)> {
        let entry = self.zip.by_index(index)?;
        let (size, mode) = (entry.size(), entry.unix_mode());
        let mut bytes = Vec::new();
        entry.take(size + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 == size,
            "a file in the snapshot is not of the size that it states"
        );
        Ok((bytes, mode.is_some_and(|it| it & 0o100 != 0)))
    }

    /// The edited file is written in its turn and gets the time of all, so that it does not stand out.
    fn write(&mut self, target: &Path) -> Result<()> {
        let now = SystemTime::now();
        for (index, path) in self.paths.clone().into_iter().enumerate() {
            let to = target.join(&path);
            let mut write = || {
                fs::create_dir_all(to.parent().expect("it is below the target"))?;
                let (bytes, is_program) = self.read(index)?;
                let mut file = File::create_new(&to)?;
                file.write_all(
                    self.edited.as_ref().filter(|it| it.0 == path).map_or(&bytes, |it| &it.1),
                )?;
                if is_program {
                    crate::system::make_executable(&file)?;
                }
                anyhow::Ok(file.set_modified(now)?)
            };
            write().map_err(|error| usage!("cannot make {}: {error}", to.display()))?;
        }
        Ok(())
    }
}
