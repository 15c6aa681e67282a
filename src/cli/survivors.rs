//! Survivors in the terminal, as excerpts of their source.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::display::printable;
use crate::execute::Verdict;
use crate::mutant::{Mutant, Mutants};
use crate::report::wording::stage_sentence;
use crate::report::{Entry, Report};

/// More would scroll the first out of sight.
pub const SHOWN: usize = 20;
const FILES_SHOWN: usize = 10;

pub fn print_survivors(out: &mut dyn Write, report: &Report, mutants: &Mutants) -> Result<()> {
    let (shown, hidden) = report.foremost_survivors(SHOWN);
    for (entry, mutant) in shown.iter().map(|it| (&report.mutants[*it], &mutants.all[*it])) {
        writeln!(
            out,
            "{}\n",
            excerpt(entry, mutant, mutants, vec![stage_sentence(entry.stage).into()])
        )?;
    }
    if hidden > 0 {
        writeln!(out, "{hidden} more survivors are in the report. The files with the most:")?;
        let mut by_file: BTreeMap<&str, usize> = BTreeMap::new();
        report.having(Verdict::Survived).for_each(|it| *by_file.entry(&it.file).or_default() += 1);
        let mut files = Vec::from_iter(by_file);
        files.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        files
            .iter()
            .take(FILES_SHOWN)
            .try_for_each(|(file, count)| writeln!(out, "{count:>7}  {}", printable(file)))?;
        writeln!(out)?;
    }
    Ok(())
}

pub fn excerpt(entry: &Entry, mutant: &Mutant, mutants: &Mutants, notes: Vec<String>) -> String {
    let (source, span) = (&mutants.files[mutant.file].tree.source, &mutant.edit.span);
    let lines = source.line_span(entry.line).start..source.line_span(source.line_of(span.end)).end;
    let marked = AnnotationKind::Primary
        .span(span.start - lines.start..span.end - lines.start)
        .label(printable(&entry.description));
    let snippet = Snippet::source(&source.text[lines])
        .line_start(entry.line)
        .path(&entry.file)
        .annotation(marked);
    let title = Level::WARNING
        .with_name(entry.verdict.map(Verdict::name).unwrap_or_default())
        .primary_title(format!("{} ({})", &entry.id[..8], entry.operators.join(", ")));
    Renderer::styled().render(&[title
        .element(snippet)
        .elements(notes.into_iter().map(|it| Level::NOTE.no_name().message(it)))])
}
