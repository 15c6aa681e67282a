//! What a project is made of, as its build tool sees it.

mod fingerprint;
mod junit;
mod maven;
mod plain;
mod test_classes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::fault::usage;
use crate::jvm::{Helpers, Jdk};

pub use plain::copy_resources;
pub use test_classes::TestClasses;

pub struct Project {
    pub root: PathBuf,
    pub build_directory: PathBuf,
    /// In build order.
    pub modules: Vec<Module>,
    /// False for a plain folder, which Peaberry has to compile itself.
    pub is_built: bool,
}

pub struct Module {
    pub directory: PathBuf,
    pub build_directory: PathBuf,
    pub jdk: Jdk,
    pub main: SourceSet,
    pub test: SourceSet,
    pub tests: Option<TestJvm>,
}

#[derive(Clone)]
pub struct SourceSet {
    /// All that is given to javac, which leaves out what processors generate.
    pub files: Vec<PathBuf>,
    pub classes: PathBuf,
    /// Starts with `classes`.
    pub class_path: Vec<PathBuf>,
    pub options: Vec<String>,
    /// None stands for the JDK's default.
    pub encoding: Option<String>,
}

/// How the build starts a module's tests.
#[derive(Clone)]
pub struct TestJvm {
    pub jdk: Jdk,
    pub class_path: Vec<PathBuf>,
    pub flags: Vec<String>,
    pub properties: BTreeMap<String, String>,
    /// None takes a variable away.
    pub environment: BTreeMap<String, Option<String>>,
    pub working_directory: PathBuf,
    pub classes: TestClasses,
    pub platform: Platform,
}

/// Settings of the JUnit Platform.
#[derive(Clone, Default)]
pub struct Platform {
    pub version: String,
    pub parameters: BTreeMap<String, String>,
    pub included_tags: Vec<String>,
    pub excluded_tags: Vec<String>,
    pub included_engines: Vec<String>,
    pub excluded_engines: Vec<String>,
}

pub struct Loader<'a> {
    pub helpers: &'a Helpers,
    /// The libraries of a plain folder.
    pub class_path: &'a [PathBuf],
    pub encoding: Option<&'a str>,
    /// Without tests to run, no launcher is fetched.
    pub needs_tests: bool,
}

impl Loader<'_> {
    pub fn load(&self, root: &Path) -> Result<Project> {
        if root.join("pom.xml").is_file() {
            if !self.class_path.is_empty() || self.encoding.is_some() {
                return Err(usage!(
                    "`classpath` and `encoding` are for a folder with no build file; here pom.xml decides both"
                ));
            }
            maven::load(root, self)
        } else {
            plain::load(root, self)
        }
    }
}

/// Refuses a folder that is no project, before anything is written to it.
pub fn check_root(root: &Path) -> Result<()> {
    let gradle = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
    if root.join("pom.xml").is_file() {
        Ok(())
    } else if gradle.iter().any(|name| root.join(name).is_file()) {
        Err(usage!(
            "{} is a Gradle project, and Peaberry reads only Maven projects and plain folders",
            root.display()
        ))
    } else if root.join("src/main/java").is_dir() {
        Ok(())
    } else {
        Err(usage!(
            "{} is not a Java project: it has neither pom.xml nor src/main/java. Go to the project's folder, or name it with -C",
            root.display()
        ))
    }
}

impl Project {
    pub fn source_sets(&self) -> impl Iterator<Item = &SourceSet> {
        self.modules.iter().flat_map(|module| [&module.main, &module.test])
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

/// The files below a folder that have an extension, in a fixed order.
pub fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten();
    entries
        .filter(|entry| {
            entry.file_type().is_file()
                && entry.path().extension().is_some_and(|it| it == extension)
        })
        .map(|entry| entry.into_path())
        .collect()
}

fn java_sources(root: &Path) -> Vec<PathBuf> {
    // Classes are compiled against the class path, where a module declaration has no part.
    files_below(root, "java")
        .into_iter()
        .filter(|file| !file.ends_with("module-info.java"))
        .collect()
}
