//! CSV in which users' text stays text: each row is one line, and no cell is a formula.

use std::io::Write;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::plain::{cut, visible};

/// A cell of Excel holds 32,767 UTF-16 units, and a character may take two.
const LONGEST_CELL: usize = 16_000;

/// Where a spreadsheet would see a formula start. In many locales it splits cells at semicolons.
static FORMULA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|;)([\s"]*[=+\-@＝＋－＠])"#).expect("it is tested"));

pub fn write<const N: usize>(
    out: &mut dyn Write,
    header: [&str; N],
    rows: impl Iterator<Item = [impl AsRef<str>; N]>,
) -> Result<()> {
    write_ending_with(csv::Terminator::Any(b'\n'), out, header, rows)
}

pub fn write_for_excel<const N: usize>(
    out: &mut dyn Write,
    header: [&str; N],
    rows: impl Iterator<Item = [impl AsRef<str>; N]>,
) -> Result<()> {
    // Without a byte order mark, Excel does not read UTF-8.
    write!(out, "\u{feff}")?;
    write_ending_with(csv::Terminator::CRLF, out, header, rows)
}

fn write_ending_with<const N: usize>(
    end: csv::Terminator,
    out: &mut dyn Write,
    header: [&str; N],
    rows: impl Iterator<Item = [impl AsRef<str>; N]>,
) -> Result<()> {
    let mut table = csv::WriterBuilder::new().terminator(end).from_writer(out);
    table.write_record(header)?;
    for row in rows {
        for value in &row {
            let mut text = visible(value.as_ref());
            if text.contains(['\n', '\t']) {
                text = text.replace(['\n', '\t'], " ").into();
            }
            // Asking first spares nearly all cells the cost of captures.
            if FORMULA.is_match(&text) {
                text = FORMULA.replace_all(&text, "$1'$2").into_owned().into();
            }
            table.write_field(&*cut(&text, LONGEST_CELL))?;
        }
        table.write_record(None::<&str>)?;
    }
    Ok(table.flush()?)
}
