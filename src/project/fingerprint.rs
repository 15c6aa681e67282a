//! A hash of what a project's verdicts depend on, by which a stale report is known.

use std::path::PathBuf;

use super::{Project, SourceSet, all_files_below};

const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

/// Builds write the time into these, so they differ after each.
const STAMPED: [&str; 3] = ["MANIFEST.MF", "build-info.properties", "git.properties"];

impl SourceSet {
    /// What its outputs hold besides classes.
    pub fn resources(&self) -> impl Iterator<Item = PathBuf> {
        self.outputs().flat_map(|it| all_files_below(it)).filter(|it| {
            it.extension().is_none_or(|it| it != "class")
                && !STAMPED.iter().any(|name| it.ends_with(name))
        })
    }
}

impl Project {
    /// The bytes of all its class files, in a fixed order.
    pub fn classes(&self) -> std::io::Result<Vec<Vec<u8>>> {
        let folders = self.source_sets().flat_map(SourceSet::outputs);
        let files = folders.flat_map(|it| super::files_below(it, "class"));
        files.map(|it| std::fs::read(self.newer_classes.get(&it).unwrap_or(&it))).collect()
    }

    pub fn fingerprint(&self) -> String {
        let mut hash = blake3::Hasher::new();
        hash.update(env!("CARGO_PKG_VERSION").as_bytes());
        let folders = [&self.top].into_iter().chain(self.modules.iter().map(|it| &it.directory));
        let mut files: Vec<_> =
            folders.flat_map(|folder| BUILD_FILES.map(|it| folder.join(it))).collect();
        for set in self.source_sets() {
            files.extend(set.resources());
            files.extend(set.files.iter().chain(&set.foreign).cloned());
            let libraries: Vec<_> = set.class_path.iter().filter_map(|it| it.file_name()).collect();
            hash.update(format!("{} {libraries:?}", set.jdk.version).as_bytes());
        }
        for file in files {
            hash.update(self.relative(&file).as_bytes());
            hash.update(blake3::hash(&std::fs::read(file).unwrap_or_default()).as_bytes());
        }
        hash.finalize().to_hex()[..32].to_owned()
    }
}
