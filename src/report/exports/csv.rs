//! A table of all mutants, for spreadsheets.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;

use crate::report::{Entry, Report, Sources, table};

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
    let rows = report.mutants.iter().map(|entry| COLUMNS.map(|it| it.1(entry)));
    table::write_for_excel(out, COLUMNS.map(|it| it.0), rows)
}
