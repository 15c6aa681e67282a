//! Starts a module's test JVM as its build would, with every path pointing into a sandbox.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Context;
use super::module_path::ModulePath;
use crate::jvm::{Helper, Process, QUICK_START, Request, join_paths};
use crate::project::{SourceSet, TestJvm};
use crate::workspace::Sandbox;

/// Tests run side by side would mix their records, and nobody reads the stack traces.
const FORCED_PARAMETERS: [(&str, &str); 4] = [
    ("junit.platform.stacktrace.pruning.enabled", "false"),
    ("junit.jupiter.execution.parallel.enabled", "false"),
    ("junit.vintage.execution.parallel.enabled", "false"),
    ("cucumber.execution.parallel.enabled", "false"),
];

/// Once these are inlined, a hook whose operation is a constant comes down to that operation.
const INLINED: [&str; 4] =
    ["Woven$::*", "Operations::binary", "Operations::compare", "Operations::needsRight"];

/// These would use up what the optimising compiler inlines into one method.
const RARE: [&str; 2] = ["Busy::*", "Probe::hit"];

pub struct Launch<'a> {
    pub jvm: &'a TestJvm,
    /// The binary names of the test classes, in the build's order.
    pub classes: Vec<String>,
    modules: ModulePath,
    writable: &'a [PathBuf],
    runtime: PathBuf,
    worker: PathBuf,
}

impl<'a> Launch<'a> {
    pub fn new(context: &Context<'a>, jvm: &'a TestJvm) -> Result<Self> {
        let runtime = context.helpers.runtime(&jvm.jdk)?;
        let variant = format!(
            "{} {}",
            jvm.platform.version,
            runtime.file_name().unwrap_or_default().display()
        );
        let helper =
            if jvm.platform.testng.is_some() { Helper::TestNgWorker } else { Helper::Worker };
        let worker = context.helpers.classes(helper, &jvm.jdk, &variant, || {
            Ok([std::slice::from_ref(&runtime), &jvm.class_path].concat())
        })?;
        let modules = jvm.module_root.as_ref().map(|root| ModulePath::resolve(context, jvm, root));
        Ok(Self {
            jvm,
            classes: jvm.classes.names(),
            modules: modules.transpose()?.unwrap_or_default(),
            writable: &context.settings.writable,
            runtime,
            worker,
        })
    }

    /// A JVM for woven classes. `overrides` holds classes that stand in for the project's.
    pub fn worker(
        &self,
        sandbox: &Sandbox,
        overrides: Option<&Path>,
        optimising: bool,
    ) -> Result<(Process, Request)> {
        let chooses_collector =
            self.jvm.flags.iter().any(|flag| flag.starts_with("-XX:+Use") && flag.ends_with("GC"));
        let suits = |flag: &&str| {
            !(optimising && flag.contains("Tiered") || chooses_collector && flag.ends_with("GC"))
        };
        let mut flags: Vec<_> = QUICK_START.into_iter().filter(suits).map(str::to_owned).collect();
        // Woven methods are large, and a warm JVM must throw the same exceptions as a new one.
        flags.extend(
            [
                "-XX:-DontCompileHugeMethods",
                "-XX:ReservedCodeCacheSize=240m",
                "-XX:-OmitStackTraceInFastThrow",
                // One collection then gives back all that a runaway took.
                "-XX:-ShrinkHeapInSteps",
                Helper::WORKER_EXPORT,
            ]
            .map(str::to_owned),
        );
        flags.push("-XX:CompileCommand=quiet".into());
        flags.extend(INLINED.map(|it| format!("-XX:CompileCommand=inline,peaberry.runtime.{it}")));
        if optimising {
            flags.push("-XX:-ClipInlining".into());
            flags.extend(
                RARE.map(|it| format!("-XX:CompileCommand=dontinline,peaberry.runtime.{it}")),
            );
        }
        // There, every class loader and module can see the hooks.
        flags.push(format!("-Xbootclasspath/a:{}", self.runtime.display()));
        flags.extend(self.modules.flags(sandbox, overrides, true)?);
        self.start(sandbox, overrides, &flags, "peaberry.worker.Worker")
    }

    /// A JVM with nothing of ours but the main class.
    pub fn plain(&self, sandbox: &Sandbox) -> Result<(Process, Request)> {
        self.start(
            sandbox,
            None,
            &self.modules.flags(sandbox, None, false)?,
            "peaberry.suite.PlainRun",
        )
    }

    /// Also gives the start of the first request.
    fn start(
        &self,
        sandbox: &Sandbox,
        overrides: Option<&Path>,
        flags: &[String],
        main_class: &str,
    ) -> Result<(Process, Request)> {
        let jvm = self.jvm;
        let folder = sandbox.path_of(&jvm.working_directory);
        std::fs::create_dir_all(&folder)?;
        let mut java = Command::new(jvm.jdk.tool("java"));
        java.current_dir(&folder)
            .args(flags)
            .args(jvm.flags.iter().map(|flag| sandbox.relocate(flag)));
        let own_temporary =
            jvm.flags.iter().filter_map(|flag| flag.strip_prefix("-Djava.io.tmpdir="));
        match own_temporary.map(|it| folder.join(sandbox.relocate(it))).next_back() {
            Some(path) if path.starts_with(sandbox.root()) => std::fs::create_dir_all(path)?,
            _ => _ = java.arg(format!("-Djava.io.tmpdir={}", sandbox.temporary().display())),
        }
        let mut class_path = jvm.class_path.clone();
        class_path.retain(|entry| !self.modules.holds(entry));
        let class_path = SourceSet::overridden(&class_path, overrides);
        let class_path = class_path.iter().map(|entry| sandbox.path_of(entry));
        java.arg("-cp").arg(join_paths(class_path.chain([self.worker.clone()]))?).arg(main_class);

        for (name, value) in jvm.variables() {
            match value {
                Some(value) => java.env(name, sandbox.relocate(&value)),
                None => java.env_remove(name),
            };
        }
        java.env("PWD", &folder).env("TMPDIR", sandbox.temporary());
        let process =
            Process::spawn(java, Some(&[&[sandbox.root().to_owned()], self.writable].concat()))?;
        Ok((process, self.platform_settings(sandbox)))
    }

    /// What `peaberry.suite.Platform` reads.
    fn platform_settings(&self, sandbox: &Sandbox) -> Request {
        let platform = &self.jvm.platform;
        let parameters = platform.parameters.iter().map(|(key, value)| (&**key, &**value));
        let pair = |(key, value): (&str, &str)| [key.to_owned(), sandbox.relocate(value)];
        let mut request = Request::default()
            .list(self.jvm.properties.iter().flat_map(|(key, value)| pair((key, value))))
            .list(parameters.chain(FORCED_PARAMETERS).flat_map(pair))
            .list(&platform.included_engines)
            .list(&platform.excluded_engines)
            .list(&self.classes)
            .word(platform.filters.len());
        for filter in &platform.filters {
            request = request
                .list(&filter.included_names)
                .list(&filter.excluded_names)
                .word(format!("{:?}", filter.tags))
                .list(&filter.spared_engines)
                .list(&filter.included_tags)
                .list(&filter.excluded_tags);
        }
        match &platform.testng {
            Some(testng) => request
                .word(true)
                .paths(testng.suite_files.iter().map(|it| sandbox.path_of(it)))
                .list(&testng.included_groups)
                .list(&testng.excluded_groups)
                .list(&testng.listeners),
            None => request.word(false),
        }
    }
}
