//! The build's compiler options, fitted to a job of Peaberry's.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Job;
use crate::jvm::join_paths;

/// Options that pass judgement on code, tune javac's JVM or write elsewhere, and change no class file.
const DROPPED: [&str; 7] =
    ["-Werror", "-Xlint", "-Xdoclint", "-Xplugin:ErrorProne", "-Xep", "-J", "-verbose"];
/// The same for options that take a value, and those that need the module's real declaration.
const DROPPED_WITH_VALUE: [&str; 6] =
    ["-Xmaxerrs", "-h", "--module-path", "--module-version", "--patch-module", "--add-reads"];

const STAND_IN: &str = "peaberry.stand.in";

pub struct Invocation {
    pub options: Vec<String>,
    pub class_path: Vec<PathBuf>,
    /// The text of a `module-info.java` to compile beside the inputs, or nothing.
    pub stand_in: String,
}

impl Invocation {
    pub fn new(job: &Job) -> Result<Self> {
        static TARGET: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^((?:--add-exports=)?[\w.]+/[\w.]+)=.*").expect("it is tested")
        });
        static OF_JDK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"requires\s+(?:static\s+|transitive\s+)*(jdk\.[\w.]+)\s*;")
                .expect("it is tested")
        });
        let mut class_path = [job.ahead, &job.set.class_path].concat();
        let module = job.set.module_declaration.as_ref().filter(|_| job.set.needs_named_module);
        let reader = format!("$1={}", if module.is_some() { STAND_IN } else { "ALL-UNNAMED" });
        let mut options = Vec::new();
        let mut given = job.set.options.iter().map(|it| it.trim());
        while let Some(option) = given.next() {
            if DROPPED_WITH_VALUE.contains(&option) {
                given.next();
            } else if !DROPPED.iter().any(|it| option.starts_with(it))
                && !DROPPED_WITH_VALUE.iter().any(|it| option.split('=').next() == Some(it))
            {
                options.push(TARGET.replace(option, &reader).into_owned());
            }
        }
        let Some(declaration) = module else {
            return Ok(Self { options, class_path, stand_in: String::new() });
        };
        // Any named module will do, and one that reads the class path needs no module path.
        let own = join_paths(class_path.drain(..=job.ahead.len()))?;
        options.push(format!("--patch-module={STAND_IN}={}", own.display()));
        options.push(format!("--add-reads={STAND_IN}=ALL-UNNAMED"));
        let required: String =
            OF_JDK.captures_iter(declaration).map(|it| format!("requires {};", &it[1])).collect();
        Ok(Self {
            options,
            class_path,
            stand_in: format!("module {STAND_IN} {{ requires java.se; {required} }}"),
        })
    }
}
