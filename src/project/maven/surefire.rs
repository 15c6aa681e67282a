//! Surefire's configuration, as the settings of a test JVM.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::{Captures, Regex};

use super::Fetch;
use super::model::{Described, Setting};
use crate::fault::project_fault;
use crate::jvm::Jdk;
use crate::project::test_classes::{ant_pattern, surefire_pattern};
use crate::project::{Platform, TestClasses, TestJvm, junit};

const DEFAULT_INCLUDES: [&str; 4] =
    ["**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"];
const DEFAULT_EXCLUDES: [&str; 1] = ["**/*$*"];

/// Settings that change which tests run or how, and that Peaberry has no counterpart for.
const UNSUPPORTED: [&str; 3] =
    ["suiteXmlFiles", "dependenciesToScan", "additionalClasspathDependencies"];

pub fn test_jvm(module: &Described, jdk: &Jdk, fetch: Fetch) -> Result<Option<TestJvm>> {
    let skipped = |it: &Setting| {
        ["skip", "skipTests", "skipExec"].iter().any(|name| it.flag(name) == Some(true))
    };
    let executions: Vec<_> =
        module.executions_of("test").filter(|it| !skipped(&it.configuration)).collect();
    let Some(execution) = executions.first() else {
        return Ok(None);
    };
    let settings = &execution.configuration;
    let classes = test_classes(module, settings)?;
    if classes.names().is_empty() {
        return Ok(None);
    }
    let is_set =
        |name: &&str| settings.text(name).is_some() || !settings.children_of(name).is_empty();
    let unsupported = UNSUPPORTED.into_iter().find(is_set).map(|name| format!("`{name}`"));
    let unsupported = unsupported
        .or((executions.len() > 1).then(|| "more than one execution".into()))
        .or((settings.flag("reuseForks") == Some(false)).then(|| "`reuseForks=false`".into()));
    if let Some(what) = unsupported {
        return Err(project_fault!(
            "module {} configures Surefire with {what}, which Peaberry cannot honour, so its verdicts would not be the build's",
            module.name
        ));
    }

    let completed = junit::complete(&class_path(module, settings)?, false, |wanted| fetch(wanted))?;
    let working_directory = module
        .directory
        .join(settings.text("workingDirectory").map(first_fork).unwrap_or_default());
    let mut flags = Vec::from_iter(
        (settings.flag("enableAssertions") != Some(false)).then(|| "-ea".to_owned()),
    );
    flags.extend(arg_line(module, settings)?);
    flags.extend(
        completed.flags.into_iter().filter(|flag| !flags.contains(flag)).collect::<Vec<_>>(),
    );
    let removed =
        settings.list("excludedEnvironmentVariables").into_iter().map(|name| (name, None));
    let tags = |name| settings.list(name);
    Ok(Some(TestJvm {
        jdk: settings.text("jvm").map_or(Ok(jdk.clone()), |java| Jdk::of_tool(Path::new(java)))?,
        class_path: completed.class_path,
        flags,
        properties: system_properties(module, settings)?,
        environment: removed
            .chain(
                settings
                    .map("environmentVariables")
                    .map(|(name, value)| (name, Some(first_fork(&value)))),
            )
            .collect(),
        working_directory,
        classes,
        platform: Platform {
            version: completed.version,
            parameters: properties(
                settings
                    .map("properties")
                    .find(|(key, _)| key == "configurationParameters")
                    .unwrap_or_default()
                    .1
                    .as_bytes(),
            )?,
            included_tags: tags("groups"),
            excluded_tags: tags("excludedGroups"),
            included_engines: settings.list("includeJUnit5Engines"),
            excluded_engines: settings.list("excludeJUnit5Engines"),
        },
    }))
}

