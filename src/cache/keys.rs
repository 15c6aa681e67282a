//! Hashes of what verdicts and proofs depend on. None has the project's own place in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::mutant::{Mutant, Mutants};
use crate::project::{Project, SourceSet, all_files_below};

/// What the JVM and the usual frameworks read of the environment, unasked.
const ALWAYS_READ: &str = "^(?:TZ|LANG|LC_.*|JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS|(?:SPRING|QUARKUS|MICRONAUT)_.*)$";

/// Peaberry sets these for the tests, or the shell for each command.
const NEVER_INHERITED: [&str; 4] = ["PWD", "TMPDIR", "OLDPWD", "_"];

/// Enough that no two things in one cache are taken for each other.
pub fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..24].to_owned()
}

fn of_json(value: &serde_json::Value) -> String {
    short(blake3::hash(value.to_string().as_bytes()))
}

/// A file's bytes, or the names in a folder.
pub fn of_path(path: &Path) -> String {
    let mut hasher = blake3::Hasher::new();
    if let Ok(entries) = std::fs::read_dir(path) {
        let mut names: Vec<_> = entries.flatten().map(|it| it.file_name()).collect();
        names.retain(|it| it != ".git" && it != ".gradle");
        names.sort();
        hasher.update(format!("{names:?}").as_bytes());
    } else if std::fs::File::open(path).and_then(|it| hasher.update_reader(it).map(drop)).is_err() {
        return String::new();
    }
    short(hasher.finalize())
}

/// What all verdicts depend on: Peaberry, the JDKs, the libraries, the resources and the settings.
pub fn of_surroundings(project: &Project, classes: &[Vec<u8>], options: &str) -> Result<String> {
    let outputs: Vec<_> = project.source_sets().flat_map(SourceSet::outputs).collect();
    let mut hashed: BTreeMap<_, String> = BTreeMap::new();
    let mut class_path = |entries: &[PathBuf]| -> Vec<String> {
        let entry = |it: &PathBuf| {
            let contents = || all_files_below(it).map(|it| of_path(&it)).collect();
            let own = outputs.contains(&it).then(|| project.relative(it));
            own.unwrap_or_else(|| hashed.entry(it.clone()).or_insert_with(contents).clone())
        };
        entries.iter().map(entry).collect()
    };
    let jdk = |it: &crate::jvm::Jdk| (it.version.clone(), of_path(&it.home.join("release")));
    let mut parts = vec![json!([
        env!("PEABERRY_BUILD"),
        std::env::consts::OS,
        std::env::consts::ARCH,
        of_path(Path::new("/etc/localtime")),
        options
    ])];
    let mut resources = Vec::new();
    for set in project.source_sets() {
        parts.push(json!([jdk(&set.jdk), set.options, set.encoding, class_path(&set.class_path)]));
        for path in set.resources() {
            resources.push(std::fs::read(&path)?);
            parts.push(json!([project.relative(&path), of_path(&path)]));
        }
    }
    for it in project.test_jvms() {
        parts.push(json!([jdk(&it.jdk), class_path(&it.class_path), it.module_root, it.flags]));
        parts.push(json!([it.properties, it.working_directory, it.isolates_classes]));
        parts.push(json!([it.tolerates_failures, it.platform]));
    }
    parts.push(json!(variables_read(project, classes.iter().chain(&resources))?));
    let top = json!(project.top).to_string();
    Ok(of_json(&json!(parts).to_string().replace(top.trim_matches('"'), "").into()))
}

/// CI changes many variables from job to job, so only those count that the project names.
fn variables_read<'a>(
    project: &Project,
    contents: impl Iterator<Item = &'a Vec<u8>>,
) -> Result<Vec<(String, Option<String>)>> {
    let of_each = project.test_jvms().flat_map(|it| BTreeMap::from_iter(it.variables()));
    let all: Vec<_> = of_each.filter(|it| !NEVER_INHERITED.contains(&&*it.0)).collect();
    let names = aho_corasick::AhoCorasick::new(all.iter().map(|it| &it.0))?;
    let always = regex::Regex::new(ALWAYS_READ)?;
    let mut is_read: Vec<_> = all.iter().map(|it| always.is_match(&it.0)).collect();
    for found in contents.flat_map(|it| names.find_overlapping_iter(it)) {
        is_read[found.pattern()] = true;
    }
    Ok(all.into_iter().zip(is_read).filter(|it| it.1).map(|it| it.0).collect())
}

/// Every source and class, for what may depend on any of them.
pub fn of_all_code(project: &Project, classes: &[Vec<u8>]) -> String {
    let mut tests: Vec<_> = project.test_jvms().map(|it| it.classes.names()).collect();
    tests.iter_mut().for_each(|it| it.sort());
    let mut hasher = blake3::Hasher::new();
    classes.iter().for_each(|it| _ = hasher.update(it));
    of_json(&json!([project.fingerprint(), tests, short(hasher.finalize())]))
}

/// A proof may rest on any main source, and on the libraries' constants.
pub fn of_main_code(project: &Project) -> String {
    let sets = project.modules.iter().map(|it| &it.main);
    let files = sets.flat_map(|it| it.files.iter().chain(&it.processed).chain(&it.foreign));
    of_json(&files.map(|it| json!([project.relative(it), of_path(it)])).collect())
}

/// What a mutant means beyond its member's bytecode, in which constants are folded and names are gone.
pub fn of_meanings(mutants: &Mutants) -> Vec<String> {
    let mut keys = Vec::new();
    for of_file in mutants.all.chunk_by(|a, b| a.file == b.file) {
        let symbols = mutants.files[of_file[0].file].tree.symbols().iter();
        let constants = symbols.filter_map(|it| Some((&it.class, &it.name, it.constant.as_ref()?)));
        let constants = blake3::hash(format!("{:?}", Vec::from_iter(constants)).as_bytes());
        let member = |it: &Mutant| mutants.node(it).outer_member();
        for of_member in of_file.chunk_by(|a, b| member(a) == member(b)) {
            let text = member(&of_member[0]).text().as_bytes();
            let around = blake3::keyed_hash(constants.as_bytes(), text);
            let key = |it: &Mutant| {
                short(blake3::keyed_hash(
                    around.as_bytes(),
                    format!("{} {}", it.id, it.edit.text).as_bytes(),
                ))
            };
            keys.extend(of_member.iter().map(key));
        }
    }
    keys
}
