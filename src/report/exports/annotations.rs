//! GitHub's workflow commands, which mark lines of a pull request when a job prints them.

use std::io::Write;

use anyhow::Result;

use crate::execute::Verdict;
use crate::report::plain::visible;
use crate::report::{Entry, Report, Sources};

/// GitHub shows this many of each level for a step, and drops the rest without a word.
const MOST: usize = 10;

pub fn write(out: &mut dyn Write, report: &Report, _: &Sources) -> Result<()> {
    let (shown, hidden) = report.foremost_survivors(MOST);
    for entry in shown.iter().map(|it| &report.mutants[*it]) {
        let title = property(&format!("Surviving mutant ({})", entry.operators.join(", ")));
        let message = data(&super::message(entry));
        writeln!(out, "::warning {},title={title}::{message}", place(report, entry))?;
    }
    for entry in report.having(Verdict::Error).take(MOST) {
        let message = data(&super::failure(entry, &super::in_backticks));
        writeln!(out, "::error {},title=Peaberry::{message}", place(report, entry))?;
    }
    if hidden > 0 {
        let all = MOST + hidden;
        writeln!(
            out,
            "::notice title=Peaberry::{MOST} of {all} survivors are marked. The report has them all."
        )?;
    }
    Ok(())
}

fn place(report: &Report, entry: &Entry) -> String {
    let Entry { line, end_line, column, .. } = *entry;
    let file = property(&super::path(report, entry));
    // GitHub takes columns only within one line.
    let columns = (line == end_line).then(|| {
        format!(",col={column},endColumn={}", column.max(entry.end_column.saturating_sub(1)))
    });
    format!("file={file},line={line},endLine={end_line}{}", columns.unwrap_or_default())
}

/// A command ends with its line, so text without line breaks can start no other.
fn data(text: &str) -> String {
    visible(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
