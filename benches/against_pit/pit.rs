//! Runs PIT through the subject's own build tool.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::measure::is_gradle;

pub const VERSION: &str = "1.30.2";
const JUNIT5: &str = "1.2.3";
const TUNING: &str = "-XX:TieredStopAtLevel=1,-XX:+UseSerialGC";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Compiles the project and finishes all downloads.
    Dry,
    AsItComes,
    Tuned,
}

/// PIT's JUnit 5 support can only be declared in the build.
pub fn add_to(project: &Path, has_junit5: bool) -> Result<()> {
    if is_gradle(project) {
        let script = include_str!("pit.gradle").replace("PIT_VERSION", VERSION);
        let junit5 = if has_junit5 { format!("'{JUNIT5}'") } else { "null".into() };
        return Ok(fs::write(
            project.join("pit.gradle"),
            script.replace("JUNIT5_VERSION", &junit5),
        )?);
    }
    let pom = fs::read_to_string(project.join("pom.xml"))?;
    let junit5 = format!(
        "<dependencies><dependency><groupId>org.pitest</groupId><artifactId>pitest-junit5-plugin</artifactId><version>{JUNIT5}</version></dependency></dependencies>"
    );
    // PIT adds a field to each class, which fails tests that list fields.
    let skip = "<configuration><skipFailingTests>true</skipFailingTests></configuration>";
    let profile = format!(
        "<profile><id>pit</id><build><plugins><plugin><groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>{VERSION}</version>{skip}{}</plugin></plugins></build></profile>",
        if has_junit5 { &junit5 } else { "" }
    );
    let pom = if pom.contains("</profiles>") {
        pom.replace("</profiles>", &format!("{profile}</profiles>"))
    } else {
        pom.replace("</project>", &format!("<profiles>{profile}</profiles></project>"))
    };
    Ok(fs::write(project.join("pom.xml"), pom)?)
}

pub fn command(
    project: &Path,
    targets: &[String],
    jobs: usize,
    mode: Mode,
    reports: &Path,
) -> Command {
    let mut command = Command::new(if is_gradle(project) { "gradle" } else { "mvn" });
    let prefix = if is_gradle(project) {
        command.args(["--init-script", "pit.gradle", "pitest"]);
        "-P"
    } else {
        command.args(["-B", "-Ppit", "test-compile", "org.pitest:pitest-maven:mutationCoverage"]);
        command.args(["-DoutputFormats=XML", "-DtargetTests=*"]);
        "-D"
    };
    let settings = [
        Some(format!("threads={jobs}")),
        Some(format!("targetClasses={}", targets.join(","))),
        Some(format!("reportsDirectory={}", reports.display())),
        (mode == Mode::Tuned).then(|| format!("jvmArgs={TUNING}")),
        (mode == Mode::Dry).then(|| "pit.dryRun=true".into()),
    ];
    command.current_dir(project).args(settings.iter().flatten().map(|it| format!("{prefix}{it}")));
    command
}
