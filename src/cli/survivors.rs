//! What the terminal shows after a run: survivors, counts and what to do next.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::display::{BOLD, printable};
use crate::execute::{Stage, Verdict};
use crate::mutant::{Mutant, Mutants};
use crate::report::{Entry, Report, Summary};

/// More would scroll the first out of sight.
const SHOWN: usize = 20;
const FILES_SHOWN: usize = 10;

fn sentence(stage: Option<Stage>) -> &'static str {
    match stage {
        Some(Stage::Unreached) => "No test reaches this code.",
        Some(Stage::Uninfected) => {
            "Tests reach it, but only with values for which the change makes no difference."
        }
        Some(Stage::Infected) => {
            "It changes a value while the tests run, but no test checks the result."
        }
        Some(Stage::Reached) | None => "Tests reach it, and none of them notices the change.",
    }
}

pub fn print_survivors(out: &mut dyn Write, report: &Report, mutants: &Mutants) -> Result<()> {
    let mut by_file: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for pair in report
        .mutants
        .iter()
        .zip(&mutants.all)
        .filter(|(entry, _)| entry.verdict == Some(Verdict::Survived))
    {
        by_file.entry(&pair.0.file).or_default().push(pair);
    }
    // Each file gets its turn, and within a file the nearest misses come first.
    let mut turns = Vec::new();
    for survivors in by_file.values_mut() {
        survivors.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.stage));
        turns.extend(survivors.iter().copied().enumerate());
    }
    turns.sort_by_key(|(turn, _)| *turn);
    let hidden = turns.split_off(SHOWN.min(turns.len())).len();
    turns.sort_by_key(|(_, (entry, _))| (&entry.file, entry.start));
    for (_, (entry, mutant)) in turns {
        writeln!(out, "{}\n", excerpt(entry, mutant, mutants))?;
    }
    if hidden > 0 {
        writeln!(out, "{hidden} more survivors are in the report. The files with the most:")?;
        let mut files = Vec::from_iter(by_file);
        files.sort_by_key(|(_, survivors)| std::cmp::Reverse(survivors.len()));
        files.iter().take(FILES_SHOWN).try_for_each(|(file, survivors)| {
            writeln!(out, "{:>7}  {}", survivors.len(), printable(file))
        })?;
        writeln!(out)?;
    }
    Ok(())
}

fn excerpt(entry: &Entry, mutant: &Mutant, mutants: &Mutants) -> String {
    let (source, span) = (&mutants.files[mutant.file].tree.source, &mutant.edit.span);
    let lines = source.line_span(entry.line).start..source.line_span(source.line_of(span.end)).end;
    let marked = AnnotationKind::Primary
        .span(span.start - lines.start..span.end - lines.start)
        .label(printable(&entry.description));
    let snippet = Snippet::source(&source.text[lines])
        .line_start(entry.line)
        .path(&entry.file)
        .annotation(marked);
    let title = Level::WARNING.with_name("survived").primary_title(format!(
        "{} ({})",
        &entry.id[..8],
        entry.operators.join(", ")
    ));
    Renderer::styled().render(&[title
        .element(snippet)
        .element(Level::NOTE.no_name().message(sentence(entry.stage)))])
}

/// Rounding down never shows 100% while a mutant survives.
fn percent(value: f64) -> String {
    format!("{:.1}%", (value * 10.0 + 1e-9).floor() / 10.0)
}

fn print_not_mutated(out: &mut dyn Write, report: &Report) -> Result<()> {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    report
        .not_mutated
        .iter()
        .for_each(|it| by_reason.entry(&it.reason).or_default().push(&it.file));
    by_reason.iter().try_for_each(|(reason, files)| {
        let more =
            if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        writeln!(out, "Not mutated, as {reason}: {}{more}", printable(files[0]))
    })
}

fn print_modules(out: &mut dyn Write, report: &Report) -> Result<()> {
    if report.modules.len() < 2 {
        return Ok(());
    }
    writeln!(out, "{BOLD}  Score  Detected  Survived  Module{BOLD:#}")?;
    for (name, it) in &report.modules {
        let score = it.score.map_or("none".into(), percent);
        writeln!(
            out,
            "{score:>7} {:>9} {:>9}  {}",
            it.killed + it.timeout,
            it.survived,
            printable(name)
        )?;
    }
    writeln!(out)
}

pub fn print_summary(out: &mut dyn Write, report: &Report, summary: &Summary) -> Result<()> {
    for (what, tests) in [
        ("Flaky, so left out", &report.flaky_tests),
        ("Failing with no mutant, so left out", &report.failing_tests),
    ] {
        tests.iter().try_for_each(|test| writeln!(out, "{what}: {}", printable(&test.name)))?;
    }
    report
        .serial_tests
        .iter()
        .try_for_each(|class| writeln!(out, "Run while no other test ran: {}", printable(class)))?;
    print_not_mutated(out, report)?;
    print_modules(out, report)?;
    let at = |stage| report.mutants.iter().filter(|it| it.stage == Some(stage)).count();
    let listed = |counts: &[(usize, &str)]| {
        counts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let verdicts = listed(&[
        (summary.killed, "killed"),
        (summary.timeout, "timed out"),
        (summary.survived, "survived"),
        (summary.equivalent, "equivalent"),
        (summary.ignored, "ignored"),
        (summary.error, "in error"),
    ]);
    let drawn =
        report.sample.map(|it| format!(", drawn from {}", it.population)).unwrap_or_default();
    writeln!(
        out,
        "{BOLD}Mutants{BOLD:#}     {}{drawn}{}{verdicts}",
        report.mutants.len(),
        if verdicts.is_empty() { "" } else { ": " }
    )?;
    if summary.survived > 0 {
        let stages = [
            (Stage::Unreached, "not reached"),
            (Stage::Uninfected, "not infected"),
            (Stage::Reached, "reached"),
            (Stage::Infected, "infected"),
        ];
        writeln!(
            out,
            "{BOLD}Survivors{BOLD:#}   {}",
            listed(&stages.map(|(stage, what)| (at(stage), what)))
        )?;
    }
    let Some((score, weak)) = summary.score.zip(summary.weak_score) else {
        return writeln!(out, "{BOLD}Score{BOLD:#}       none, since no mutant was tested");
    };

    let interval = summary
        .score_interval
        .map(|[low, high]| format!(" (95% confidence: {low:.1}% to {high:.1}%)"))
        .unwrap_or_default();
    writeln!(
        out,
        "{BOLD}Score{BOLD:#}       {}{interval}\n{BOLD}Weak score{BOLD:#}  {}",
        percent(score),
        percent(weak)
    )
}
