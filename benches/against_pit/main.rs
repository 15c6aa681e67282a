//! Runs PIT and Peaberry on one subject, side by side. `docs/performance.md` has the method.

#[path = "../measure/mod.rs"]
mod measure;
mod pit;
#[path = "../subjects/mod.rs"]
mod subjects;
mod verdicts;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Parser;

use measure::{Cost, measure};
use pit::Mode;
use verdicts::Verdicts;

#[derive(Parser)]
struct Arguments {
    /// `commons-cli`, `commons-text`, `commons-lang`, or the folder of a Maven or Gradle project
    subject: String,
    /// The classes to mutate, such as `org.json.*`; a folder needs at least one
    #[arg(long)]
    target: Vec<String>,
    #[arg(long, default_value_t = 2)]
    jobs: usize,
    /// Take PIT's figures from the last run on this subject, where there are any
    #[arg(long)]
    reuse_pit: bool,
    /// Leave out the run of tuned PIT
    #[arg(long)]
    no_tuned: bool,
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
    let mut tests = walkdir::WalkDir::new(project.join("src/test")).into_iter().flatten();
    let has_junit5 = tests
        .any(|it| fs::read_to_string(it.path()).is_ok_and(|it| it.contains("org.junit.jupiter")));
    pit::add_to(&project, has_junit5)?;
    let pit = |mode, label| {
        pit::command(&project, &arguments.target, arguments.jobs, mode, &folder.join(label))
    };

    // These compile the project and finish all downloads, so that neither is timed.
    let saved = |label| folder.join(format!("{label}.json"));
    let is_known = |label| arguments.reuse_pit && saved(label).exists();
    let mut modes = vec![("pit", Mode::AsItComes), ("pit-tuned", Mode::Tuned)];
    modes.retain(|it| it.1 != Mode::Tuned || !arguments.no_tuned);
    if !modes.iter().all(|it| is_known(it.0)) {
        measure(&mut pit(Mode::Dry, "dry"), &folder.join("prepare.log"))?;
    }
    measure(peaberry(&project, &arguments).arg("--sample=1"), &folder.join("prepare.log"))?;

    let mut rows = Vec::new();
    for (label, mode) in modes {
        if !is_known(label) {
            let cost = measure(&mut pit(mode, label), &folder.join(format!("{label}.log")))?;
            fs::write(saved(label), serde_json::to_vec(&cost)?)?;
        }
        let cost: Cost = serde_json::from_slice(&fs::read(saved(label))?)?;
        rows.push((label, cost, Verdicts::of_pit(&folder.join(label).join("mutations.xml"))?));
    }
    let cost = measure(&mut peaberry(&project, &arguments), &folder.join("peaberry.log"))?;
    let build = project.join(if measure::is_gradle(&project) { "build" } else { "target" });
    let ours = Verdicts::of_peaberry(&build.join("peaberry/report.json"))?;
    ours.print_differences_from(&rows[0].2);

    let our_seconds = cost.seconds;
    rows.push(("peaberry", cost, ours));
    println!("\n{}, {} workers, PIT {}", arguments.subject, arguments.jobs, pit::VERSION);
    println!("{:<10} {:>8} {:>8} {:>9} {:>6}", "tool", "mutants", "seconds", "peak MiB", "ratio");
    for (label, cost, verdicts) in rows {
        let (count, seconds, peak) = (verdicts.count(), cost.seconds, cost.peak_bytes >> 20);
        println!("{label:<10} {count:>8} {seconds:>8.1} {peak:>9} {:>6.1}", seconds / our_seconds);
    }
    let log = fs::read_to_string(folder.join("peaberry.log"))?;
    log.lines().filter(|it| it.starts_with("Floor")).for_each(|it| println!("{it}"));
    Ok(())
}

fn peaberry(project: &Path, arguments: &Arguments) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_peaberry"));
    command
        .current_dir(project)
        .args(["run", "--operators", "pit", "--no-cache", "--timings"])
        .arg(format!("--jobs={}", arguments.jobs))
        .args(arguments.target.iter().map(|it| format!("--target={it}")));
    command
}
