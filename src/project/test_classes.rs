//! Which compiled classes the build hands to the test engines, and in what order.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::system::slashed;

#[derive(Serialize, Deserialize, Clone)]
pub enum TestClasses {
    /// Paths of class files, within their folders or jars.
    Listed(Vec<String>),
    /// All that a folder will hold once it is compiled.
    AllIn(PathBuf),
}

impl TestClasses {
    /// Binary names.
    pub fn names(&self) -> Vec<String> {
        let files = match self {
            Self::Listed(files) => files.clone(),
            Self::AllIn(folder) => {
                Vec::from_iter(std::collections::BTreeSet::from_iter(class_files(folder)))
            }
        };
        files.iter().filter_map(|it| class_stem(it)).map(|it| it.replace('/', ".")).collect()
    }
}

/// The hyphen marks `module-info`, `package-info` and `META-INF`.
fn class_stem(path: &str) -> Option<&str> {
    path.strip_suffix(".class").filter(|it| !it.contains('-'))
}

/// The classes of a jar or a folder, as it lists them, which is Surefire's default order.
pub fn class_files(entry: &Path) -> Vec<String> {
    let mut paths: Vec<String> = match open_jar(entry) {
        Some(jar) => jar.file_names().flatten().map(Into::into).collect(),
        None => {
            let files = WalkDir::new(entry).into_iter().flatten();
            files
                .filter_map(|it| it.path().strip_prefix(entry).ok()?.to_str().map(slashed))
                .collect()
        }
    };
    paths.retain(|it| class_stem(it).is_some());
    paths
}

pub fn open_jar(path: &Path) -> Option<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()
}

/// An Ant-style pattern, as the text of a regular expression over a path.
pub fn ant_pattern(pattern: &str) -> String {
    regex::escape(pattern)
        .replace(r"\*\*/", "(?:.+/){0,1}")
        .replace(r"\*\*", ".*")
        .replace(r"\*", "[^/]*")
        .replace(r"\?", "[^/]")
}
