//! Runs Gradle with Peaberry's init script. Its daemon shares no pipe with us, so files carry the talk.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::model::Described;
use crate::fault::{project_fault, usage};
use crate::jvm::Process;
use crate::project::load::{BUILD_DEADLINE, launcher};
use crate::project::{Build, Loader, files_below};

const SCRIPT: &str = include_str!("../../../java/gradle/handover.gradle");

/// The script looks at tasks while they run, which these features forbid.
const FEATURES_OFF: [&str; 3] = [
    "--no-configuration-cache",
    "--no-configure-on-demand",
    "-Dorg.gradle.unsafe.isolated-projects=false",
];

pub struct Session<'a> {
    pub build: &'a Build,
    pub loader: &'a Loader<'a>,
}

impl Session<'_> {
    pub fn describe(&self) -> Result<Vec<Described>> {
        let tests = self.loader.tests.as_ref();
        let request = json!({
            "tests": tests.is_some(),
            "all_tasks": tests.is_some_and(|it| it.integration),
            "tasks": tests.map(|it| it.tasks).filter(|it| !it.is_empty()).unwrap_or(&["test".into()]),
        });
        let mut described: Vec<Described> = self.ask("peaberryModel", &request)?;
        described.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(described)
    }

    pub fn fetch(&self, project: &str, coordinates: &[String]) -> Result<Vec<PathBuf>> {
        let task = format!("{}:peaberryFetch", project.trim_end_matches(':'));
        Ok(self.ask::<Vec<_>>(&task, &json!({ "coordinates": coordinates }))?.concat())
    }

    /// Gives one reply for each project that ran the task.
    fn ask<T: DeserializeOwned>(&self, task: &str, request: &Value) -> Result<Vec<T>> {
        let folder = tempfile::tempdir_in(self.loader.scratch)?;
        let script = folder.path().join("handover.gradle");
        fs::write(&script, SCRIPT)?;
        fs::write(folder.path().join("request.json"), request.to_string())?;
        let mut gradle = launcher(self.build, "gradlew", "gradle").ok_or_else(|| {
            usage!("Gradle is not installed: `gradle` is not on PATH and the project has no `gradlew`. Install Gradle 8 or newer")
        })?;
        gradle.args(self.loader.build_arguments).arg("--init-script").arg(script);
        gradle.args(FEATURES_OFF).args(["--quiet", "--console=plain", task]);
        let ended = Process::spawn(gradle, None)?.wait(BUILD_DEADLINE);
        if !ended.succeeded() {
            // The rest is Gradle's advice on its own options.
            let report = ended.output.split("* Try:").next().unwrap_or_default().trim();
            return Err(project_fault!(
                "the Gradle build failed. Make `gradle test` pass, then try again. Gradle said:\n{report}"
            ));
        }
        let replies = files_below(folder.path(), "reply").into_iter();
        replies.map(|file| Ok(serde_json::from_slice(&fs::read(file)?)?)).collect()
    }
}
