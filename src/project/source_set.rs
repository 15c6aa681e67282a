//! Sources that are compiled together, and how.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::jvm::Jdk;

pub const OTHER_LANGUAGES: [&str; 4] = ["kt", "groovy", "scala", "clj"];

static PERMITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\bsealed\s+(?:\w+\s+)*(?:class|interface)\b[^{;]*\bpermits\b")
        .expect("it is tested")
});

#[derive(Serialize, Deserialize, Clone)]
pub struct SourceSet {
    pub jdk: Jdk,
    /// All that is given to javac, which leaves out what processors generate.
    pub files: Vec<PathBuf>,
    /// The text of `module-info.java`. The classes are compiled against the class path even so.
    pub module_declaration: Option<String>,
    /// Whether it may have a sealed class with subclasses in other packages, which only a module can.
    pub needs_named_module: bool,
    /// What annotation processors wrote.
    pub processed: Vec<PathBuf>,
    /// What other compilers take.
    pub foreign: Vec<PathBuf>,
    pub classes: PathBuf,
    /// The folders of resources and of other compilers' classes, where those are not `classes`.
    pub other_outputs: Vec<PathBuf>,
    /// Starts with `classes`.
    pub class_path: Vec<PathBuf>,
    pub options: Vec<String>,
    /// None stands for the JDK's default.
    pub encoding: Option<String>,
}

impl SourceSet {
    /// `sources` may be in any language.
    pub fn new(jdk: Jdk, sources: Vec<PathBuf>, classes: PathBuf, libraries: &[PathBuf]) -> Self {
        let has = |file: &Path, any: &[&str]| {
            file.extension().is_some_and(|it| any.iter().any(|wanted| it == *wanted))
        };
        let foreign = sources.iter().filter(|it| has(it, &OTHER_LANGUAGES)).cloned().collect();
        let (declarations, files): (Vec<_>, Vec<_>) = sources
            .into_iter()
            .filter(|it| has(it, &["java"]))
            .partition(|it| it.ends_with("module-info.java"));
        let declaration = declarations.first().and_then(|it| std::fs::read(it).ok());
        let permits =
            |file: &PathBuf| std::fs::read(file).is_ok_and(|text| PERMITS.is_match(&text));
        Self {
            jdk,
            needs_named_module: declaration.is_some() && files.iter().any(permits),
            files,
            module_declaration: declaration.map(|it| String::from_utf8_lossy(&it).into_owned()),
            processed: Vec::new(),
            foreign,
            class_path: [std::slice::from_ref(&classes), libraries].concat(),
            classes,
            other_outputs: Vec::new(),
            options: Vec::new(),
            encoding: None,
        }
    }

    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.classes].into_iter().chain(&self.other_outputs)
    }

    /// Where, in a folder for all sets, classes go that stand in for those in `classes`.
    pub fn overrides(classes: &Path, folder: &Path) -> PathBuf {
        folder.join(&blake3::hash(classes.as_os_str().as_encoded_bytes()).to_hex()[..16])
    }

    /// A class path on which each folder comes after its overrides, where it has any.
    pub fn overridden(class_path: &[PathBuf], folder: Option<&Path>) -> Vec<PathBuf> {
        let with_overrides = |entry: &PathBuf| {
            let ahead = folder.map(|folder| Self::overrides(entry, folder));
            ahead.filter(|it| it.is_dir()).into_iter().chain([entry.clone()])
        };
        class_path.iter().flat_map(with_overrides).collect()
    }
}
