//! `explain.md`: the write-up of the explained mutants.

use std::io::{Result, Write};
use std::path::Path;

use super::markdown::{cell, code, fenced, write_scores};
use super::wording::{INEXACT, advice, cells, finding, short, specification};
use super::{Entry, Report, Summary};
use crate::diagnose::{Explanation, Specification};

pub const NAME: &str = "explain.md";

/// Each entry comes with the lines of its diff.
pub fn save(folder: &Path, report: &Report, explained: &[(&Entry, String)]) -> anyhow::Result<()> {
    super::replace(&folder.join(NAME), |out| {
        writeln!(out, "# Why mutants survive\n")?;
        report.summary.iter().try_for_each(|summary| write_adequacy(out, summary))?;
        for (entry, diff) in explained {
            write_mutant(out, entry, diff)?;
        }
        Ok(())
    })
}

fn write_adequacy(out: &mut dyn Write, summary: &Summary) -> Result<()> {
    write_scores(out, summary)?;
    match (summary.killed + summary.timeout, summary.survived) {
        (0, 0) => writeln!(out, "No mutant was tested, so this says nothing of the suite."),
        (_, 0) => writeln!(
            out,
            "The suite is enough for these mutants: it detects all that any test can."
        ),
        _ => writeln!(
            out,
            "The suite is not enough for these mutants, unless every survivor is equivalent."
        ),
    }
}

fn write_mutant(out: &mut dyn Write, entry: &Entry, diff: &str) -> Result<()> {
    let state =
        entry.stage.map(|it| it.name()).or(entry.verdict.map(|it| it.name())).unwrap_or_default();
    writeln!(out, "\n## {}: {state}\n", code(&format!("{}:{}", entry.file, entry.line)))?;

    writeln!(
        out,
        "Mutant `{}`, made by {}.\n\n{}\n",
        entry.id,
        entry.operators.join(", "),
        fenced("diff", diff)
    )?;
    entry.specification.iter().try_for_each(|it| write_specification(out, it))?;
    writeln!(out, "{}", finding(entry, &code))?;
    entry.explanation.iter().try_for_each(|it| write_tests(out, it))?;
    advice(entry, &code).iter().try_for_each(|it| writeln!(out, "\n{it}"))?;
    if let Some(it) = &entry.suggestion {
        writeln!(out, "\n{} in {} kills it.", code(short(&it.test)), code(&it.file))?;
        it.code
            .iter()
            .try_for_each(|it| writeln!(out, "\n{}", fenced("java", &format!("{it}\n"))))?;
    }
    entry.no_test_because.iter().try_for_each(|it| writeln!(out, "\nIt got no test, because {it}."))
}

fn write_specification(out: &mut dyn Write, it: &Specification) -> Result<()> {
    for (name, text) in specification(it, &code) {
        writeln!(out, "- **{name}:** {text}")?;
    }
    if !it.over_inputs {
        writeln!(out, "\n{INEXACT}")?;
    }
    writeln!(out)
}

fn write_tests(out: &mut dyn Write, found: &Explanation) -> Result<()> {
    if !found.tests.is_empty() {
        writeln!(
            out,
            "\n| Test | Reached | Infected | Propagated | Revealed |\n|---|---|---|---|---|"
        )?;
    }
    for row in &found.tests {
        writeln!(out, "| {} | yes | {} |", cell(short(&row.test)), cells(row).join(" | "))?;
    }
    if found.more_tests > 0 {
        writeln!(out, "\n{} more tests reach it.", found.more_tests)?;
    }
    Ok(())
}
