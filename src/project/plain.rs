//! A folder with `src/main/java`, `src/test/java` and no build file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::{
    Loader, Module, Platform, Project, SourceSet, TestClasses, TestJvm, files_below, java_sources,
    junit, maven,
};
use crate::fault::usage;
use crate::jvm::Jdk;

/// Far more than a small project's tests need, and quick for a runaway to fill.
const HEAP: &str = "-Xmx256m";

pub(super) fn load(root: &Path, loader: &Loader) -> Result<Project> {
    let jdk = Jdk::of_environment()?;
    let build_directory = root.join("target");
    let source_set = |name: &str, classes: &str, libraries: &[PathBuf]| SourceSet {
        files: java_sources(&root.join("src").join(name).join("java")),
        classes: build_directory.join(classes),
        class_path: [&[build_directory.join(classes)], libraries].concat(),
        options: vec!["-g".into()],
        encoding: Some(loader.encoding.unwrap_or("UTF-8").into()),
    };
    let mut libraries = expand(loader.class_path)?;
    let main = source_set("main", "classes", &libraries);
    let has_tests = !java_sources(&root.join("src/test/java")).is_empty();
    if has_tests && !junit::has_framework(&libraries) {
        libraries.extend(fetch(&junit::default_frameworks(), loader)?);
    }
    let test = source_set(
        "test",
        "test-classes",
        &[std::slice::from_ref(&main.classes), &libraries].concat(),
    );

    let mut tests = None;
    if has_tests && loader.needs_tests {
        let completed = junit::complete(&test.class_path, true, |wanted| fetch(wanted, loader))?;
        tests = Some(TestJvm {
            jdk: jdk.clone(),
            class_path: completed.class_path,
            flags: [vec!["-ea".into(), HEAP.into()], completed.flags].concat(),
            properties: BTreeMap::new(),
            environment: BTreeMap::new(),
            working_directory: root.to_owned(),
            classes: TestClasses::all(test.classes.clone()),
            platform: Platform { version: completed.version, ..Platform::default() },
        });
    }
    let module = Module {
        directory: root.to_owned(),
        build_directory: build_directory.clone(),
        jdk,
        main,
        test,
        tests,
    };
    Ok(Project { root: root.to_owned(), build_directory, modules: vec![module], is_built: false })
}

/// As for `java`, `lib/*` stands for the jars in `lib`.
fn expand(class_path: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for entry in class_path {
        let folder = entry.parent().filter(|_| entry.ends_with("*"));
        let found = folder.unwrap_or(entry).canonicalize();
        let found = found.map_err(|error| {
            usage!("cannot use the class path entry {}: {error}", entry.display())
        })?;
        match folder {
            Some(_) => entries.extend(
                files_below(&found, "jar").into_iter().filter(|jar| jar.parent() == Some(&found)),
            ),
            None => entries.push(found),
        }
    }
    Ok(entries)
}

/// Starting Maven takes longer than a small run, so its answers are kept while their jars last.
fn fetch(coordinates: &[String], loader: &Loader) -> Result<Vec<PathBuf>> {
    let folder = loader.helpers.cache().join("jars");
    let note = folder.join(&blake3::hash(coordinates.join(" ").as_bytes()).to_hex()[..16]);
    let known =
        fs::read(&note).ok().and_then(|bytes| serde_json::from_slice::<Vec<PathBuf>>(&bytes).ok());
    if let Some(jars) = known.filter(|jars| jars.iter().all(|jar| jar.is_file())) {
        return Ok(jars);
    }
    let jars = maven::fetch(coordinates, loader.helpers).context(
        "cannot fetch JUnit; to do without Maven, put its launcher and engine on --classpath",
    )?;
    fs::create_dir_all(folder)?;
    fs::write(note, serde_json::to_vec(&jars)?)?;
    Ok(jars)
}

/// Empties a plain folder's class folders, and puts its resources there.
pub fn copy_resources(module: &Module) -> Result<()> {
    for (name, set) in [("main", &module.main), ("test", &module.test)] {
        if set.classes.exists() {
            fs::remove_dir_all(&set.classes)?;
        }
        fs::create_dir_all(&set.classes)?;
        let resources = module.directory.join("src").join(name).join("resources");
        for entry in WalkDir::new(&resources).follow_links(true).into_iter().flatten() {
            let target = set.classes.join(entry.path().strip_prefix(&resources)?);
            if entry.file_type().is_dir() {
                fs::create_dir_all(target)?;
            } else {
                fs::copy(entry.path(), target)?;
            }
        }
    }
    Ok(())
}
