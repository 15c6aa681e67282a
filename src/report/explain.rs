//! `explain.md`: the write-up of the explained mutants.

use std::io::{Result, Write};
use std::path::Path;

use super::wording::{advice, cells, finding, percent, short};
use super::{Entry, Report, Summary};
use crate::diagnose::Explanation;

pub const NAME: &str = "explain.md";

/// Each entry comes with the lines of its diff.
pub fn save(folder: &Path, report: &Report, explained: &[(&Entry, String)]) -> anyhow::Result<()> {
    super::replace(&folder.join(NAME), |out| {
        writeln!(out, "# Why mutants survive\n")?;
        report.summary.iter().try_for_each(|summary| write_scores(out, summary))?;
        for (entry, diff) in explained {
            entry.explanation.iter().try_for_each(|found| write_mutant(out, entry, found, diff))?;
        }
        Ok(())
    })
}

fn write_scores(out: &mut dyn Write, summary: &Summary) -> Result<()> {
    let detected = summary.killed + summary.timeout;
    writeln!(out, "| Detected | Survived | Strong score | Weak score |\n|---|---|---|---|")?;
    writeln!(
        out,
        "| {detected} | {} | {} | {} |\n",
        summary.survived,
        percent(summary.score),
        percent(summary.weak_score)
    )?;
    match (detected, summary.survived) {
        (0, 0) => writeln!(out, "No mutant was tested, so this says nothing of the suite."),
        (_, 0) => writeln!(out, "The suite is enough for these mutants: it detects them all."),
        _ => writeln!(
            out,
            "The suite is not enough for these mutants, unless every survivor is equivalent."
        ),
    }
}

fn write_mutant(out: &mut dyn Write, entry: &Entry, found: &Explanation, diff: &str) -> Result<()> {
    let state =
        entry.stage.map(|it| it.name()).or(entry.verdict.map(|it| it.name())).unwrap_or_default();
    writeln!(out, "\n## {}: {state}\n", code(&format!("{}:{}", entry.file, entry.line)))?;
    let fence = "`".repeat(longest_run(diff).max(2) + 1);
    writeln!(
        out,
        "Mutant `{}`, made by {}.\n\n{fence}diff\n{diff}{fence}\n",
        entry.id,
        entry.operators.join(", ")
    )?;
    if let Some(it) = &entry.specification {
        writeln!(out, "- To reach it: {}", code(&it.reach))?;
        it.infect.iter().try_for_each(|it| writeln!(out, "- To infect the state: {}", code(it)))?;
    }
    writeln!(out, "\n{}", finding(entry, found, &code))?;
    if !found.tests.is_empty() {
        writeln!(
            out,
            "\n| Test | Reached | Infected | Propagated | Revealed |\n|---|---|---|---|---|"
        )?;
    }
    for row in &found.tests {
        writeln!(
            out,
            "| {} | yes | {} |",
            code(short(&row.test)).replace('|', "\\|"),
            cells(row).join(" | ")
        )?;
    }
    if found.more_tests > 0 {
        writeln!(out, "\n{} more tests reach it.", found.more_tests)?;
    }
    advice(entry, found, &code).iter().try_for_each(|it| writeln!(out, "\n{it}"))
}

fn longest_run(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}

/// A code span, in which no text can be taken for markup.
fn code(text: &str) -> String {
    let (ticks, text) = ("`".repeat(longest_run(text) + 1), text.replace(char::is_control, " "));
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_text_ends_its_own_code_span() {
        assert_eq!(super::code("a <b>"), "`a <b>`");
        assert_eq!(super::code("`x``\n# y"), "``` `x`` # y ```");
    }
}
