//! `matrix.json`: which tests reach, and which kill, each mutant.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Report;
use crate::execute::Findings;

const NAME: &str = "matrix.json";

pub fn tests_that_kill_nothing(findings: &Findings) -> Vec<&str> {
    let killers: HashSet<_> =
        findings.outcomes.iter().flat_map(|it| &it.killed_by).map(String::as_str).collect();
    // A failure in a class's set-up fails each of its tests.
    let kills = |test: &&str| {
        killers.contains(test)
            || test.split('#').next().is_some_and(|class| killers.contains(class))
    };
    findings.tests.iter().map(String::as_str).filter(|test| !kills(test)).collect()
}

pub fn save(folder: &Path, report: &Report, findings: &Findings) -> Result<()> {
    let rows = report.mutants.iter().zip(&findings.outcomes);
    let rows: Vec<_> = rows.map(|(entry, it)| json!({ "id": entry.id, "reached_by": it.reached_by, "killed_by": it.killed_by })).collect();
    let matrix = json!({ "format": 1, "tests": findings.tests, "tests_that_kill_nothing": tests_that_kill_nothing(findings), "mutants": rows });
    super::replace(&folder.join(NAME), |out| Ok(serde_json::to_writer(out, &matrix)?))
}

/// An earlier run's matrix would not match the new report.
pub fn remove(folder: &Path) {
    let _ = std::fs::remove_file(folder.join(NAME));
}
