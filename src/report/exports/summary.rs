//! `summary.md`: the run on one page, for a job's summary or a comment on a merge request.

use std::cmp::Reverse;
use std::io::{self, Write};

use anyhow::Result;

use crate::execute::Verdict;
use crate::report::markdown::{cell, code, fenced, write_scores};
use crate::report::plain::{cut, with_line_feeds};
use crate::report::wording::{percent, prose};
use crate::report::{Entry, Report, Sources, Summary};

/// In bytes. The tightest reader is a comment on GitHub, with 65,536 characters.
const LARGEST: usize = 60_000;

/// More would not be read.
const MOST_SURVIVORS: usize = 30;
const MOST_ROWS: usize = 10;
const MOST_LINES: usize = 6;
const LONGEST_TEXT: usize = 200;

pub fn write(out: &mut dyn Write, report: &Report, sources: &Sources) -> Result<()> {
    let mut page = Vec::new();
    write_head(&mut page, report)?;
    let mut add = |part: String| {
        let fits = page.len() + part.len() <= LARGEST;
        if fits {
            page.extend(part.bytes());
        }
        fits
    };
    for entry in report.having(Verdict::Error).take(MOST_ROWS) {
        add(format!("{}: {}\n\n", place(report, entry), super::failure(entry, &quote)));
    }
    add(table("Module", report.modules.iter().map(|(name, it)| (name.clone(), it)).collect()));
    let files = report.mutants.chunk_by(|a, b| a.file == b.file);
    let files: Vec<_> = files.map(|it| (&it[0], Summary::of(it, None))).collect();
    add(table("File", files.iter().map(|(entry, it)| (super::path(report, entry), it)).collect()));

    let (shown, mut hidden) = report.foremost_survivors(MOST_SURVIVORS);
    if !shown.is_empty() {
        add("### Survivors\n\n".into());
    }
    for entry in shown.iter().map(|it| &report.mutants[*it]) {
        hidden += usize::from(!add(survivor(report, entry, sources)));
    }
    out.write_all(&page)?;
    if hidden > 0 {
        writeln!(out, "Survivors that are not shown here: {hidden}. The report has them all.\n")?;
    }
    Ok(())
}

fn quote(text: &str) -> String {
    code(&cut(text, LONGEST_TEXT))
}

fn place(report: &Report, entry: &Entry) -> String {
    code(&format!("{}:{}", super::path(report, entry), entry.line))
}

fn write_head(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let summary = Summary::of(&report.mutants, report.sample);
    let score = summary.score.map_or("no score".into(), |it| percent(Some(it)));
    let project = Some(report.folder.trim_end_matches('/')).filter(|it| !it.is_empty());
    let project = project.map(|it| format!(" of {}", quote(it))).unwrap_or_default();
    writeln!(out, "## Mutation testing{project}: {score}\n")?;
    if let Some(commit) = &report.merge_base {
        let commit = code(commit.get(..12).unwrap_or(commit));
        writeln!(out, "This run covers what changed since {commit}.\n")?;
    }
    if let Some(it) = &report.shard {
        writeln!(out, "This is shard {} of {}, and not the whole run.\n", it.number, it.count)?;
    }
    if report.mutants.is_empty() {
        return writeln!(out, "There are no mutants, so there was nothing to test.\n");
    }
    write_scores(out, &summary)?;
    if let Some((sample, [low, high])) = report.sample.zip(summary.score_interval) {
        writeln!(
            out,
            "These are {} of {} mutants. With 95% confidence, the score of all is {low:.1}% to {high:.1}%.\n",
            sample.size, sample.population
        )?;
    }
    let left_out = [
        ("Ignored mutants", summary.ignored),
        ("**Mutants that have no verdict**", summary.error),
        ("Flaky tests that were left out", report.flaky_tests.len()),
        ("Failing tests that were left out", report.failing_tests.len()),
    ];
    let mut left_out = left_out.iter().filter(|it| it.1 > 0);
    left_out.try_for_each(|(what, count)| writeln!(out, "{what}: {count}.\n"))
}

/// The parts with the most survivors. A single part would only repeat the whole.
fn table(heading: &str, mut parts: Vec<(String, &Summary)>) -> String {
    if parts.len() < 2 || parts.iter().all(|it| it.1.survived == 0) {
        return String::new();
    }
    parts.sort_by_key(|it| Reverse(it.1.survived));
    let rows = parts.iter().take(MOST_ROWS).filter(|it| it.1.survived > 0).map(|(name, it)| {
        let (detected, score) = (it.killed + it.timeout, percent(it.score));
        format!("| {} | {} | {detected} | {score} |\n", cell(name), it.survived)
    });
    let rows: String = rows.collect();
    format!("| {heading} | Survived | Detected | Score |\n|---|---|---|---|\n{rows}\n")
}

fn survivor(report: &Report, entry: &Entry, sources: &Sources) -> String {
    let diff = sources.get(&entry.file).map(|it| fenced("diff", &diff(entry, it)) + "\n\n");
    format!(
        "{} ({}): {}. {}\n\n{}",
        place(report, entry),
        code(&entry.id),
        prose(&entry.description, &quote),
        super::diagnosis(entry, &quote),
        diff.unwrap_or_default()
    )
}

/// The mutant's lines, without the edit and with it.
fn diff(entry: &Entry, source: &str) -> String {
    let source = with_line_feeds(source);
    let split = |line: usize, column: usize| {
        let text = source.split('\n').nth(line.saturating_sub(1)).unwrap_or_default();
        let units: Vec<_> = text.encode_utf16().collect();
        let (before, after) = units.split_at(column.saturating_sub(1).min(units.len()));
        (String::from_utf16_lossy(before), String::from_utf16_lossy(after))
    };
    let (before, after) =
        (split(entry.line, entry.column).0, split(entry.end_line, entry.end_column).1);
    // On a long line, the change has to stay in sight.
    let before = match before.char_indices().nth_back(LONGEST_TEXT / 2) {
        Some((start, _)) => format!("…{}", &before[start..]),
        None => before,
    };
    let side = |sign: char, text: &str| -> String {
        let text = format!("{before}{}{after}", with_line_feeds(text));
        let mut lines = text.lines().filter(|it| !it.trim().is_empty());
        let shown: Vec<_> = lines.by_ref().take(MOST_LINES).collect();
        let all = shown.into_iter().chain(lines.next().map(|_| "…"));
        all.map(|it| format!("{sign} {}\n", cut(it, LONGEST_TEXT))).collect()
    };
    side('-', &entry.original) + &side('+', &entry.replacement)
}
