//! `report.json`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Summary;
use crate::diagnose::{Diagnosis, Explanation, Specification};
use crate::execute::{Findings, LeftOut, Outcome, Stage, Verdict};
use crate::fault::usage;
use crate::mutant::{Mutants, NotMutated, find_id, unknown_id};

use crate::suggest::{self, Suggestion};
use crate::syntax::{Kind, Node};

const FORMAT: u32 = 1;
const NAME: &str = "report.json";

/// The record of a run of Peaberry. Later versions may add keys without a new `format`.
#[derive(Serialize, Deserialize, JsonSchema, Default)]
pub struct Report {
    #[schemars(extend("const" = FORMAT))]
    pub format: u32,
    /// The options that decide which mutants and tests there are, by their keys in `peaberry.toml`.
    #[serde(default)]
    pub options: serde_json::Value,
    /// A hash of the project's files, by which a stale report is known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    /// Where the project lies in its git repository, with a closing slash. Empty at the top.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
    /// The commit with which `--since` compared the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_base: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
    /// The same for each module, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub modules: BTreeMap<String, Summary>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_mutated: Vec<NotMutated>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flaky_tests: Vec<LeftOut>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing_tests: Vec<LeftOut>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub serial_tests: Vec<String>,
    /// A hash of each mutated file's bytes, to which the offsets apply.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    pub mutants: Vec<Entry>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy)]
pub struct Sample {
    pub size: usize,
    pub population: usize,
}

/// Which part of a run this is.
#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub count: usize,
    /// A hash that the shards of one run share.
    pub run: String,
    /// Where each of its mutants stands among those of the whole run.
    pub places: Vec<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Entry {
    /// It stays the same when other lines or methods change.
    #[schemars(pattern("^[0-9a-f]{16}$"))]
    pub id: String,
    /// Relative to the project.
    pub file: String,
    #[schemars(range(min = 1))]
    pub line: usize,
    /// Columns start at 1 and count UTF-16 units.
    #[serde(default)]
    pub column: usize,
    #[serde(default)]
    pub end_line: usize,
    /// Just past the last character.
    #[serde(default)]
    pub end_column: usize,
    /// `start` and `end` are byte offsets into the file as stored.
    pub start: usize,
    pub end: usize,
    pub original: String,
    pub replacement: String,
    pub description: String,
    #[serde(default)]
    pub module: String,
    /// The binary name.
    pub class: String,
    /// `<init>` for a constructor or an instance initialiser, and `<clinit>` for a static one.
    pub method: String,
    /// The JVM's descriptor of that method.
    #[serde(default)]
    pub descriptor: String,
    pub operators: Vec<String>,
    pub strong: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killed_by: Option<Vec<String>>,
    /// For a survivor, the first of the tests that reach it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    /// How many tests reach a survivor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reaching_tests: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specification: Option<Specification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<Suggestion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_test_because: Option<String>,
}

impl Entry {
    pub fn settle(&mut self, outcome: suggest::Outcome) {
        self.no_test_because = None;
        match outcome {
            suggest::Outcome::Killed(suggestion) => self.suggestion = Some(suggestion),
            suggest::Outcome::Equivalent(argument) => self.record(Diagnosis::Equivalent(argument)),
            suggest::Outcome::Left(why) => self.no_test_because = Some(why.into()),
        }
    }

    pub fn record(&mut self, diagnosis: Diagnosis) {
        match diagnosis {
            Diagnosis::Equivalent(argument) => {
                (self.verdict, self.reason) = (Some(Verdict::Equivalent), Some(argument));
                (self.stage, self.specification, self.explanation) = (None, None, None);
            }
            Diagnosis::Open { stage, specification, explanation } => {
                (self.stage, self.specification, self.explanation) =
                    (stage, Some(*specification), Some(*explanation));
            }
        }
    }
}

impl Report {
    /// The mutants, without verdicts.
    pub fn listing(mutants: &Mutants, options: serde_json::Value) -> Self {
        let mut descriptors = HashMap::new();
        let entries = mutants.all.iter().map(|mutant| {
            let (file, node, edit) =
                (&mutants.files[mutant.file], mutants.node(mutant), &mutant.edit);
            let source = &file.tree.source;
            // An annotation of a top-level class is in no member.
            let mut around = node.ancestors().take_while(|_| node.class_name().is_empty());
            let class = around.find(|it| it.kind() == Kind::Class).and_then(Node::symbol);
            let descriptor = node.described_by().map_or("()V".into(), |it| {
                descriptors.entry((mutant.file, it.id)).or_insert_with(|| it.descriptor()).clone()
            });
            Entry {
                id: mutant.id.clone(),
                file: file.name.clone(),
                line: source.line_of(edit.span.start),
                column: source.column_of(edit.span.start),
                end_line: source.line_of(edit.span.end),
                end_column: source.column_of(edit.span.end),
                start: source.stored_offset(edit.span.start),
                end: source.stored_offset(edit.span.end),
                original: source.text[edit.span.clone()].to_owned(),
                replacement: edit.text.clone(),
                description: edit.description.clone(),
                module: file.module_name.clone(),
                class: class.map_or(node.class_name(), |it| &it.class).to_owned(),
                method: node.method_name().to_owned(),
                descriptor,
                operators: mutant.operators.iter().map(|it| it.to_string()).collect(),
                strong: mutant.strong,
                verdict: None,
                stage: None,
                reason: mutant.ignored.clone(),
                killed_by: None,
                reached_by: Vec::new(),
                reaching_tests: None,
                specification: None,
                explanation: None,
                suggestion: None,
                no_test_because: None,
            }
        });
        let sample =
            mutants.population.map(|population| Sample { size: mutants.all.len(), population });
        let files = mutants
            .files
            .iter()
            .map(|it| (it.name.clone(), Self::hash(&it.tree.source.encode(&it.tree.source.text))))
            .collect();
        Self {
            format: FORMAT,
            options,
            sample,
            files,
            mutants: entries.collect(),
            not_mutated: mutants.not_mutated.clone(),
            ..Self::default()
        }
    }

