//! Writes a page of 100,000 made-up mutants, and times it in Chromium.
//!
//! `cargo bench --bench large_page [-- FILES]` spreads them over that many files.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use peaberry::report::{Entry, Report, Sources, page};
use serde_json::json;

const MUTANTS: usize = 100_000;
const FILES: usize = 2_000;
const LINE: &str = "    total = Math.max(total, weights[index] + offset); // Keeps the largest.\n";
const ORIGINAL: &str = "weights[index] + offset";

fn entry(file: usize, line: usize, random: &mut fastrand::Rng) -> Result<Entry> {
    let (module, column) = (format!("module{}", file % 20), LINE.find(ORIGINAL).unwrap_or(0));
    let stage = random.choice(["unreached", "uninfected", "reached", "infected"]);
    let survives = random.usize(..100) < 5 + file % 50;
    let tests = |count| (0..count).map(|it| format!("big.Part{file}Test#keepsTheLargest{it}"));
    let start = (line - 1) * LINE.len() + column;
    Ok(serde_json::from_value(json!({
        "id": format!("{:016x}", random.u64(..)),
        "file": format!("{module}/src/main/java/big/Part{file}.java"), "module": module,
        "class": format!("big.Part{file}"), "method": "largest",
        "line": line, "column": column + 1,
        "end_line": line, "end_column": column + 1 + ORIGINAL.len(),
        "start": start, "end": start + ORIGINAL.len(),
        "original": ORIGINAL, "replacement": "weights[index] - offset",
        "description": format!("changed `{ORIGINAL}` to `weights[index] - offset`"),
        "operators": ["AOR"], "strong": false,
        "verdict": if survives { "survived" } else { "killed" },
        "stage": stage.filter(|_| survives),
        "killed_by": Vec::from_iter(tests(usize::from(!survives))),
        "reached_by": Vec::from_iter(tests(5 * usize::from(survives))),
    }))?)
}

fn main() -> Result<()> {
    let files = std::env::args().find_map(|it| it.parse().ok()).unwrap_or(FILES);
    let (lines, mut random) = (MUTANTS / files, fastrand::Rng::with_seed(0));
    let (mut report, mut sources) = (Report::default(), Sources::new());
    for file in 0..files {
        for line in 1..=lines {
            report.mutants.push(entry(file, line, &mut random)?);
        }
        // Most lines of a real file have no mutant.
        sources.insert(report.mutants[file * lines].file.clone(), LINE.repeat(4 * lines));
    }
    report.mutants.sort_by(|a, b| a.module.cmp(&b.module));
    report.summarise();

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("large-page");
    let _ = std::fs::remove_dir_all(&folder);
    let start = Instant::now();
    page::save(&folder, &report, &sources)?;
    println!("{} mutants in {files} files, in {}", report.mutants.len(), folder.display());
    println!("{:>6} ms  writing the page", start.elapsed().as_millis());

    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/large_page/time.js");
    let status = Command::new("node").arg(script).arg(folder.join(page::NAME)).status()?;
    ensure!(status.success(), "the page could not be timed. That needs chromium, and `npm ci`");
    Ok(())
}
