//! The configuration of Surefire and Failsafe, as the settings of test JVMs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::{Captures, Regex};

use super::model::{Described, Execution, Setting};
use super::{patterns, providers};
use crate::fault::project_fault;
use crate::jvm::Jdk;
use crate::project::frameworks;
use crate::project::libraries::Fetch;
use crate::project::test_classes::ant_pattern;
use crate::project::test_jvm::is_coverage_agent;
use crate::project::{ModuleRoot, TestJvm};

pub fn test_jvms(module: &Described, fetch: Fetch) -> Result<Vec<TestJvm>> {
    let is_skipped = |it: &&Execution| {
        ["skip", "skipTests", "skipExec", "skipITs"]
            .iter()
            .any(|name| it.configuration.flag(name) == Some(true))
    };
    let executions = module.executions_of("test").chain(module.executions_of("integration-test"));
    executions
        .filter(|it| !is_skipped(it))
        .filter_map(|it| test_jvm(module, it, fetch).transpose())
        .collect()
}

/// None if the execution has no classes to run.
fn test_jvm(module: &Described, execution: &Execution, fetch: Fetch) -> Result<Option<TestJvm>> {
    let (settings, is_failsafe) = (&execution.configuration, execution.goal != "test");
    let folder = |name, usual: &PathBuf| {
        settings.text(name).map_or(usual.clone(), |it| module.directory.join(it))
    };
    let (tests, main) = (
        folder("testClassesDirectory", &module.test_classes),
        folder("classesDirectory", &module.main_classes),
    );
    let (classes, by_name) = patterns::choose(module, settings, tests.clone(), is_failsafe)?;
    if classes.names().is_empty() {
        return Ok(None);
    }
    let mut class_path = [vec![tests.clone(), main.clone()], libraries(module, settings)?].concat();
    let added = settings.children_of("additionalClasspathDependencies").iter();
    let added: Vec<_> = added.map(|it| module.coordinates(it)).collect();
    if !added.is_empty() {
        class_path.extend(fetch(&added)?);
    }
    let engines: Vec<_> =
        execution.dependencies.iter().filter(|it| it.contains("-engine:")).cloned().collect();
    if !engines.is_empty() {
        frameworks::add_missing(&mut class_path, fetch(&engines)?);
    }
    let (runs, platform) = providers::platform(module, execution, &class_path, by_name)?;
    // With no fork, tests run in Maven's own JVM, which takes no flags.
    let forks =
        settings.text("forkCount") != Some("0") && settings.text("forkMode") != Some("never");
    let mut flags = Vec::from_iter(
        (settings.flag("enableAssertions") != Some(false)).then(|| "-ea".to_owned()),
    );
    flags.extend(arg_line(module, settings)?.into_iter().filter(|_| forks));
    let removed =
        settings.list("excludedEnvironmentVariables").into_iter().map(|name| (name, None));
    let set =
        settings.map("environmentVariables").map(|(name, value)| (name, Some(first_fork(&value))));
    let mut jvm = TestJvm {
        name: format!("{} ({})", module.name, execution.id),
        jdk: Jdk::of_tool(settings.text("jvm").map_or(&execution.java, Path::new))?,
        class_path,
        // Surefire has this setting since 3.0, and in 2.21 began to use the module path regardless.
        module_root: module_root(main, tests).filter(|_| {
            forks && settings.flag("useModulePath").unwrap_or(execution.is_at_least([2, 21]))
        }),
        flags,
        properties: system_properties(module, settings)?,
        environment: removed.chain(set).collect(),
        working_directory: module
            .directory
            .join(settings.text("workingDirectory").map(first_fork).unwrap_or_default()),
        classes,
        isolates_classes: forks
            && (settings.flag("reuseForks") == Some(false)
                || matches!(settings.text("forkMode"), Some("always" | "pertest"))),
        tolerates_failures: settings.flag("testFailureIgnore") == Some(true),
        platform,
    };
    frameworks::complete(&mut jvm, runs, fetch)?;
    Ok(Some(jvm))
}

