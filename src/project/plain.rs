//! A folder with `src/main/java`, `src/test/java` and no build file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::frameworks::{self, Runs};
use super::libraries::remembered;
use super::{
    Build, Loader, Module, Platform, Project, SourceSet, TestClasses, TestJvm, all_files_below,
    files_below, maven,
};
use crate::fault::usage;
use crate::jvm::Jdk;

/// Far more than a small project's tests need, and quick for a runaway to fill.
const HEAP: &str = "-Xmx256m";

pub(super) fn load(build: &Build, loader: &Loader) -> Result<Project> {
    let (jdk, root, build_directory) =
        (Jdk::of_environment()?, &build.root, build.usual_build_directory());
    let sources = |name: &str| all_files_below(&root.join("src").join(name).join("java")).collect();
    let source_set = |name: &str, classes: &str, libraries: &[PathBuf]| SourceSet {
        options: vec!["-g".into()],
        encoding: Some(loader.encoding.unwrap_or("UTF-8").into()),
        ..SourceSet::new(jdk.clone(), sources(name), build_directory.join(classes), libraries)
    };
    let mut fetch = |wanted: &[String]| {
        remembered(wanted, loader.helpers, &mut |wanted| maven::fetch(wanted, loader)).context(
            "cannot fetch JUnit; to do without Maven, put its launcher and engine on --classpath",
        )
    };
    let mut libraries = expand(loader.class_path)?;
    let main = source_set("main", "classes", &libraries);
    let has_tests = !files_below(&root.join("src/test/java"), "java").is_empty();
    if has_tests && !frameworks::any_on(&libraries) {
        libraries.extend(fetch(&frameworks::defaults())?);
    }
    let test = source_set(
        "test",
        "test-classes",
        &[std::slice::from_ref(&main.classes), &libraries].concat(),
    );
    let name = root.file_name().unwrap_or_default().display().to_string();

    let mut tests = Vec::new();
    if has_tests && loader.tests.is_some() {
        let mut jvm = TestJvm {
            name: name.clone(),
            jdk: jdk.clone(),
            class_path: test.class_path.clone(),
            module_root: None,
            flags: vec!["-ea".into(), HEAP.into()],
            properties: BTreeMap::new(),
            environment: BTreeMap::new(),
            working_directory: root.clone(),
            classes: TestClasses::AllIn(test.classes.clone()),
            isolates_classes: false,
            tolerates_failures: false,
            platform: Platform::default(),
        };
        frameworks::complete(&mut jvm, Runs::Everything, &mut fetch)?;
        tests.push(jvm);
    }
    let module = Module {
        name,
        directory: root.clone(),
        build_directory: build_directory.clone(),
        main,
        other_sets: vec![test],
        tests,
        pit: None,
    };
    Ok(Project {
        root: root.clone(),
        top: root.clone(),
        build_directory,
        modules: vec![module],
        is_built: false,
        other_inputs: Some(Vec::from_iter(
            loader.class_path.iter().map(|it| folder_of_jars(it).unwrap_or(it).to_owned()),
        )),
        newer_classes: BTreeMap::new(),
    })
}

/// As for `java`, `lib/*` stands for the jars in `lib`.
fn folder_of_jars(entry: &Path) -> Option<&Path> {
    entry.parent().filter(|_| entry.ends_with("*"))
}

fn expand(class_path: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for entry in class_path {
        let folder = folder_of_jars(entry);
        let found = dunce::canonicalize(folder.unwrap_or(entry));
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

/// Empties a plain folder's class folders, and puts its resources there.
pub fn copy_resources(module: &Module) -> Result<()> {
    for (name, set) in ["main", "test"].into_iter().zip(module.source_sets()) {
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
