//! Reads both tools' reports, and finds the mutants that they judge differently.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

/// PIT knows no columns, so mutants are matched by source file, line and kind.
type Place = (String, u64, &'static str);

#[derive(Default)]
pub struct Verdicts(BTreeMap<Place, Vec<Verdict>>);

struct Verdict {
    detected: bool,
    text: String,
}

const KINDS: &[(&str, &str)] = &[
    ("ConditionalsBoundaryMutator", "conditional-boundary"),
    ("NegateConditionalsMutator", "negate-conditional"),
    ("MathMutator", "math"),
    ("IncrementsMutator", "increment"),
    ("InvertNegsMutator", "invert-negative"),
    ("VoidMethodCallMutator", "void-call"),
    ("BooleanTrueReturnValsMutator", "true-return"),
    ("BooleanFalseReturnValsMutator", "false-return"),
    ("PrimitiveReturnsMutator", "primitive-return"),
    ("EmptyObjectReturnValsMutator", "empty-return"),
    ("NullReturnValsMutator", "null-return"),
];

impl Verdicts {
    pub fn of_pit(report: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(report)?;
        let document = roxmltree::Document::parse(&text)?;
        let mut verdicts = Self::default();
        for mutation in document.descendants().filter(|it| it.has_tag_name("mutation")) {
            let field = |name| {
                mutation
                    .children()
                    .find(|it| it.has_tag_name(name))
                    .and_then(|it| it.text())
                    .unwrap_or_default()
            };
            let mutator = field("mutator").rsplit('.').next();
            let (_, kind) = KINDS
                .iter()
                .find(|(name, _)| Some(*name) == mutator)
                .context("unknown PIT mutator")?;
            let status = mutation.attribute("status").unwrap_or_default();
            let place = (field("sourceFile").to_owned(), field("lineNumber").parse()?, *kind);
            verdicts.0.entry(place).or_default().push(Verdict {
                detected: mutation.attribute("detected") == Some("true"),
                text: format!("{status} ({})", field("description")),
            });
        }
        Ok(verdicts)
    }

    pub fn of_peaberry(report: &Path) -> Result<Self> {
        let report: serde_json::Value = serde_json::from_slice(&std::fs::read(report)?)?;
        let mut verdicts = Self::default();
        for mutant in report["mutants"].as_array().context("no mutants")? {
            let field = |name: &str| mutant[name].as_str().unwrap_or_default();
            let operators = mutant["operators"].as_array().context("no operators")?;
            let (_, kind) = KINDS
                .iter()
                .find(|(_, name)| operators.contains(&(*name).into()))
                .context("not a `pit` mutant")?;
            let file = field("file").rsplit('/').next().unwrap_or_default();
            let place = (file.to_owned(), mutant["line"].as_u64().context("no line")?, *kind);
            verdicts.0.entry(place).or_default().push(Verdict {
                detected: matches!(field("verdict"), "killed" | "timeout"),
                text: format!("{} {} ({})", field("verdict"), field("id"), field("description")),
            });
        }
        Ok(verdicts)
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    pub fn print_differences_from(&self, pit: &Self) {
        let detected = |verdicts: &[Verdict]| verdicts.iter().filter(|it| it.detected).count();
        let (mut shared, mut differing) = (0, 0);
        for (place, ours) in &self.0 {
            let Some(theirs) = pit.0.get(place).filter(|theirs| theirs.len() == ours.len()) else {
                continue;
            };
            shared += ours.len();
            if detected(ours) != detected(theirs) {
                differing += detected(ours).abs_diff(detected(theirs));
                println!("{}:{} {}", place.0, place.1, place.2);
                theirs.iter().for_each(|it| println!("  PIT       {}", it.text));
                ours.iter().for_each(|it| println!("  Peaberry  {}", it.text));
            }
        }
        println!("Both tools make {shared} mutants and judge {differing} of them differently.");
    }
}
