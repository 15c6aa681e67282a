//! The compiler plug-in's configuration, as javac's options.

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::RegexSet;

use super::Fetch;
use super::model::{Described, Setting};
use crate::jvm::join_paths;
use crate::project::test_classes::ant_pattern;
use crate::project::{SourceSet, java_sources};

pub fn main_sources(module: &Described, fetch: Fetch) -> Result<SourceSet> {
    let libraries =
        module.dependencies.iter().filter(|it| !matches!(&*it.scope, "test" | "runtime"));
    let class_path =
        [module.main_classes.clone()].into_iter().chain(libraries.map(|it| it.file.clone()));
    source_set(module, false, class_path.collect(), fetch)
}

pub fn test_sources(module: &Described, fetch: Fetch) -> Result<SourceSet> {
    let libraries = module.dependencies.iter().map(|it| it.file.clone());
    let class_path =
        [module.test_classes.clone(), module.main_classes.clone()].into_iter().chain(libraries);
    source_set(module, true, class_path.collect(), fetch)
}

fn source_set(
    module: &Described,
    of_tests: bool,
    class_path: Vec<PathBuf>,
    fetch: Fetch,
) -> Result<SourceSet> {
    let (goal, skip, roots) = if of_tests {
        ("testCompile", "skip", &module.test_roots)
    } else {
        ("compile", "skipMain", &module.main_roots)
    };
    let unset = Setting::default();
    let mut settings = module
        .executions_of(goal)
        .map(|it| &it.configuration)
        .filter(|it| it.flag(skip) != Some(true));
    // Further executions compile the module declaration, or the later parts of a multi-release jar.
    let builds_classes = |it: &&Setting| {
        it.flag("multiReleaseOutput") != Some(true) && it.list("includes") != ["module-info.java"]
    };
    let settings = Settings { of: settings.find(builds_classes).unwrap_or(&unset), of_tests };
    Ok(SourceSet {
        files: settings.files(&module.directory, roots)?,
        classes: class_path[0].clone(),
        class_path,
        options: settings.options(module, fetch)?,
        encoding: settings.of.text("encoding").map(str::to_owned),
    })
}

struct Settings<'a> {
    of: &'a Setting,
    of_tests: bool,
}

impl Settings<'_> {
    /// The name that a setting has for tests, such as `testSource` for `source`.
    fn own_name(&self, name: &str) -> String {
        if self.of_tests {
            format!("test{}{}", name[..1].to_uppercase(), &name[1..])
        } else {
            name.to_owned()
        }
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.of.text(&self.own_name(name)).or(self.of.text(name))
    }

    fn files(&self, directory: &Path, roots: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let patterns = |name| {
            RegexSet::new(
                self.of
                    .list(&self.own_name(name))
                    .iter()
                    .map(|it| format!("^{}$", ant_pattern(it))),
            )
        };
        let (includes, excludes) = (patterns("includes")?, patterns("excludes")?);
        let processed = self.of.text(if self.of_tests {
            "generatedTestSourcesDirectory"
        } else {
            "generatedSourcesDirectory"
        });
        let configured: Vec<_> =
            self.of.list("compileSourceRoots").iter().map(|root| directory.join(root)).collect();
        let mut files = Vec::new();
        for root in if configured.is_empty() { roots } else { &configured } {
            let wanted = |file: &PathBuf| {
                let name = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
                let regenerated = processed.is_some_and(|folder| file.starts_with(folder));
                !regenerated
                    && (includes.is_empty() || includes.is_match(&name))
                    && !excludes.is_match(&name)
            };
            files.extend(java_sources(root).into_iter().filter(wanted));
        }
        files.sort();
        files.dedup();
        Ok(files)
    }

    fn options(&self, module: &Described, fetch: Fetch) -> Result<Vec<String>> {
        let mut options: Vec<String> = Vec::new();
        let levels: &[_] = if self.text("release").is_some() {
            &[("--release", "release")]
        } else {
            &[("-source", "source"), ("-target", "target")]
        };
        for (option, name) in levels {
            options.extend(
                self.text(name)
                    .into_iter()
                    .flat_map(|level| [option.to_string(), level.to_owned()]),
            );
        }
        if self.of.flag("debug") != Some(false) {
            options.push(
                self.of.text("debuglevel").map_or("-g".into(), |level| format!("-g:{level}")),
            );
        }
        for (name, option) in [("parameters", "-parameters"), ("enablePreview", "--enable-preview")]
        {
            options.extend((self.of.flag(name) == Some(true)).then(|| option.to_owned()));
        }
        options.extend(
            self.of.text("proc").filter(|mode| *mode != "only").map(|mode| format!("-proc:{mode}")),
        );
        let processors = self.of.list("annotationProcessors");
        if !processors.is_empty() {
            options.extend(["-processor".into(), processors.join(",")]);
        }
        let paths: Vec<_> = self
            .of
            .children_of("annotationProcessorPaths")
            .iter()
            .map(|path| coordinates(path, module))
            .collect();
        if !paths.is_empty() {
            options.extend([
                "-processorpath".into(),
                join_paths(fetch(&paths)?)?.to_string_lossy().into_owned(),
            ]);
        }
        options.extend(
            self.of
                .children_of("compilerArgs")
                .iter()
                .filter_map(|it| it.value.clone())
                .filter(|it| !it.is_empty()),
        );
        options.extend(self.text("compilerArgument").map(str::to_owned));
        for (key, value) in self.of.map("compilerArguments") {
            let key = format!("-{}", key.trim_start_matches('-'));
            match value {
                _ if value.is_empty() => options.push(key),
                _ if key.starts_with("-A") => options.push(format!("{key}={value}")),
                _ => options.extend([key, value]),
            }
        }
        Ok(options)
    }
}

fn coordinates(path: &Setting, module: &Described) -> String {
    let part = |name| path.text(name).unwrap_or_default();
    let name = format!("{}:{}", part("groupId"), part("artifactId"));
    let version = path
        .text("version")
        .or(module.managed_versions.get(&name).map(String::as_str))
        .unwrap_or_default();
    match path.text("classifier") {
        Some(classifier) => format!("{name}:jar:{classifier}:{version}"),
        None => format!("{name}:{version}"),
    }
}
