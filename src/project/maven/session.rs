//! One Maven process, with Peaberry's extension in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::model::Described;
use crate::fault::{project_fault, usage};
use crate::jvm::{Helper, Helpers, Jdk, Process, Request};
use crate::project::load::{BUILD_DEADLINE as DEADLINE, launcher};
use crate::project::{Build, files_below};

pub struct Session(Process);

impl Session {
    pub fn start(
        build: &Build,
        arguments: &[String],
        helpers: &Helpers,
    ) -> Result<(Self, Vec<Described>)> {
        let extension =
            helpers.classes(Helper::Maven, &Jdk::of_environment()?, "", || libraries(build))?;
        let mut maven = command(build)?;
        maven
            .arg(format!("-Dmaven.ext.class.path={}", extension.display()))
            .arg("-q")
            .args(arguments);
        let mut process = Process::spawn(maven, None)?;
        match process.receive(Instant::now() + DEADLINE)? {
            Ok(modules) => Ok((Self(process), modules)),
            Err(silence) => {
                let output = process.autopsy(silence).output;
                // The rest is Maven's advice on its own options.
                let report =
                    output.split("[ERROR] To see the full stack trace").next().unwrap_or_default();
                Err(project_fault!(
                    "the Maven build failed. Make `mvn test` pass, then try again. Maven said:\n{}",
                    report.trim_end()
                ))
            }
        }
    }

    pub fn fetch(&mut self, module: usize, coordinates: &[String]) -> Result<Vec<PathBuf>> {
        self.0.send(&Request::default().word(module).list(coordinates));
        let fetched: Result<_, String> = self.0.expect("Maven", DEADLINE)?;
        fetched.map_err(|why| {
            project_fault!("Maven cannot fetch {}: {why}", coordinates.join(" and "))
        })
    }
}

fn command(build: &Build) -> Result<Command> {
    let mut maven = launcher(build, "mvnw", "mvn").ok_or_else(|| usage!("Maven is not installed: `mvn` is not on PATH and the project has no `mvnw`. Install Maven 3.8 or newer"))?;
    // Maven is done before the optimising compiler pays. Without it, javac's frames need more stack.
    // The user's own flags come later, and win.
    let options = format!(
        "-XX:TieredStopAtLevel=1 -Xss32m {}",
        std::env::var("MAVEN_OPTS").unwrap_or_default()
    );
    maven.env("MAVEN_OPTS", options).arg("-B");
    Ok(maven)
}

/// Maven's own jars, to compile the extension against.
fn libraries(build: &Build) -> Result<Vec<PathBuf>> {
    let mut maven = command(build)?;
    maven.arg("--version");
    let ended = Process::spawn(maven, None)?.wait(DEADLINE);
    let home = ended.output.lines().find_map(|line| line.strip_prefix("Maven home: "));
    let home = home.ok_or_else(|| {
        usage!("Maven does not start. Make `mvn --version` work, then try again\n{ended}")
    })?;
    Ok(files_below(&Path::new(home.trim()).join("lib"), "jar"))
}
