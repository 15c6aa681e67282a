//! The report in the formats that other tools read. Each has a file.

mod annotations;
mod code_quality;
mod csv;
mod pit;
mod sarif;
mod stryker;
mod summary;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::plain::{cut, visible};
use super::wording::{Quote, advice, finding, prose, short};
use super::{Entry, Report, Sources};

type Format = fn(&mut dyn Write, &Report, &Sources) -> Result<()>;

const FORMATS: [(&str, Format); 7] = [
    ("mutations.xml", pit::write),
    ("mutation-report.json", stryker::write),
    ("gl-code-quality-report.json", code_quality::write),
    ("peaberry.sarif", sarif::write),
    ("github-annotations.txt", annotations::write),
    ("summary.md", summary::write),
    ("mutants.csv", csv::write),
];

/// In characters. It keeps 5,000 results well under the 10 MB that GitHub takes of SARIF.
const LONGEST_MESSAGE: usize = 1000;

pub(super) fn save(folder: &Path, report: &Report, sources: &Sources) -> Result<()> {
    FORMATS.iter().try_for_each(|(name, write)| {
        super::replace(&folder.join(name), |out| write(out, report, sources))
    })
}

/// From the top of the repository, as forges want it.
fn path(report: &Report, entry: &Entry) -> String {
    format!("{}{}", report.folder, entry.file)
}

/// Like the id, but two projects in one repository do not share it.
fn fingerprint(report: &Report, entry: &Entry) -> String {
    match report.folder.is_empty() {
        true => entry.id.clone(),
        false => Report::hash(format!("{}{}", report.folder, entry.id).as_bytes()),
    }
}

/// For formats in which a mutant has just one operator.
fn operator(entry: &Entry) -> &str {
    entry.operators.first().map_or("", String::as_str)
}

/// Why a survivor lives, and what would kill it.
fn diagnosis(entry: &Entry, quote: Quote) -> String {
    let test = entry.suggestion.as_ref();
    let test = test.map(|it| format!("The suggested test {} kills it.", quote(short(&it.test))));
    match test.or_else(|| advice(entry, quote)) {
        Some(remedy) => format!("{} {remedy}", finding(entry, quote)),
        None => finding(entry, quote),
    }
}

fn in_backticks(text: &str) -> String {
    format!("`{text}`")
}

/// All that there is to say of a survivor, as plain text.
fn message(entry: &Entry) -> String {
    let Entry { id, description, .. } = entry;
    let text = format!("Mutant {id} survived: {description}. {}", diagnosis(entry, &in_backticks));
    cut(&visible(&text), LONGEST_MESSAGE).into_owned()
}

/// Why a mutant is an error.
fn failure(entry: &Entry, quote: Quote) -> String {
    let reason = cut(entry.reason.as_deref().unwrap_or_default(), LONGEST_MESSAGE);
    format!("Mutant {} has no verdict: {}.", entry.id, prose(&reason, quote))
}
