//! The mutation-testing-report-schema, which Stryker's viewer and dashboard read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::execute::{Stage, Verdict};
use crate::report::plain::with_line_feeds;
use crate::report::{Entry, Report, Sources};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    schema_version: &'a str,
    thresholds: Value,
    framework: Value,
    files: BTreeMap<&'a str, File<'a>>,
    test_files: BTreeMap<&'a str, TestFile<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    language: &'a str,
    source: Cow<'a, str>,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: &'a str,
    mutator_name: &'a str,
    description: &'a str,
    replacement: Cow<'a, str>,
    location: Location,
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    killed_by: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    covered_by: Vec<String>,
}

#[derive(Serialize)]
struct Location {
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

#[derive(Serialize, Default)]
struct TestFile<'a> {
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    id: String,
    name: &'a str,
}

/// Tests go by numbers, since their names would make up most of the file.
#[derive(Default)]
struct Numbers<'a>(BTreeMap<&'a str, usize>);

impl<'a> Numbers<'a> {
    fn of(&mut self, tests: &'a [String]) -> Vec<String> {
        let number = |test: &'a String| {
            let next = self.0.len();
            self.0.entry(test).or_insert(next).to_string()
        };
        tests.iter().map(number).collect()
    }
}

pub fn write(out: &mut dyn Write, report: &Report, sources: &Sources) -> Result<()> {
    let (mut files, mut numbers) = (BTreeMap::new(), Numbers::default());
    for entry in &report.mutants {
        let file = files.entry(&*entry.file).or_insert_with(|| File {
            language: "java",
            source: with_line_feeds(sources.get(&entry.file).map_or("", |it| it)),
            mutants: Vec::new(),
        });
        file.mutants.push(mutant(entry, &mut numbers));
    }
    let mut test_files: BTreeMap<_, TestFile> = BTreeMap::new();
    for (test, number) in numbers.0 {
        let (class, name) = test.split_once('#').unwrap_or((test, test));
        test_files.entry(class).or_default().tests.push(Test { id: number.to_string(), name });
    }
    let document = Document {
        schema_version: "2",
        // They only choose the viewer's colours. These are Stryker's own.
        thresholds: json!({ "high": 80, "low": 60 }),
        framework: json!({ "name": "Peaberry", "version": env!("CARGO_PKG_VERSION") }),
        files,
        test_files,
    };
    Ok(serde_json::to_writer(out, &document)?)
}

fn mutant<'a>(entry: &'a Entry, numbers: &mut Numbers<'a>) -> Mutant<'a> {
    let status = match entry.verdict {
        Some(Verdict::Killed) => "Killed",
        Some(Verdict::Timeout) => "Timeout",
        Some(Verdict::Survived) if entry.stage == Some(Stage::Unreached) => "NoCoverage",
        Some(Verdict::Survived) => "Survived",
        Some(Verdict::Equivalent | Verdict::Ignored) => "Ignored",
        Some(Verdict::Error) => "RuntimeError",
        None => "Pending",
    };
    let status_reason = match entry.verdict {
        Some(Verdict::Survived) => Some(super::diagnosis(entry, &super::in_backticks)),
        Some(Verdict::Equivalent) => entry.reason.as_ref().map(|it| format!("Equivalent. {it}")),
        _ => entry.reason.clone(),
    };
    // The viewer would take the first few tests for all.
    let are_all_named = entry.reaching_tests == Some(entry.reached_by.len());
    Mutant {
        id: &entry.id,
        mutator_name: super::operator(entry),
        description: &entry.description,
        replacement: with_line_feeds(&entry.replacement),
        location: Location {
            start: Position { line: entry.line, column: entry.column },
            end: Position { line: entry.end_line, column: entry.end_column },
        },
        status,
        status_reason,
        killed_by: numbers.of(entry.killed_by.as_deref().unwrap_or_default()),
        covered_by: numbers.of(if are_all_named { &entry.reached_by } else { &[] }),
    }
}
