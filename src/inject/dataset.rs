//! `dataset.json`, and the index beside it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::execute::{Failure, LeftOut};
use crate::fault::usage;
use crate::report::{Shard, replace, table};

pub const FORMAT: u32 = 1;
pub const NAME: &str = "dataset.json";

/// A set of seeded bugs. Paths of patches, spectra and traces are relative to this file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Dataset {
    pub format: u32,
    /// A hash of the project, the options and Peaberry, by which an interrupted run knows its own work.
    pub run: String,
    pub project: Identity,
    /// The version of the JDK that ran the tests.
    pub jdk: String,
    pub seed: u64,
    /// By their keys in `peaberry.toml`.
    pub options: serde_json::Value,
    /// How many bugs were asked for.
    pub requested: usize,
    /// For a shard. Its places are those of its bugs in the seed's order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// How many mutants there were to draw from.
    pub mutants: usize,
    /// How many of those that were tried make no bug, by the reason.
    pub rejected: BTreeMap<String, usize>,
    /// The tests that are flaky, or fail with no bug. They were not run.
    pub left_out_tests: Vec<LeftOut>,
    /// In the order in which the seed draws them.
    pub bugs: Vec<Bug>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub name: String,
    /// A hash of its sources, resources and build files.
    pub fingerprint: String,
    /// Git's `HEAD`. The snapshot also holds what was not committed.
    pub commit: Option<String>,
    /// The ZIP file that holds the whole build.
    pub snapshot: String,
    /// Where the project lies in the snapshot, with a closing slash. Empty at the top.
    pub folder: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Bug {
    pub id: String,
    pub operators: Vec<String>,
    /// Whether it may cut a data dependency.
    pub strong: bool,
    pub description: String,
    /// `git apply` takes it in the project's folder.
    pub patch: String,
    pub root_cause: RootCause,
    pub failing_tests: Vec<Failure>,
    /// The folder of its spectra, in GZoltar's text format.
    pub spectra: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<Traces>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct RootCause {
    /// Relative to the project.
    pub file: String,
    pub class: String,
    pub method: String,
    pub fixed_lines: Vec<usize>,
    pub buggy_lines: Vec<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Traces {
    pub test: String,
    pub fixed: String,
    pub buggy: String,
    /// The first step, from 1, at which the two differ.
    pub first_difference: Option<usize>,
    /// Whether either hit the cap.
    pub truncated: bool,
}

impl Dataset {
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let bytes = std::fs::read(&path).map_err(|error| {
            usage!(
                "cannot read {}: {error}. Name the --out folder of an `inject` that has finished",
                path.display()
            )
        })?;
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let unreadable =
            |error| usage!("{} is not a data set that Peaberry can read: {error}", path.display());
        match serde_json::from_slice(&bytes).map_err(unreadable)? {
            Versioned { format: FORMAT } => serde_json::from_slice(&bytes).map_err(unreadable),
            Versioned { format } => {
                Err(usage!("{} has format {format}, which needs a newer Peaberry", path.display()))
            }
        }
    }

    /// The data set itself comes last, and so marks the folder as complete.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let schema = schemars::schema_for!(Self);
        replace(&folder.join("dataset.schema.json"), |out| {
            Ok(serde_json::to_writer_pretty(out, &schema)?)
        })?;
        let header = [
            "id",
            "operators",
            "strong",
            "file",
            "class",
            "method",
            "fixed_lines",
            "buggy_lines",
            "failing_tests",
            "first_failing_test",
            "description",
            "patch",
            "spectra",
        ];
        let rows = self.bugs.iter().map(|bug| {
            let (cause, lines) = (&bug.root_cause, |all: &[usize]| {
                Vec::from_iter(all.iter().map(usize::to_string)).join(" ")
            });
            [
                bug.id.clone(),
                bug.operators.join(" "),
                bug.strong.to_string(),
                cause.file.clone(),
                cause.class.clone(),
                cause.method.clone(),
                lines(&cause.fixed_lines),
                lines(&cause.buggy_lines),
                bug.failing_tests.len().to_string(),
                bug.failing_tests.first().map(|it| it.name.clone()).unwrap_or_default(),
                bug.description.clone(),
                bug.patch.clone(),
                bug.spectra.clone(),
            ]
        });
        replace(&folder.join("index.csv"), |out| table::write(out, header, rows))?;
        replace(&folder.join(NAME), |out| Ok(serde_json::to_writer_pretty(out, self)?))
    }
}
