//! SARIF 2.1.0, within what GitHub's code scanning takes: a result for each survivor.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::execute::Verdict;
use crate::operators;
use crate::report::{Entry, Report, Sources};

/// GitHub keeps this many of a run, by its own choice, and refuses a file with five times as many.
const MOST_RESULTS: usize = 5000;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(out: &mut dyn Write, report: &Report, _: &Sources) -> Result<()> {
    let (shown, hidden) = report.foremost_survivors(MOST_RESULTS);
    let shown = || shown.iter().map(|it| &report.mutants[*it]);
    let rules: BTreeSet<_> = shown().map(super::operator).collect();
    let errors = report.having(Verdict::Error).count();
    let notes = [
        (hidden, "warning", "Survivors that are only in report.json"),
        (errors, "error", "Mutants that have no verdict"),
    ];
    let notes = notes.iter().filter(|it| it.0 > 0).map(|(count, level, what)| {
        json!({ "level": level, "message": { "text": format!("{what}: {count}.") } })
    });
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Peaberry",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules.into_iter().map(rule)),
            } },
            // An upload replaces the alerts of its own category, so each project needs one.
            "automationDetails": { "id": format!("peaberry/{}", report.folder) },
            "invocations": [{
                "executionSuccessful": errors == 0,
                "toolExecutionNotifications": Value::from_iter(notes),
            }],
            "columnKind": "utf16CodeUnits",
        }],
    });
    log["runs"][0]["results"] = shown().map(|it| result(report, it)).collect();
    Ok(serde_json::to_writer(out, &log)?)
}

fn rule(name: &str) -> Value {
    let operator = operators::all().find(|it| it.name == name);
    let summary = operator.map_or("Makes a change that was written by hand.", |it| it.summary);
    json!({
        "id": name,
        "shortDescription": { "text": format!("Surviving mutant: {name}") },
        "fullDescription": { "text": summary },
        "help": { "text": format!(
            "No test fails when the code is changed in this way. Write one that does, or let `peaberry suggest` look for it. If the change is harmless, accept it with the comment `// peaberry ignore {name}: reason`."
        ) },
        "defaultConfiguration": { "level": "warning" },
    })
}

fn result(report: &Report, entry: &Entry) -> Value {
    let uri = utf8_percent_encode(&super::path(report, entry), NOT_IN_A_PATH).to_string();
    json!({
        "ruleId": super::operator(entry),
        "level": "warning",
        "message": { "text": literal(&super::message(entry)) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
            "region": {
                "startLine": entry.line,
                "startColumn": entry.column,
                "endLine": entry.end_line,
                "endColumn": entry.end_column,
            },
        } }],
        // GitHub reads no other. A hash of just the line would make its mutants one alert.
        "partialFingerprints": {
            "primaryLocationLineHash": format!("{}:1", super::fingerprint(report, entry)),
        },
    })
}

/// In a message, `{0}` is a placeholder and `[a](b)` is a link.
fn literal(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}
