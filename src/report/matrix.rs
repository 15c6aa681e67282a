//! `matrix.json`: which tests reach, and which kill, each mutant.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Report;
use crate::execute::Findings;

pub(super) const NAME: &str = "matrix.json";

#[derive(Deserialize, Default)]
pub struct Matrix {
    pub tests: BTreeSet<String>,
    mutants: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    id: String,
    reached_by: Vec<String>,
    killed_by: Vec<String>,
}

impl Matrix {
    pub fn of(report: &Report, findings: &Findings) -> Self {
        let rows = report.mutants.iter().zip(&findings.outcomes).map(|(entry, it)| Row {
            id: entry.id.clone(),
            reached_by: it.reached_by.clone(),
            killed_by: it.killed_by.clone(),
        });
        Self { tests: findings.tests.passing.clone(), mutants: rows.collect() }
    }

    pub(super) fn load(folder: &Path) -> Result<Self> {
        super::read_part(&folder.join(NAME))
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.tests.extend(other.tests);
        self.mutants.extend(other.mutants);
    }

    pub fn tests_that_kill_nothing(&self) -> Vec<&str> {
        let killers: HashSet<_> =
            self.mutants.iter().flat_map(|it| &it.killed_by).map(String::as_str).collect();
        // A failure in a class's set-up fails each of its tests.
        let kills = |test: &&str| {
            killers.contains(test)
                || test.split('#').next().is_some_and(|class| killers.contains(class))
        };
        self.tests.iter().map(String::as_str).filter(|test| !kills(test)).collect()
    }

    /// In the order of the report.
    pub(super) fn save(&self, folder: &Path, report: &Report) -> Result<()> {
        let by_id: HashMap<_, _> = self.mutants.iter().map(|it| (&it.id, it)).collect();
        let rows: Vec<_> = report.mutants.iter().filter_map(|it| by_id.get(&it.id)).collect();
        let matrix = json!({ "format": 1, "tests": self.tests, "tests_that_kill_nothing": self.tests_that_kill_nothing(), "mutants": rows });
        super::replace(&folder.join(NAME), |out| Ok(serde_json::to_writer(out, &matrix)?))
    }
}
