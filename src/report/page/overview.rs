//! `index.html`: the scores, the notices and the list of files, with the page's style and program.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use askama::Template;
use serde::Serialize;

use super::flow::{self, Step};
use super::text::{counted, number, visible};
use crate::execute::{LeftOut, Stage, Verdict};
use crate::operators;
use crate::report::wording::{STAGES, percent};
use crate::report::{Entry, Report, Summary};

const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/parts.css"),
    include_str!("assets/overview.css"),
    include_str!("assets/details.css"),
    include_str!("assets/source.css"),
);

/// They share one scope, since a page on disk cannot import modules.
const PROGRAM: &str = concat!(
    include_str!("assets/common.js"),
    include_str!("assets/filters.js"),
    include_str!("assets/tables.js"),
    include_str!("assets/diff.js"),
    include_str!("assets/details.js"),
    include_str!("assets/source.js"),
    include_str!("assets/file.js"),
    include_str!("assets/main.js"),
);

/// In the order in which they call for attention.
const VERDICTS: [(Verdict, &str); 6] = [
    (Verdict::Survived, "Survived"),
    (Verdict::Error, "In error"),
    (Verdict::Killed, "Killed"),
    (Verdict::Timeout, "Timed out"),
    (Verdict::Equivalent, "Equivalent"),
    (Verdict::Ignored, "Ignored"),
];