fn module_root(main: PathBuf, tests: PathBuf) -> Option<ModuleRoot> {
    let is_module = |folder: &Path| folder.join("module-info.class").is_file();
    if is_module(&tests) {
        Some(ModuleRoot { classes: tests, patch: None })
    } else {
        is_module(&main).then_some(ModuleRoot { classes: main, patch: Some(tests) })
    }
}

fn libraries(module: &Described, settings: &Setting) -> Result<Vec<PathBuf>> {
    let excluded = settings.list("classpathDependencyExcludes");
    let excluded =
        regex::RegexSet::new(excluded.iter().map(|it| format!("^{}$", ant_pattern(it))))?;
    let scopes: &[&str] = match settings.text("classpathDependencyScopeExclude") {
        Some("compile") => &["compile", "provided", "system"],
        Some("runtime") => &["compile", "runtime"],
        Some("compile+runtime") => &["compile", "provided", "system", "runtime"],
        Some("runtime+system") => &["compile", "system", "runtime"],
        Some("test") => &["compile", "provided", "system", "runtime", "test"],
        _ => &[],
    };
    let libraries = module
        .dependencies
        .iter()
        .filter(|it| !excluded.is_match(&it.name) && !scopes.contains(&&*it.scope));
    let added = settings
        .list("additionalClasspathElements")
        .into_iter()
        .map(|it| module.directory.join(it));
    Ok(libraries.map(|it| it.file.clone()).chain(added).collect())
}

fn arg_line(module: &Described, settings: &Setting) -> Result<Vec<String>> {
    let late = Regex::new(r"@\{([^}]+)\}")?;
    let line = late
        .replace_all(settings.text("argLine").unwrap_or_default(), |found: &Captures| {
            module.properties.get(&found[1]).cloned().unwrap_or_default()
        });
    // Surefire knows quotes but, unlike a shell, no escapes and no comments.
    let word = Regex::new(r#"(?:"[^"]*"|'[^']*'|[^\s"'])+"#)?;
    let quoted = Regex::new(r#""([^"]*)"|'([^']*)'"#)?;
    let line = first_fork(&line);
    let words =
        word.find_iter(&line).map(|it| quoted.replace_all(it.as_str(), "$1$2").into_owned());
    Ok(words.filter(|flag| !is_coverage_agent(flag)).collect())
}

/// In the order in which Surefire lets them override each other.
fn system_properties(module: &Described, settings: &Setting) -> Result<BTreeMap<String, String>> {
    let mut all = BTreeMap::from_iter(settings.map("systemProperties"));
    if let Some(bytes) = settings
        .text("systemPropertiesFile")
        .and_then(|file| std::fs::read(module.directory.join(file)).ok())
    {
        all.extend(properties(&bytes)?);
    }
    all.extend(settings.map("systemPropertyVariables"));
    if settings.flag("promoteUserPropertiesToSystemProperties") != Some(false) {
        let is_ours = |key: &str| ["maven.ext.class.path", "peaberry.phase"].contains(&key);
        all.extend(module.user_properties.clone().into_iter().filter(|(key, _)| !is_ours(key)));
    }
    all.insert("basedir".into(), module.directory.display().to_string());
    all.insert("localRepository".into(), module.local_repository.clone());
    Ok(all.into_iter().map(|(key, value)| (key, first_fork(&value))).collect())
}

pub fn properties(bytes: &[u8]) -> Result<BTreeMap<String, String>> {
    let read = java_properties::read(bytes).map_err(|error| {
        project_fault!("cannot read properties in Surefire's configuration: {error}")
    })?;
    Ok(read.into_iter().collect())
}

/// Each worker has its own folders, so all can be the first fork.
fn first_fork(text: &str) -> String {
    text.replace("${surefire.forkNumber}", "1").replace("${surefire.threadNumber}", "1")
}
