//! Aims the prover at mutants that tests detect. `docs/explain.md` has the method.

mod subjects;

use std::process::Command;

use anyhow::{Result, ensure};
use clap::Parser;

const CASES: [&str; 3] = ["seeds", "language", "runtime"];

#[derive(Parser)]
struct Arguments {
    /// `commons-cli`, `commons-text` or project folders [default: those two, and the cases]
    subjects: Vec<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let mut chosen: Vec<_> =
        Arguments::parse().subjects.into_iter().map(|it| (it, "default,AOR,ROR,COR")).collect();
    if chosen.is_empty() {
        chosen.extend(
            CASES.map(|it| (format!("{}/tests/cases/{it}", env!("CARGO_MANIFEST_DIR")), "all")),
        );
        chosen.extend(
            subjects::RELEASES.iter().map(|it| (it.name.to_owned(), "default,AOR,ROR,COR")),
        );
    }
    for (name, operators) in chosen {
        let (project, targets) = subjects::prepare(&name)?;
        let mut peaberry = Command::new(env!("CARGO_BIN_EXE_peaberry"));
        peaberry.args(["verify", "--proofs", "--sample", "300", "--operators", operators]);
        peaberry.args(targets.iter().map(|it| format!("--target={it}")));
        println!("{name}");
        ensure!(peaberry.current_dir(project).status()?.success(), "the check failed on {name}");
    }
    Ok(())
}
