//! Starts a module's test JVM as its build would, with every path pointing into a sandbox.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::Context;
use crate::jvm::{Helper, Process, QUICK_START, Request, join_paths};
use crate::project::TestJvm;
use crate::workspace::Sandbox;

/// Tests run side by side would mix their records, and nobody reads the stack traces.
const FORCED_PARAMETERS: [(&str, &str); 3] = [
    ("junit.platform.stacktrace.pruning.enabled", "false"),
    ("junit.jupiter.execution.parallel.enabled", "false"),
    ("junit.vintage.execution.parallel.enabled", "false"),
];

pub struct Launch<'a> {
    pub jvm: &'a TestJvm,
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
        let worker = context.helpers.classes(Helper::Worker, &jvm.jdk, &variant, || {
            Ok([std::slice::from_ref(&runtime), &jvm.class_path].concat())
        })?;
        Ok(Self { jvm, writable: &context.settings.writable, runtime, worker })
    }

    /// A JVM for woven classes. `ahead` holds classes that override the project's.
    pub fn worker(
        &self,
        sandbox: &Sandbox,
        ahead: Option<&PathBuf>,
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
                "-XX:-OmitStackTraceInFastThrow",
                Helper::WORKER_EXPORT,
            ]
            .map(str::to_owned),
        );
        // There, every class loader and module can see the hooks.
        flags.push(format!("-Xbootclasspath/a:{}", self.runtime.display()));
        self.start(sandbox, ahead, &flags, "peaberry.worker.Worker")
    }

    /// A JVM with nothing of ours but the main class.
    pub fn plain(&self, sandbox: &Sandbox) -> Result<(Process, Request)> {
        self.start(sandbox, None, &[], "peaberry.suite.PlainRun")
    }

    /// Also gives the start of the first request, which `peaberry.suite.Platform` reads.
    fn start(
        &self,
        sandbox: &Sandbox,
        ahead: Option<&PathBuf>,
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
        if !jvm
            .flags
            .iter()
            .any(|flag| flag.starts_with("-Djava.io.tmpdir=") && sandbox.relocate(flag) != *flag)
        {
            java.arg(format!("-Djava.io.tmpdir={}", sandbox.temporary().display()));
        }
        let class_path = ahead
            .cloned()
            .into_iter()
            .chain(jvm.class_path.iter().map(|entry| sandbox.path_of(entry)));
        java.arg("-cp").arg(join_paths(class_path.chain([self.worker.clone()]))?).arg(main_class);

        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, Some(value.into_string().ok()?)))
        });
        for (name, value) in inherited.chain(jvm.environment.clone()) {
            match value {
                Some(value) => java.env(name, sandbox.relocate(&value)),
                None => java.env_remove(name),
            };
        }
        java.env("PWD", &folder).env("TMPDIR", sandbox.temporary());

        let platform = &jvm.platform;
        let parameters = platform
            .parameters
            .iter()
            .map(|(key, value)| (&**key, &**value))
            .chain(FORCED_PARAMETERS);
        let settings = Request::default()
            .list(
                jvm.properties
                    .iter()
                    .flat_map(|(key, value)| [key.clone(), sandbox.relocate(value)]),
            )
            .list(parameters.flat_map(|(key, value)| [key.to_owned(), sandbox.relocate(value)]))
            .list(&platform.included_tags)
            .list(&platform.excluded_tags)
            .list(&platform.included_engines)
            .list(&platform.excluded_engines);
        Ok((
            Process::spawn(java, Some(&[&[sandbox.root().to_owned()], self.writable].concat()))?,
            settings,
        ))
    }
}