    pub fn hash(bytes: &[u8]) -> String {
        blake3::hash(bytes).to_hex()[..16].to_owned()
    }

    pub fn add_findings(&mut self, findings: &Findings) {
        for (entry, outcome) in self.mutants.iter_mut().zip(&findings.outcomes) {
            entry.verdict = Some(outcome.verdict);
            entry.stage = (outcome.verdict == Verdict::Survived).then_some(outcome.stage);
            entry.reason = outcome.reason.clone();
            entry.killed_by = Some(outcome.killed_by.clone());
            entry.reached_by = entry.stage.map_or(Vec::new(), |_| {
                outcome.reached_by.iter().take(Outcome::TESTS_NAMED).cloned().collect()
            });
            entry.reaching_tests = entry.stage.map(|_| outcome.reaching_tests);
        }
        self.flaky_tests = findings.tests.flaky.iter().cloned().collect();
        self.failing_tests = findings.tests.failing.iter().cloned().collect();
        self.serial_tests = findings.tests.serial.iter().cloned().collect();
        self.summarise();
    }

    pub fn having(&self, verdict: Verdict) -> impl Iterator<Item = &Entry> {
        self.mutants.iter().filter(move |it| it.verdict == Some(verdict))
    }

    /// For places with little room: the indices of the survivors to show, and how many that leaves.
    /// Each file gets its turn, and within a file the nearest misses come first.
    pub fn foremost_survivors(&self, most: usize) -> (Vec<usize>, usize) {
        let mut by_file: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (index, entry) in self.mutants.iter().enumerate() {
            if entry.verdict == Some(Verdict::Survived) {
                by_file.entry(&entry.file).or_default().push(index);
            }
        }
        let mut turns = Vec::new();
        for mut survivors in by_file.into_values() {
            survivors.sort_by_key(|it| Reverse(self.mutants[*it].stage));
            turns.extend(survivors.into_iter().enumerate());
        }
        turns.sort_by_key(|(turn, _)| *turn);
        let mut shown: Vec<_> = turns.iter().take(most).map(|(_, index)| *index).collect();
        shown.sort_by_key(|it| (&self.mutants[*it].file, self.mutants[*it].start));
        (shown, turns.len().saturating_sub(most))
    }

    /// The ids of the tests that judge no mutant.
    pub fn left_out(&self) -> Vec<String> {
        self.flaky_tests.iter().chain(&self.failing_tests).map(|it| it.id.clone()).collect()
    }

    /// The one id for each prefix.
    pub fn ids_starting_with(&self, prefixes: &[String]) -> Result<Vec<String>> {
        let known = self.mutants.iter().map(|it| &*it.id);
        let whole = |prefix: &String| {
            Ok(find_id(prefix, known.clone())?
                .ok_or_else(|| unknown_id(prefix, known.clone()))?
                .to_owned())
        };
        prefixes.iter().map(whole).collect()
    }

    pub fn summarise(&mut self) {
        self.summary = Some(Summary::of(&self.mutants, self.sample));
        let modules = self.mutants.chunk_by(|a, b| a.module == b.module);
        self.modules = modules.map(|it| (it[0].module.clone(), Summary::of(it, None))).collect();
    }

    pub fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        super::replace(&folder.join(NAME), |out| Ok(self.write(out)?))
    }

    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(NAME);
        let Ok(bytes) = std::fs::read(&path) else {
            return Ok(None);
        };
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(report) if report.format == FORMAT => Ok(Some(report)),
            Ok(report) => Err(usage!(
                "{} has format {}, which needs a newer Peaberry",
                path.display(),
                report.format
            )),
            Err(error) => Err(usage!(
                "{} is not a report that Peaberry can read: {error}. `peaberry run` writes a new one",
                path.display()
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;
    use schemars::transform::RestrictFormats;

    #[test]
    fn the_published_schema_is_current() {
        // Strict validators refuse formats that the standard lacks, such as `uint`.
        let settings =
            SchemaSettings::draft07().for_serialize().with_transform(RestrictFormats::default());
        let schema = settings.into_generator().into_root_schema_for::<super::Report>();
        let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");
        if std::env::var_os("PEABERRY_TEST_UPDATE").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == text,
            "run `PEABERRY_TEST_UPDATE=1 cargo test --lib schema`"
        );
    }
}
