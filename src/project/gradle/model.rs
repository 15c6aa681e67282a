//! What `handover.gradle` writes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::project::pit;

#[derive(Deserialize)]
pub struct Described {
    /// Such as `:services:billing`.
    pub path: String,
    pub name: String,
    pub directory: PathBuf,
    pub build_directory: PathBuf,
    pub plugins: Vec<String>,
    pub source_sets: Vec<Compilation>,
    pub test_task_names: Vec<String>,
    pub tests: Vec<TestTask>,
    pub pit: Option<pit::Described>,
}

#[derive(Deserialize)]
pub struct Compilation {
    pub name: String,
    pub javac: PathBuf,
    pub java_files: Vec<PathBuf>,
    pub other_files: Vec<PathBuf>,
    pub processor_output: Option<PathBuf>,
    pub classes: PathBuf,
    /// Classes and resources.
    pub outputs: Vec<PathBuf>,
    pub jar: Option<PathBuf>,
    pub class_path: Vec<PathBuf>,
    pub processor_path: Vec<PathBuf>,
    pub release: Option<u32>,
    pub source: String,
    pub target: String,
    pub debug: bool,
    pub debug_level: Option<String>,
    pub arguments: Vec<String>,
    pub encoding: String,
}

#[derive(Deserialize)]
pub struct TestTask {
    pub path: String,
    pub java: PathBuf,
    pub class_path: Vec<PathBuf>,
    /// The folder of the tests' own `module-info.class`, if Gradle goes by it.
    pub module: Option<PathBuf>,
    pub flags: Vec<String>,
    /// Only what differs from Gradle's own.
    pub environment: BTreeMap<String, Option<String>>,
    pub working_directory: PathBuf,
    /// Paths of class files, within their folders.
    pub candidates: Vec<String>,
    pub fork_every: u64,
    pub ignores_failures: bool,
    pub included_names: Vec<String>,
    pub excluded_names: Vec<String>,
    pub framework: Framework,
    /// Tags, categories or groups.
    pub included_tags: Vec<String>,
    pub excluded_tags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Framework {
    Platform { included_engines: Vec<String>, excluded_engines: Vec<String> },
    Junit,
    TestNg { suite_files: Vec<PathBuf>, listeners: Vec<String> },
    Other { name: String },
}
