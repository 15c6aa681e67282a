//! What a project is made of, as its build tool sees it.

mod fingerprint;
mod frameworks;
mod gradle;
mod libraries;
mod load;
mod locate;
mod maven;
mod pit;
mod plain;
mod plugins;
mod source_set;
mod test_classes;
mod test_jvm;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

pub use load::{Loader, TestChoice};
pub use locate::{Build, Tool};
pub use pit::{Pit, looks_secret};
pub use plain::copy_resources;
pub use source_set::{OTHER_LANGUAGES, SourceSet};
pub use test_classes::{TestClasses, open_jar};
pub use test_jvm::{Filter, ModuleRoot, Platform, Tags, TestJvm, TestNg};

#[derive(Serialize, Deserialize, Clone)]
pub struct Project {
    /// The folder that the user named. Only what lies in it is mutated.
    pub root: PathBuf,
    /// The folder of the whole build, which is above `root` when that is one of its modules.
    pub top: PathBuf,
    pub build_directory: PathBuf,
    /// In build order.
    pub modules: Vec<Module>,
    /// False for a plain folder, which Peaberry has to compile itself.
    pub is_built: bool,
    /// What the build reads besides the files in `top`. None if that cannot be told.
    pub other_inputs: Option<Vec<PathBuf>>,
    /// Class files that are older than their sources, each with the file that stands in for it.
    #[serde(skip)]
    pub newer_classes: BTreeMap<PathBuf, PathBuf>,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct Module {
    pub name: String,
    pub directory: PathBuf,
    pub build_directory: PathBuf,
    pub main: SourceSet,
    /// Tests and their fixtures.
    pub other_sets: Vec<SourceSet>,
    /// One for each execution or task that runs tests.
    pub tests: Vec<TestJvm>,
    /// What the build tells PIT, if it uses it.
    pub pit: Option<Pit>,
}

impl Module {
    pub fn source_sets(&self) -> impl Iterator<Item = &SourceSet> {
        [&self.main].into_iter().chain(&self.other_sets)
    }
}

impl Project {
    /// A folder that the build does not know has the usual build folder.
    fn built(build: &Build, build_directory: Option<PathBuf>, modules: Vec<Module>) -> Self {
        let build_directory = build_directory.unwrap_or_else(|| build.usual_build_directory());
        Self {
            root: build.root.clone(),
            top: build.top.clone(),
            build_directory,
            modules,
            is_built: true,
            other_inputs: None,
            newer_classes: BTreeMap::new(),
        }
    }

    /// Each comes after those that it is compiled against.
    pub fn source_sets(&self) -> impl Iterator<Item = &SourceSet> {
        let sets = self.modules.iter().flat_map(Module::source_sets).collect();
        in_build_order(sets, |set| set).into_iter()
    }

    pub fn test_jvms(&self) -> impl Iterator<Item = &TestJvm> {
        self.modules.iter().flat_map(|module| &module.tests)
    }

    /// For each module, whether the tests can run its code, or code that has copied its constants.
    pub fn modules_seen_by(&self, jvm: &TestJvm) -> Vec<bool> {
        let sets = self
            .modules
            .iter()
            .flat_map(Module::source_sets)
            .filter(|set| jvm.class_path.contains(&set.classes));
        let seen: HashSet<_> = sets.flat_map(|set| &set.class_path).collect();
        self.modules.iter().map(|module| seen.contains(&module.main.classes)).collect()
    }

    /// Whether the module's code is to be mutated. The tests of the others run too.
    pub fn is_in_scope(&self, module: &Module) -> bool {
        self.root == self.top || module.directory.starts_with(&self.root)
    }

    /// The path that reports show: relative to the project, with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        let shared =
            self.root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = self.root.components().skip(shared).map(|_| "..".into());
        let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/")
    }
}

/// Keeps the given order as far as the class paths allow.
fn in_build_order<T>(mut waiting: Vec<T>, set_of: fn(&T) -> &SourceSet) -> Vec<T> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let unbuilt: HashSet<_> = waiting.iter().map(|it| set_of(it).classes.as_os_str()).collect();
        let is_ready = |it: &T| {
            let set = set_of(it);
            set.class_path.iter().all(|it| *it == set.classes || !unbuilt.contains(it.as_os_str()))
        };
        let next = waiting.iter().position(is_ready).unwrap_or(0);
        ordered.push(waiting.remove(next));
    }
    ordered
}

pub fn all_files_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}

/// The files below a folder that have an extension, in a fixed order.
pub fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    all_files_below(folder).filter(|it| it.extension().is_some_and(|it| it == extension)).collect()
}
