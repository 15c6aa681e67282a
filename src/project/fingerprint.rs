//! A hash of what a project's verdicts depend on, by which a stale report is known.

use super::{Project, all_files_below};

const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

/// Builds write the time into these, so they differ after each.
const STAMPED: [&str; 3] = ["MANIFEST.MF", "build-info.properties", "git.properties"];

impl Project {
    pub fn fingerprint(&self) -> String {
        let mut hash = blake3::Hasher::new();
        hash.update(env!("CARGO_PKG_VERSION").as_bytes());
        let folders = [&self.top].into_iter().chain(self.modules.iter().map(|it| &it.directory));
        let mut files: Vec<_> =
            folders.flat_map(|folder| BUILD_FILES.map(|it| folder.join(it))).collect();
        for set in self.source_sets() {
            let outputs = set.outputs().flat_map(|it| all_files_below(it));
            files.extend(outputs.filter(|it| {
                it.extension().is_none_or(|it| it != "class")
                    && !STAMPED.iter().any(|name| it.ends_with(name))
            }));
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
