//! The picture of where mutants stop: a stream, from which survivors fall away at each of four steps.

use super::text::number;
use crate::execute::{Stage, Verdict};
use crate::report::Entry;
use crate::report::wording::{STAGES, stage_sentence};

/// Each step has its stage for the survivors that stop there, and some have one for those of which
/// it is not known.
const STEPS: [(&str, &str, Stage, Option<Stage>); 4] = [
    ("Reached", "A test runs the code", Stage::Unreached, None),
    ("Infected", "A value changes", Stage::Uninfected, Some(Stage::Reached)),
    ("Propagated", "A test could see it", Stage::Unpropagated, Some(Stage::Infected)),
    ("Revealed", "A test fails", Stage::Unrevealed, None),
];

/// The size of one step's drawing, and the height in it of all tested mutants.
pub const WIDTH: f64 = 280.0;
pub const HEIGHT: f64 = 150.0;
const FULL: f64 = 104.0;
/// So that one survivor among thousands can be seen.
const THINNEST: f64 = 1.5;
/// Between two branches of one step.
const GAP: f64 = 8.0;

pub struct Step {
    pub name: &'static str,
    pub meaning: &'static str,
    /// How many mutants are known to get this far.
    pub passed: String,
    /// Whether more may.
    pub is_open: bool,
    /// The height of the stream that goes on.
    pub height: f64,
    pub branches: Vec<Branch>,
}

pub struct Branch {
    pub stage: String,
    pub count: String,
    pub label: String,
    pub sentence: &'static str,
    /// Whether these survivors are known to stop here, and not later.
    pub is_certain: bool,
    /// In SVG's notation.
    pub path: String,
}

/// Whether a mutant gets through each step. None stands for not known.
pub fn progress(entry: &Entry) -> [Option<bool>; 4] {
    let (yes, no) = (Some(true), Some(false));
    let infects = entry.explanation.as_ref().is_some_and(|it| it.shows_infection()).then_some(true);
    match entry.stage {
        None => [entry.verdict.map(Verdict::is_detected); 4],
        Some(Stage::Unreached) => [no; 4],
        Some(Stage::Uninfected) => [yes, no, no, no],
        Some(Stage::Reached) => [yes, infects, None, no],
        Some(Stage::Infected) => [yes, yes, None, no],
        Some(Stage::Unpropagated) => [yes, infects, no, no],
        Some(Stage::Unrevealed) => [yes, yes, yes, no],
    }
}

/// A stage in a few words, which admit what is not known.
pub fn label(stage: Stage) -> String {
    let name = STAGES.iter().find(|it| it.0 == stage).map_or("", |it| it.1);
    let is_open = STEPS.iter().any(|it| it.3 == Some(stage));
    format!("{name}{}", if is_open { ", then unknown" } else { "" })
}

/// There are none if no mutant was tested.
pub fn steps(entries: &[Entry]) -> Vec<Step> {
    let is_tested =
        |it: &&Entry| it.stage.is_some() || it.verdict.is_some_and(Verdict::is_detected);
    let tested: Vec<_> = entries.iter().filter(is_tested).collect();
    let height = |count: usize| FULL * count as f64 / tested.len() as f64;
    let mut left = tested.len();
    let mut steps = Vec::new();
    for (at, (name, meaning, stops, unknown)) in STEPS.into_iter().enumerate() {
        let (mut branches, mut floor) = (Vec::new(), HEIGHT);
        for stage in [stops].into_iter().chain(unknown) {
            let count = tested.iter().filter(|it| it.stage == Some(stage)).count();
            if count == 0 {
                continue;
            }
            left -= count;
            let thickness = height(count).max(THINNEST);
            branches.push(Branch {
                stage: stage.name(),
                count: number(count),
                label: label(stage),
                sentence: stage_sentence(Some(stage)),
                is_certain: stage == stops,
                path: ribbon(height(left), floor - thickness, thickness),
            });
            floor -= thickness + GAP;
        }
        branches.reverse();
        let answers = || tested.iter().map(|it| progress(it)[at]);
        steps.push(Step {
            name,
            meaning,
            passed: number(answers().filter(|it| *it == Some(true)).count()),
            is_open: answers().any(|it| it.is_none()),
            height: height(left),
            branches,
        });
    }
    steps.retain(|_| !tested.is_empty());
    steps
}

/// A band that falls from one height to another, and ends short of the next step.
fn ribbon(from: f64, to: f64, thickness: f64) -> String {
    let (bend, level, end) = (WIDTH * 0.3, WIDTH * 0.6, WIDTH * 0.8);
    let (from_below, to_below) = (from + thickness, to + thickness);
    format!(
        "M0 {from:.1}C{bend} {from:.1} {bend} {to:.1} {level} {to:.1}H{end}V{to_below:.1}\
         H{level}C{bend} {to_below:.1} {bend} {from_below:.1} 0 {from_below:.1}Z"
    )
}
