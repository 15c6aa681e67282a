//! Runs PIT and Peaberry on one subject, side by side. `docs/performance.md` has the method.

mod measure;
#[path = "../subjects/mod.rs"]
mod subjects;
mod verdicts;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Parser;

use measure::{Cost, measure};
use verdicts::Verdicts;

const PIT: &str = "1.30.2";
const PIT_JUNIT5: &str = "1.2.3";
const TUNING: &str = "-XX:TieredStopAtLevel=1,-XX:+UseSerialGC";

#[derive(Parser)]
struct Arguments {
    /// `commons-cli`, `commons-text`, or the folder of a Maven project
    subject: String,
    /// The classes to mutate, such as `org.json.*`; a folder needs at least one
    #[arg(long)]
    target: Vec<String>,
    #[arg(long, default_value_t = 2)]
    jobs: usize,
    /// Take PIT's figures from the last run on this subject, where there are any
    #[arg(long)]
    reuse_pit: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let mut arguments = Arguments::parse();
    let (project, targets) = subjects::prepare(&arguments.subject)?;
    let folder = project.parent().context("the project has a folder of its own")?.to_owned();
    arguments.target.extend(targets.iter().map(|it| it.to_string()));
    anyhow::ensure!(!arguments.target.is_empty(), "name the classes with --target");
    add_pit(&project)?;

    // These compile the project and finish all downloads, so that neither is timed.
    measure(pit(&project, &arguments).arg("-Dpit.dryRun=true"), &folder.join("prepare.log"))?;
    measure(&mut peaberry("run", &project, &arguments), &folder.join("prepare.log"))?;

    let mut rows = Vec::new();
    for (label, flags) in [("pit", None), ("pit-tuned", Some(TUNING))] {
        let reports = folder.join(label);
        let saved = folder.join(format!("{label}.json"));
        if !(arguments.reuse_pit && saved.exists()) {
            let mut command = pit(&project, &arguments);
            command.arg(format!("-DreportsDirectory={}", reports.display()));
            command.args(flags.map(|flags| format!("-DjvmArgs={flags}")));
            let cost = measure(&mut command, &folder.join(format!("{label}.log")))?;
            fs::write(&saved, serde_json::to_vec(&cost)?)?;
        }
        let cost: Cost = serde_json::from_slice(&fs::read(saved)?)?;
        rows.push((label, cost, Verdicts::of_pit(&reports.join("mutations.xml"))?));
    }
    let cost = measure(&mut peaberry("run", &project, &arguments), &folder.join("peaberry.log"))?;
    let ours = Verdicts::of_peaberry(&project.join("target/peaberry/report.json"))?;
    ours.print_differences_from(&rows[0].2);

    let our_seconds = cost.seconds;
    rows.push(("peaberry", cost, ours));
    println!("\n{}, {} workers, PIT {PIT}", arguments.subject, arguments.jobs);
    println!("{:<10} {:>8} {:>8} {:>9} {:>6}", "tool", "mutants", "seconds", "peak MiB", "ratio");
    for (label, cost, verdicts) in rows {
        let (count, seconds, peak) = (verdicts.count(), cost.seconds, cost.peak_bytes >> 20);
        println!("{label:<10} {count:>8} {seconds:>8.1} {peak:>9} {:>6.1}", seconds / our_seconds);
    }
    Ok(())
}

/// PIT's JUnit 5 support can only be declared in a POM.
fn add_pit(project: &Path) -> Result<()> {
    let pom = fs::read_to_string(project.join("pom.xml"))?;
    let junit5 = format!(
        "<dependencies><dependency><groupId>org.pitest</groupId><artifactId>pitest-junit5-plugin</artifactId><version>{PIT_JUNIT5}</version></dependency></dependencies>"
    );
    // PIT adds a field to each class, which fails tests that list fields.
    let skip = "<configuration><skipFailingTests>true</skipFailingTests></configuration>";
    let profile = format!(
        "<profile><id>pit</id><build><plugins><plugin><groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>{PIT}</version>{skip}{}</plugin></plugins></build></profile>",
        if pom.contains("junit-jupiter") { &junit5 } else { "" }
    );
    let pom = if pom.contains("</profiles>") {
        pom.replace("</profiles>", &format!("{profile}</profiles>"))
    } else {
        pom.replace("</project>", &format!("<profiles>{profile}</profiles></project>"))
    };
    Ok(fs::write(project.join("pom.xml"), pom)?)
}

fn pit(project: &Path, arguments: &Arguments) -> Command {
    let mut command = Command::new("mvn");
    command
        .current_dir(project)
        .args(["-B", "-Ppit", "test-compile", "org.pitest:pitest-maven:mutationCoverage"])
        .args(["-DoutputFormats=XML", "-DtargetTests=*"])
        .arg(format!("-Dthreads={}", arguments.jobs))
        .arg(format!("-DtargetClasses={}", arguments.target.join(",")));
    command
}

fn peaberry(verb: &str, project: &Path, arguments: &Arguments) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_peaberry"));
    command
        .current_dir(project)
        .args([verb, "--operators", "pit", "--no-cache"])
        .arg(format!("--jobs={}", arguments.jobs))
        .args(arguments.target.iter().map(|it| format!("--target={it}")));
    command
}
