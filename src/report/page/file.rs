//! What the page loads of one file and its mutants. `assets/types.d.ts` has the same shapes.

use std::collections::HashMap;

use serde::Serialize;

use super::flow::progress;
use super::highlight::{Line, highlight};
use super::text::{QUOTE, Sentence, visible};
use crate::execute::{Stage, Verdict};
use crate::report::Entry;
use crate::report::wording::{self, INEXACT, advice, cells, prose, short};

#[derive(Serialize)]
pub struct File<'a> {
    lines: Vec<Line>,
    /// Mutants refer to these by position, since a kill matrix repeats them often.
    tests: Vec<TestName>,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
struct TestName {
    short: String,
    full: String,
}

#[derive(Serialize)]
struct Mutant<'a> {
    id: &'a str,
    verdict: Verdict,
    stage: Option<Stage>,
    operators: &'a [String],
    method: String,
    description: Sentence,
    /// Line and column of its start, and of its end.
    span: [usize; 4],
    replacement: String,
    finding: Sentence,
    killers: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    study: Option<Study>,
}

/// What is known of a survivor, or of another mutant that was explained.
#[derive(Serialize)]
struct Study {
    progress: [Option<bool>; 4],
    reached_by: Vec<usize>,
    observed: Vec<(usize, [&'static str; 3])>,
    more_tests: usize,
    specification: Vec<(&'static str, Sentence)>,
    caveat: Option<&'static str>,
    advice: Option<Sentence>,
    suggestion: Option<Suggestion>,
    no_test_because: Option<String>,
}

#[derive(Serialize)]
struct Suggestion {
    test: String,
    file: String,
    code: Option<Vec<Line>>,
}

#[derive(Default)]
struct Tests<'a> {
    names: Vec<TestName>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Tests<'a> {
    fn place(&mut self, name: &'a str) -> usize {
        *self.places.entry(name).or_insert_with(|| {
            self.names.push(TestName { short: visible(short(name)), full: visible(name) });
            self.names.len() - 1
        })
    }
}

impl<'a> File<'a> {
    pub fn new(source: &str, entries: &[&'a Entry]) -> Self {
        let mut tests = Tests::default();
        let mutants = entries.iter().map(|it| Mutant::new(it, &mut tests)).collect();
        Self { lines: highlight(source), tests: tests.names, mutants }
    }
}

impl<'a> Mutant<'a> {
    fn new(entry: &'a Entry, tests: &mut Tests<'a>) -> Self {
        Self {
            id: &entry.id,
            verdict: verdict(entry),
            stage: entry.stage,
            operators: &entry.operators,
            method: method(entry),
            description: Sentence::of_prose(&entry.description),
            span: [entry.line, entry.column, entry.end_line, entry.end_column],
            replacement: visible(&entry.replacement),
            finding: finding(entry),
            killers: entry.killed_by.iter().flatten().map(|it| tests.place(it)).collect(),
            study: (entry.stage.is_some() || entry.explanation.is_some())
                .then(|| Study::new(entry, tests)),
        }
    }
}

impl Study {
    fn new<'a>(entry: &'a Entry, tests: &mut Tests<'a>) -> Self {
        let observed = entry.explanation.as_ref().filter(|it| !it.tests.is_empty());
        let reached_by = if observed.is_some() { &[][..] } else { &entry.reached_by };
        let unnamed = entry.reaching_tests.unwrap_or(0).saturating_sub(reached_by.len());
        let specification = entry.specification.as_ref();
        Self {
            progress: progress(entry),
            reached_by: reached_by.iter().map(|it| tests.place(it)).collect(),
            observed: observed
                .iter()
                .flat_map(|it| &it.tests)
                .map(|row| (tests.place(&row.test), cells(row)))
                .collect(),
            more_tests: observed.map_or(unnamed, |it| it.more_tests),
            specification: specification
                .iter()
                .flat_map(|it| wording::specification(it, QUOTE))
                .map(|(name, text)| (name, Sentence::new(&text)))
                .collect(),
            caveat: specification.filter(|it| !it.over_inputs).map(|_| INEXACT),
            advice: advice(entry, QUOTE).map(|it| Sentence::new(&it)),
            suggestion: entry.suggestion.as_ref().map(|it| Suggestion {
                test: visible(short(&it.test)),
                file: visible(&it.file),
                code: it.code.as_deref().map(highlight),
            }),
            no_test_because: entry.no_test_because.as_deref().map(visible),
        }
    }
}

/// A row in the list of all mutants. It has no keys, which would double the size of that list.
pub fn listed(entry: &Entry, file: usize) -> impl Serialize {
    let description = Sentence::of_prose(&entry.description);
    let Entry { id, line, stage, operators, .. } = entry;
    (id, file, line, verdict(entry), stage, operators, method(entry), description)
}

fn verdict(entry: &Entry) -> Verdict {
    entry.verdict.unwrap_or(Verdict::Ignored)
}

fn method(entry: &Entry) -> String {
    let separator = if entry.method.is_empty() { "" } else { "#" };
    visible(&format!("{}{separator}{}", short(&entry.class), entry.method))
}

fn finding(entry: &Entry) -> Sentence {
    let start = match verdict(entry) {
        Verdict::Killed => "The tests notice this change",
        Verdict::Timeout => "With this change the tests do not end, which counts as detected",
        Verdict::Ignored => "It was not tested, and is no part of the score",
        Verdict::Error => "Peaberry failed to test it, so it is no part of the score",
        Verdict::Survived | Verdict::Equivalent => {
            return Sentence::new(&wording::finding(entry, QUOTE));
        }
    };
    let reason = entry.reason.as_deref().map(|it| format!(": {}", prose(it, QUOTE)));
    Sentence::new(&format!("{start}{}.", reason.unwrap_or_default().trim_end_matches('.')))
}
