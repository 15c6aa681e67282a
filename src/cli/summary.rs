//! What the terminal shows at the end: counts and scores, and whether they pass the gate.

use std::collections::BTreeMap;
use std::io::{Result, Write};
use std::path::Path;

use super::display::{self, BOLD, Display, printable};
use super::options::Options;
use crate::execute::Verdict;
use crate::fault::OUR_FAULT;
use crate::report::Report;
use crate::report::wording::{STAGES, percent};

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
        let score = percent(it.score);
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

pub fn print_summary(out: &mut dyn Write, report: &Report) -> Result<()> {
    let Some(summary) = &report.summary else {
        return Ok(());
    };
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
    if let Some(commit) = &report.merge_base {
        let is_empty = report.mutants.is_empty() && report.shard.is_none();
        let finding = if is_empty { ", and they have no mutants" } else { "" };
        writeln!(out, "{BOLD}Changes{BOLD:#}     since {:.12}{finding}", printable(commit))?;
    }
    if let Some(it) = &report.shard {
        writeln!(out, "{BOLD}Shard{BOLD:#}       {} of {}", it.number, it.count)?;
    }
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
        writeln!(
            out,
            "{BOLD}Survivors{BOLD:#}   {}",
            listed(&STAGES.map(|(stage, what)| (at(stage), what)))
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
        percent(Some(score)),
        percent(Some(weak))
    )
}

pub fn print_location(
    out: &mut dyn Write,
    label: &str,
    path: &Path,
    display: &Display,
) -> Result<()> {
    let shown = path.strip_prefix(std::env::current_dir()?).unwrap_or(path).display();
    writeln!(out, "{label} {shown}, after {:.1} s", display.elapsed().as_secs_f64())
}

/// Names the mutants that have no verdict, and gives a run's exit status.
pub fn conclude(report: &Report, options: &Options) -> u8 {
    let errors: Vec<_> =
        report.mutants.iter().filter(|it| it.verdict == Some(Verdict::Error)).collect();
    for it in &errors {
        let reason = it.reason.as_deref().unwrap_or_default();
        display::error(&format!(
            "mutant {} at {}:{} has no verdict: {reason}",
            it.id, it.file, it.line
        ));
    }
    if errors.is_empty() { gate(report, options) } else { OUR_FAULT }
}

/// The exit status that `--min-score` calls for. With no score nothing falls short, and shards are
/// judged once they are merged.
pub fn gate(report: &Report, options: &Options) -> u8 {
    let is_whole = report.shard.as_ref().is_none_or(|it| it.count == 1);
    let score = report.summary.as_ref().and_then(|it| it.score).filter(|_| is_whole);
    let missed = options.min_score.filter(|least| score.is_some_and(|score| score < *least));
    if let Some(least) = missed {
        display::error(&format!(
            "the score of {} is below the minimum of {least}%",
            percent(score)
        ));
    }
    missed.is_some().into()
}
