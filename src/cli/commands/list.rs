//! `peaberry list`

use std::io::{BufWriter, Write};

use anyhow::Result;

use crate::cli::ListFormat;
use crate::cli::choice::Choice;
use crate::cli::display::printable;
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::report::Entry;

pub fn list(options: Options, format: ListFormat) -> Result<()> {
    let options = options.resolve()?;
    let choice = Choice::of(&options)?;
    let (_, report) = choice.make(&Session::open(&options, choice.needs_tests())?)?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    match format {
        ListFormat::Json => report.write(&mut out)?,
        ListFormat::Text => {
            report.mutants.iter().try_for_each(|entry| writeln!(out, "{}", line(entry)))?
        }
    }
    Ok(out.flush()?)
}

pub fn line(entry: &Entry) -> String {
    let reason = entry
        .reason
        .as_ref()
        .filter(|_| entry.verdict.is_none())
        .map(|it| format!(" (ignored: {it})"))
        .unwrap_or_default();
    printable(&format!(
        "{} {}:{} [{}] {}{reason}",
        entry.id,
        entry.file,
        entry.line,
        entry.operators.join(", "),
        entry.description
    ))
}
