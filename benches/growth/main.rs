//! Runs Peaberry on generated projects of several sizes, to show how time and memory grow.

#[path = "../measure/mod.rs"]
mod measure;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Parser;

use measure::measure;

const JUNIT: &str = "<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>6.1.3</version><scope>test</scope></dependency>";

const CLASSES_PER_PACKAGE: usize = 50;

#[derive(Parser)]
struct Arguments {
    /// The number of classes in each project. Each class has a test class
    #[arg(default_values_t = [400, 4000])]
    classes: Vec<usize>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    println!("{:>8} {:>8} {:>8} {:>9}", "classes", "mutants", "seconds", "peak MiB");
    for classes in Arguments::parse().classes {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("growth-{classes}"));
        let project = folder.join("project");
        generate(&project, classes)?;
        let mut maven = Command::new("mvn");
        measure(
            maven.current_dir(&project).args(["-B", "test-compile"]),
            &folder.join("maven.log"),
        )?;
        let mut peaberry = Command::new(env!("CARGO_BIN_EXE_peaberry"));
        peaberry.args(["run", "--operators=pit", "--no-cache", "--timings", "--jobs=2"]);
        let cost = measure(peaberry.current_dir(&project), &folder.join("peaberry.log"))?;
        let report = fs::read(project.join("target/peaberry/report.json"))?;
        let report: serde_json::Value = serde_json::from_slice(&report)?;
        let mutants = report["mutants"].as_array().context("no mutants")?.len();
        println!("{classes:>8} {mutants:>8} {:>8.1} {:>9}", cost.seconds, cost.peak_bytes >> 20);
    }
    Ok(())
}

fn generate(project: &Path, classes: usize) -> Result<()> {
    if project.exists() {
        fs::remove_dir_all(project)?;
    }
    let templates = [
        ("main", "", include_str!("Ledger.txt")),
        ("test", "Test", include_str!("LedgerTest.txt")),
    ];
    for number in 0..classes {
        let package = format!("p{}", number / CLASSES_PER_PACKAGE);
        for (set, suffix, template) in templates {
            let folder = project.join("src").join(set).join("java").join(&package);
            fs::create_dir_all(&folder)?;
            let text = template.replace("Ledger", &format!("Ledger{number}"));
            let file = folder.join(format!("Ledger{number}{suffix}.java"));
            fs::write(file, format!("package {package};\n\n{text}"))?;
        }
    }
    let pom = include_str!("../subjects/pom.xml").replace("<!-- dependencies -->", JUNIT);
    Ok(fs::write(project.join("pom.xml"), pom)?)
}