fn test_classes(module: &Described, settings: &Setting) -> Result<TestClasses> {
    let listed = |name: &str, defaults: &[&str]| -> Result<Vec<String>> {
        let mut patterns = settings.list(name);
        if let Some(file) = settings.text(&format!("{name}File")) {
            let text = std::fs::read_to_string(module.directory.join(file))?;
            patterns.extend(text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned));
        }
        // An empty `<exclude/>` is the usual way to drop the defaults.
        let unset =
            patterns.is_empty() && (name == "includes" || settings.children_of(name).is_empty());
        Ok(if unset { defaults.iter().map(|it| it.to_string()).collect() } else { patterns })
    };
    let (includes, excludes) = match settings.text("test") {
        Some(only) => (vec![only.to_owned()], Vec::new()),
        None => (listed("includes", &DEFAULT_INCLUDES)?, listed("excludes", &DEFAULT_EXCLUDES)?),
    };
    let order = settings.text("runOrder").unwrap_or("filesystem");
    let folder = settings
        .text("testClassesDirectory")
        .map_or(module.test_classes.clone(), |it| module.directory.join(it));
    let mut classes = TestClasses {
        folder,
        includes: Vec::new(),
        excludes: Vec::new(),
        sorted: order != "filesystem",
        reversed: order == "reversealphabetical",
    };
    for (patterns, excluding) in [(includes, false), (excludes, true)] {
        let each = patterns.iter().flat_map(|it| {
            if it.starts_with("%regex[") { vec![it.as_str()] } else { it.split(',').collect() }
        });
        for pattern in each.map(str::trim).filter(|it| !it.is_empty()) {
            if pattern.contains('#') {
                return Err(project_fault!(
                    "Surefire's pattern `{pattern}` picks single methods, which Peaberry cannot honour"
                ));
            }
            let list = if excluding || pattern.starts_with('!') {
                &mut classes.excludes
            } else {
                &mut classes.includes
            };
            list.push(surefire_pattern(pattern.trim_start_matches('!'))?);
        }
    }
    Ok(classes)
}

fn class_path(module: &Described, settings: &Setting) -> Result<Vec<PathBuf>> {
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
    let own = [module.test_classes.clone(), module.main_classes.clone()];
    Ok(own.into_iter().chain(libraries.map(|it| it.file.clone())).chain(added).collect())
}

fn arg_line(module: &Described, settings: &Setting) -> Result<Vec<String>> {
    let late = Regex::new(r"@\{([^}]+)\}")?;
    let line =
        late.replace_all(settings.text("argLine").unwrap_or_default(), |found: &Captures| {
            module.properties.get(&found[1]).cloned().unwrap_or_else(|| found[0].to_owned())
        });
    // Surefire knows quotes but, unlike a shell, no escapes and no comments.
    let word = Regex::new(r#"(?:"[^"]*"|'[^']*'|[^\s"'])+"#)?;
    let quoted = Regex::new(r#""([^"]*)"|'([^']*)'"#)?;
    let line = first_fork(&line);
    let words =
        word.find_iter(&line).map(|it| quoted.replace_all(it.as_str(), "$1$2").into_owned());
    // A coverage agent would add members to the classes, and write into the project.
    Ok(words.filter(|flag| !(flag.starts_with("-javaagent:") && flag.contains("jacoco"))).collect())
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
    all.extend(
        module.user_properties.clone().into_iter().filter(|(key, _)| key != "maven.ext.class.path"),
    );
    all.insert("basedir".into(), module.directory.display().to_string());
    all.insert("localRepository".into(), module.local_repository.clone());
    Ok(all.into_iter().map(|(key, value)| (key, first_fork(&value))).collect())
}

fn properties(bytes: &[u8]) -> Result<BTreeMap<String, String>> {
    let read = java_properties::read(bytes).map_err(|error| {
        project_fault!("cannot read properties in Surefire's configuration: {error}")
    })?;
    Ok(read.into_iter().collect())
}

/// Each worker has its own folders, so all can be the first fork.
fn first_fork(text: &str) -> String {
    text.replace("${surefire.forkNumber}", "1").replace("${surefire.threadNumber}", "1")
}
