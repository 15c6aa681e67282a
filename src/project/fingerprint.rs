//! A hash of what a project's verdicts depend on, by which a stale report is known.

use walkdir::WalkDir;

use super::Project;

impl Project {
    pub fn fingerprint(&self) -> String {
        let mut hash = blake3::Hasher::new();
        hash.update(env!("CARGO_PKG_VERSION").as_bytes());
        for module in &self.modules {
            let resources = [&module.main.classes, &module.test.classes]
                .into_iter()
                .flat_map(|it| WalkDir::new(it).sort_by_file_name())
                .flatten();
            let resources = resources
                .map(|it| it.into_path())
                .filter(|it| it.is_file() && it.extension().is_none_or(|it| it != "class"));
            let sources = module.main.files.iter().chain(&module.test.files).cloned();
            for file in sources.chain(resources).chain([module.directory.join("pom.xml")]) {
                hash.update(self.relative(&file).as_bytes());
                hash.update(blake3::hash(&std::fs::read(file).unwrap_or_default()).as_bytes());
            }
            let libraries = module.test.class_path.iter().filter_map(|it| it.file_name());
            hash.update(
                format!("{} {:?}", module.jdk.version, libraries.collect::<Vec<_>>()).as_bytes(),
            );
        }
        hash.finalize().to_hex()[..32].to_owned()
    }
}
