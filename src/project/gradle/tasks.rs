//! Gradle's compile and test tasks, as source sets and test JVMs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::model::{Compilation, Framework, TestTask};
use crate::fault::project_fault;
use crate::jvm::{Jdk, join_paths};
use crate::project::frameworks::{self, Runs};
use crate::project::libraries::Fetch;
use crate::project::test_jvm::is_coverage_agent;
use crate::project::{
    Filter, ModuleRoot, Platform, SourceSet, Tags, TestClasses, TestJvm, TestNg, files_below,
};

/// Gradle's own default, which the task does not show.
const HEAP: &str = "-Xmx512m";

pub fn source_set(task: &Compilation, libraries: &[PathBuf]) -> Result<SourceSet> {
    let mut options = match task.release {
        Some(release) => vec!["--release".into(), release.to_string()],
        None if task.arguments.iter().any(|it| it.starts_with("--release")) => Vec::new(),
        None => vec!["-source".into(), task.source.clone(), "-target".into(), task.target.clone()],
    };
    options.push(match (task.debug, &task.debug_level) {
        (false, _) => "-g:none".into(),
        (true, level) => level.as_ref().map_or("-g".into(), |level| format!("-g:{level}")),
    });
    if task.processor_path.is_empty() {
        options.push("-proc:none".into());
    } else {
        let path = join_paths(&task.processor_path)?;
        options.extend(["-processorpath".into(), path.to_string_lossy().into_owned()]);
    }
    options.extend(task.arguments.iter().cloned());
    let (jdk, classes) = (Jdk::of_tool(&task.javac)?, task.classes.clone());
    Ok(SourceSet {
        processed: task.processor_output.iter().flat_map(|it| files_below(it, "java")).collect(),
        foreign: task.other_files.clone(),
        other_outputs: task.outputs.iter().filter(|it| **it != task.classes).cloned().collect(),
        options,
        encoding: Some(task.encoding.clone()),
        ..SourceSet::new(jdk, task.java_files.clone(), classes, libraries)
    })
}

pub fn test_jvm(task: &TestTask, class_path: &[PathBuf], fetch: Fetch) -> Result<TestJvm> {
    let patterns = |names: &[String]| names.iter().map(|it| Filter::name_pattern(it)).collect();
    let mut filter = Filter {
        included_names: patterns(&task.included_names),
        excluded_names: patterns(&task.excluded_names),
        included_tags: task.included_tags.clone(),
        excluded_tags: task.excluded_tags.clone(),
        ..Filter::default()
    };
    let mut platform = Platform::default();
    let runs = match &task.framework {
        Framework::Platform { included_engines, excluded_engines } => {
            platform.included_engines = included_engines.clone();
            platform.excluded_engines = excluded_engines.clone();
            Runs::Platform
        }
        Framework::Junit => {
            filter.tags = Tags::Categories;
            Runs::Junit4
        }
        Framework::TestNg { suite_files, listeners } => {
            platform.testng = Some(TestNg {
                suite_files: suite_files.clone(),
                included_groups: std::mem::take(&mut filter.included_tags),
                excluded_groups: std::mem::take(&mut filter.excluded_tags),
                listeners: listeners.clone(),
            });
            Runs::TestNg
        }
        Framework::Other { name } => {
            return Err(project_fault!(
                "the task {} runs its tests with {name}, which Peaberry cannot honour. It knows JUnit and TestNG",
                task.path
            ));
        }
    };
    platform.filters.push(filter);
    let mut flags: Vec<_> =
        task.flags.iter().filter(|it| !is_coverage_agent(it)).cloned().collect();
    if !flags.iter().any(|it| it.starts_with("-Xmx")) {
        flags.insert(0, HEAP.into());
    }
    let mut candidates = task.candidates.clone();
    candidates.sort();
    let mut jvm = TestJvm {
        name: task.path.clone(),
        jdk: Jdk::of_tool(&task.java)?,
        class_path: class_path.to_vec(),
        module_root: task.module.clone().map(|classes| ModuleRoot { classes, patch: None }),
        flags,
        properties: BTreeMap::from([("org.gradle.test.worker".into(), "1".into())]),
        environment: task.environment.clone(),
        working_directory: task.working_directory.clone(),
        classes: TestClasses::Listed(candidates),
        isolates_classes: task.fork_every > 0,
        tolerates_failures: task.ignores_failures,
        platform,
    };
    frameworks::complete(&mut jvm, runs, fetch)?;
    Ok(jvm)
}
