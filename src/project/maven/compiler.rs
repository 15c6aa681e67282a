//! The compiler plug-in's configuration, as javac's options.

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::RegexSet;

use super::model::{Described, Setting};
use crate::jvm::{Jdk, join_paths};
use crate::project::libraries::Fetch;
use crate::project::test_classes::ant_pattern;
use crate::project::{SourceSet, all_files_below, files_below};

pub fn main_sources(module: &Described, fetch: Fetch) -> Result<SourceSet> {
    let libraries =
        module.dependencies.iter().filter(|it| !matches!(&*it.scope, "test" | "runtime"));
    source_set(module, false, libraries.map(|it| it.file.clone()).collect(), fetch)
}

pub fn test_sources(module: &Described, fetch: Fetch) -> Result<SourceSet> {
    let libraries = module.dependencies.iter().map(|it| it.file.clone());
    source_set(
        module,
        true,
        [module.main_classes.clone()].into_iter().chain(libraries).collect(),
        fetch,
    )
}

fn source_set(
    module: &Described,
    of_tests: bool,
    libraries: Vec<PathBuf>,
    fetch: Fetch,
) -> Result<SourceSet> {
    let (goal, skip, roots, classes) = if of_tests {
        ("testCompile", "skip", &module.test_roots, &module.test_classes)
    } else {
        ("compile", "skipMain", &module.main_roots, &module.main_classes)
    };
    let unset = Setting::default();
    let mut executions =
        module.executions_of(goal).filter(|it| it.configuration.flag(skip) != Some(true));
    // Further executions compile the module declaration, or the later parts of a multi-release jar.
    let builds_classes = |it: &Setting| {
        it.flag("multiReleaseOutput") != Some(true) && it.list("includes") != ["module-info.java"]
    };
    let execution = executions.find(|it| builds_classes(&it.configuration));
    let settings = Settings { of: execution.map_or(&unset, |it| &it.configuration), of_tests };
    let forked = settings.of.text("executable").filter(|it| {
        settings.of.flag("fork") == Some(true) && it.contains(std::path::is_separator)
    });
    let jdk =
        Jdk::of_tool(forked.map_or(execution.map_or(&module.java, |it| &it.java), Path::new))?;
    Ok(SourceSet {
        processed: settings
            .processor_output()
            .into_iter()
            .flat_map(|it| files_below(it, "java"))
            .collect(),
        options: settings.options(module, fetch)?,
        encoding: Some(settings.of.text("encoding").unwrap_or(&module.default_encoding).to_owned()),
        ..SourceSet::new(
            jdk,
            settings.files(&module.directory, roots)?,
            classes.clone(),
            &libraries,
        )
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

    fn processor_output(&self) -> Option<&Path> {
        self.of
            .text(if self.of_tests {
                "generatedTestSourcesDirectory"
            } else {
                "generatedSourcesDirectory"
            })
            .map(Path::new)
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
        let processed = self.processor_output();
        let configured: Vec<_> =
            self.of.list("compileSourceRoots").iter().map(|root| directory.join(root)).collect();
        let mut files = Vec::new();
        for root in if configured.is_empty() { roots } else { &configured } {
            let wanted = |file: &PathBuf| {
                let name = crate::system::slashed(file.strip_prefix(root).unwrap_or(file));
                let regenerated = processed.is_some_and(|folder| file.starts_with(folder));
                !regenerated
                    && (includes.is_empty() || includes.is_match(&name))
                    && !excludes.is_match(&name)
            };
            files.extend(all_files_below(root).filter(wanted));
        }
        // The plug-ins for other languages do not always tell Maven of their folders.
        let usual = directory.join(if self.of_tests { "src/test" } else { "src/main" });
        for (language, extension) in [("kotlin", "kt"), ("groovy", "groovy"), ("scala", "scala")] {
            files.extend(files_below(&usual.join(language), extension));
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
            .map(|path| module.coordinates(path))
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
