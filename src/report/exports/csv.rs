//! A table of all mutants, for spreadsheets.

use std::borrow::Cow;
use std::io::Write;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::report::plain::{cut, visible};
use crate::report::{Entry, Report, Sources};

/// A cell of Excel holds 32,767 UTF-16 units, and a character may take two.
const LONGEST_CELL: usize = 16_000;

/// Where a spreadsheet would see a formula start. In many locales it splits cells at semicolons.
static FORMULA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|;)([\s"]*[=+\-@＝＋－＠])"#).expect("it is tested"));

type Column = (&'static str, fn(&Entry) -> Cow<str>);

const COLUMNS: [Column; 17] = [
    ("id", |it| (&it.id).into()),
    ("module", |it| (&it.module).into()),
    ("file", |it| (&it.file).into()),
    ("line", |it| it.line.to_string().into()),
    ("column", |it| it.column.to_string().into()),
    ("class", |it| (&it.class).into()),
    ("method", |it| (&it.method).into()),
    ("operators", |it| it.operators.join(" ").into()),
    ("verdict", |it| it.verdict.map(|it| it.name()).unwrap_or_default().into()),
    ("stage", |it| it.stage.map(|it| it.name()).unwrap_or_default().into()),
    ("original", |it| (&it.original).into()),
    ("replacement", |it| (&it.replacement).into()),
    ("description", |it| (&it.description).into()),
    ("killed_by", |it| it.killed_by.as_deref().unwrap_or_default().join(" ").into()),
    ("reaching_tests", |it| it.reaching_tests.map(|it| it.to_string()).unwrap_or_default().into()),
    ("reason", |it| it.reason.as_deref().unwrap_or_default().into()),
    ("suggested_test", |it| it.suggestion.as_ref().map_or("", |it| &it.test).into()),
];

pub fn write(out: &mut dyn Write, report: &Report, _: &Sources) -> Result<()> {
    // Without a byte order mark, Excel does not read UTF-8.
    write!(out, "\u{feff}")?;
    let mut table = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    table.write_record(COLUMNS.map(|it| it.0))?;
    for entry in &report.mutants {
        for (_, value) in COLUMNS {
            let value = value(entry);
            let mut text = visible(&value);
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