#[derive(Template)]
#[template(path = "index.html", config = "src/report/page/askama.toml")]
pub struct Overview<'a> {
    report: &'a Report,
    /// The project's name, as far as the report tells it.
    project: String,
    extent: String,
    summary: Summary,
    /// The name, label and count of each verdict that occurs.
    verdicts: Vec<(String, &'static str, usize)>,
    notices: Vec<(&'static str, String)>,
    steps: Vec<Step>,
    needs_explain: bool,
    left_out: Vec<(String, Vec<String>)>,
    /// As JSON that can stand in a script element.
    contents: String,
}

/// What the page's program knows from the start.
#[derive(Serialize)]
pub struct Contents<'a> {
    files: Vec<FileRow<'a>>,
    modules: Vec<(&'a str, Tally)>,
    /// The address of the list of all mutants.
    index: String,
    verdicts: [(Verdict, &'static str); 6],
    stages: [(Stage, String); 6],
    /// Those that made a mutant, each with its summary.
    operators: Vec<(&'a str, &'static str)>,
}

#[derive(Serialize)]
pub struct FileRow<'a> {
    name: &'a str,
    module: &'a str,
    address: String,
    #[serde(flatten)]
    tally: Tally,
}

#[derive(Serialize)]
struct Tally {
    score: Option<f64>,
    percent: String,
    detected: usize,
    survived: usize,
    unscored: usize,
}

impl Tally {
    fn new(it: &Summary) -> Self {
        Self {
            score: it.score,
            percent: percent(it.score),
            detected: it.killed + it.timeout,
            survived: it.survived,
            unscored: it.equivalent + it.ignored + it.error,
        }
    }
}

impl<'a> FileRow<'a> {
    /// The entries are those of one file, which has some.
    pub fn new(entries: &[&'a Entry], address: String) -> Self {
        let summary = Summary::of(&Vec::from_iter(entries.iter().copied().cloned()), None);
        let Entry { file, module, .. } = entries[0];
        Self { name: file, module, address, tally: Tally::new(&summary) }
    }
}

impl<'a> Contents<'a> {
    pub fn new(report: &'a Report, files: Vec<FileRow<'a>>, index: String) -> Self {
        let used: BTreeSet<_> = report.mutants.iter().flat_map(|it| &it.operators).collect();
        let summary =
            |name| operators::all().find(|it| it.name == name).map_or("", |it| it.summary);
        Self {
            files,
            modules: report.modules.iter().map(|(name, it)| (&**name, Tally::new(it))).collect(),
            index,
            verdicts: VERDICTS,
            stages: STAGES.map(|(stage, _)| (stage, flow::label(stage))),
            operators: used.into_iter().map(|name| (&**name, summary(name))).collect(),
        }
    }
}

impl<'a> Overview<'a> {
    pub fn new(report: &'a Report, contents: &Contents) -> Result<Self> {
        let summary = Summary::of(&report.mutants, report.sample);
        let count =
            |verdict| report.mutants.iter().filter(|it| it.verdict == Some(verdict)).count();
        let mut verdicts = VERDICTS;
        // The bar fills from the left with what is detected, as those of the files do.
        verdicts.sort_by_key(|it| !it.0.is_detected());
        let verdicts = verdicts.map(|(verdict, label)| (verdict.name(), label, count(verdict)));
        let project = match contents.modules[..] {
            [(name, _)] if name != "." => name,
            _ => report.folder.trim_end_matches('/'),
        };
        let is_open = |it: &Entry| matches!(it.stage, Some(Stage::Reached | Stage::Infected));
        Ok(Self {
            report,
            project: visible(project),
            extent: format!(
                "{} in {}",
                counted(report.mutants.len(), "mutant"),
                counted(contents.files.len(), "file")
            ),
            verdicts: verdicts.into_iter().filter(|it| it.2 > 0).collect(),
            notices: notices(report, &summary),
            summary,
            steps: flow::steps(&report.mutants),
            needs_explain: report.mutants.iter().any(|it| is_open(it) && it.explanation.is_none()),
            left_out: left_out(report),
            contents: serde_json::to_string(contents)?.replace('<', "\\u003c"),
        })
    }
}

/// What a reader must know before trusting the score.
fn notices(report: &Report, summary: &Summary) -> Vec<(&'static str, String)> {
    let mut notices = Vec::new();
    if report.mutants.is_empty() {
        let text = "There was nothing to test, so there is no score.";
        notices.push(("No mutants.", text.into()));
    } else if summary.score.is_none() {
        notices.push(("No score.", "No mutant was detected, and none survived.".into()));
    }
    if let Some(commit) = &report.merge_base {
        let commit: String = commit.chars().take(10).collect();
        let text = format!(
            "This run covers the lines changed since commit {commit}, and what changed tests reach."
        );
        notices.push(("Changes only.", text));
    }
    if let Some(it) = &report.shard {
        let text = format!(
            "This is shard {} of {}. Merge all shards for the score of the whole run.",
            it.number, it.count
        );
        notices.push(("One shard.", text));
    }
    if let Some(it) = report.sample {
        let interval = summary.score_interval.map(|[low, high]| {
            format!(" With 95% confidence, the score of all is from {low:.1}% to {high:.1}%.")
        });
        let (size, all) = (number(it.size), counted(it.population, "mutant"));
        let text = format!("The run drew {size} of {all}.{}", interval.unwrap_or_default());
        notices.push(("A sample.", text));
    }
    let targets = report.options["target"].as_array().into_iter().flatten();
    let targets: Vec<_> = targets.filter_map(|it| it.as_str()).collect();
    if !targets.is_empty() {
        let text = format!("Mutants were made in {}.", visible(&targets.join(", ")));
        notices.push(("Chosen code only.", text));
    }
    if summary.error > 0 {
        let failed = counted(summary.error, "mutant");
        notices.push(("Incomplete.", format!("Peaberry failed to test {failed}.")));
    }
    notices
}

/// Lists of names, each under its reason.
fn left_out(report: &Report) -> Vec<(String, Vec<String>)> {
    let names = |tests: &[LeftOut]| tests.iter().map(|it| visible(&it.name)).collect::<Vec<_>>();
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for it in &report.not_mutated {
        files.entry(format!("Not mutated, as {}", it.reason)).or_default().push(visible(&it.file));
    }
    let tests = [
        ("Flaky tests".to_owned(), names(&report.flaky_tests)),
        ("Tests that fail with no mutant".to_owned(), names(&report.failing_tests)),
    ];
    tests.into_iter().chain(files).filter(|it| !it.1.is_empty()).collect()
}
