//! Where a module's new tests go. No file that is there already is ever written to.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::project::{Module, Project, SourceSet, files_below};

const MARK: &str = "Suggested";

pub struct Destination {
    root: PathBuf,
    /// The simple names of the project's own test classes.
    taken: HashSet<String>,
    written: HashSet<PathBuf>,
}

impl Destination {
    /// A relative path that names a module's own test sources means those, in each module.
    pub fn new(dest: &Path, project: &Project, module: &Module, tests: &SourceSet) -> Result<Self> {
        let given = std::path::absolute(dest)?;
        let in_module = module.directory.join(given.strip_prefix(&project.root).unwrap_or(dest));
        let root = if in_module != module.directory
            && tests.files.iter().any(|it| it.starts_with(&in_module))
        {
            in_module
        } else if project.modules.iter().filter(|it| !it.tests.is_empty()).count() > 1 {
            given.join(module.name.replace(['/', ':'], "-"))
        } else {
            given
        };
        let stems = tests.files.iter().filter_map(|it| it.file_stem()?.to_str());
        Ok(Self { root, taken: stems.map(str::to_owned).collect(), written: HashSet::new() })
    }

    pub fn path_of(&self, class: &str) -> PathBuf {
        self.root.join(format!("{}.java", class.replace('.', "/")))
    }

    /// A binary name for the tests of a top-level class, which all builds take for a test's.
    pub fn free_name(&self, package: &str, subject: &str) -> String {
        let simple = (1..).map(|it| {
            format!("{subject}{MARK}{}Test", if it == 1 { String::new() } else { it.to_string() })
        });
        let mut names = simple
            .filter(|it| !self.taken.contains(it))
            .map(|it| if package.is_empty() { it } else { format!("{package}.{it}") });
        names
            .find(|it| {
                self.path_of(it).symlink_metadata().is_err()
                    || self.written.contains(&self.path_of(it))
            })
            .expect("there is no end of names")
    }

    /// The files of earlier runs that are not yet among the project's tests.
    pub fn earlier(&self, tests: &SourceSet) -> Vec<PathBuf> {
        let is_ours = |it: &PathBuf| {
            it.file_stem()
                .and_then(|it| it.to_str())
                .is_some_and(|it| it.contains(MARK) && it.ends_with("Test"))
        };
        files_below(&self.root, "java")
            .into_iter()
            .filter(|it| is_ours(it) && !tests.files.contains(it))
            .collect()
    }

    pub fn class_of(&self, file: &Path) -> String {
        file.strip_prefix(&self.root)
            .unwrap_or(file)
            .with_extension("")
            .to_string_lossy()
            .replace(std::path::is_separator, ".")
    }

    /// An interruption leaves the file as it was, or whole.
    pub fn write(&mut self, class: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path_of(class);
        let write = || -> Result<()> {
            let mut file = crate::workspace::draft_of(&path)?;
            file.write_all(bytes)?;
            Ok(if self.written.contains(&path) {
                file.persist(&path)
            } else {
                file.persist_noclobber(&path)
            }
            .map(drop)?)
        };
        write().with_context(|| {
            format!("cannot write {}. Choose another folder with --dest", path.display())
        })?;
        self.written.insert(path);
        Ok(())
    }
}
