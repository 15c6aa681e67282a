//! Counts and scores.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Entry, Sample};
use crate::execute::{Stage, Verdict};

/// The normal quantile for 95% confidence.
const Z: f64 = 1.959_964;

/// Scores are in percent, and absent where there is nothing to divide by.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub killed: usize,
    pub timeout: usize,
    pub survived: usize,
    pub equivalent: usize,
    pub ignored: usize,
    pub error: usize,
    pub score: Option<f64>,
    pub weak_score: Option<f64>,
    /// What the score will be once the suggested tests are added, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_with_suggestions: Option<f64>,
    /// For a sample: where the whole set's score lies, with 95% confidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_interval: Option<[f64; 2]>,
}

impl Summary {
    pub fn of(entries: &[Entry], sample: Option<Sample>) -> Self {
        let count = |verdict| entries.iter().filter(|it| it.verdict == Some(verdict)).count();
        let (killed, timeout, survived) =
            (count(Verdict::Killed), count(Verdict::Timeout), count(Verdict::Survived));
        let (detected, judged) = (killed + timeout, killed + timeout + survived);
        let is_infected = |it: &&Entry| {
            it.stage == Some(Stage::Infected)
                || it.stage.is_some()
                    && it.explanation.as_ref().is_some_and(|it| it.shows_infection())
        };
        let infected = entries.iter().filter(is_infected).count();
        let suggested = entries.iter().filter(|it| it.suggestion.is_some()).count();
        let percent = |part: usize| (judged > 0).then(|| 100.0 * part as f64 / judged as f64);
        Self {
            killed,
            timeout,
            survived,
            equivalent: count(Verdict::Equivalent),
            ignored: count(Verdict::Ignored),
            error: count(Verdict::Error),
            score: percent(detected),
            weak_score: percent(detected + infected),
            score_with_suggestions: percent(detected + suggested).filter(|_| suggested > 0),
            score_interval: sample
                .filter(|_| judged > 0)
                .map(|it| wilson_interval(detected, judged, it.population)),
        }
    }
}

/// Drawing without replacement makes a sample count for more the nearer it is to the whole.
fn wilson_interval(detected: usize, judged: usize, population: usize) -> [f64; 2] {
    let share = detected as f64 / judged as f64;
    let size = judged as f64 * (population - 1) as f64 / (population - judged) as f64;
    let margin = Z * (share * (1.0 - share) / size + Z * Z / (4.0 * size * size)).sqrt();
    [-margin, margin].map(|it| {
        (100.0 * (share + Z * Z / (2.0 * size) + it) / (1.0 + Z * Z / size)).clamp(0.0, 100.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons_and_narrows_near_the_whole() {
        let [low, high] = wilson_interval(80, 100, 100_000_000);
        assert_eq!(format!("{low:.2} {high:.2}"), "71.12 86.66");
        let [low, high] = wilson_interval(80, 100, 101);
        assert!(low > 79.0 && high < 81.0);
    }

    #[test]
    fn nothing_to_divide_by_gives_no_score() {
        assert_eq!(Summary::of(&[], None).score, None);
    }
}
