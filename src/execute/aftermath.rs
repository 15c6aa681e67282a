//! Whether a mutant that passes its own tests leaves anything behind that other tests could notice.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::case::Case;
use super::judge::Judge;
use super::suite::{SLOW_TEST, UnitId};
use super::trial::{Armed, Order, Place, Trial};

/// Hashes of the static state after each class and of the files, and whether a mark stayed.
#[derive(PartialEq, Eq, Hash)]
struct Aftermath(Vec<i64>, u64, bool);

impl Aftermath {
    fn of(trial: &Trial) -> Self {
        Self(trial.ran.iter().map(|it| it.digest).collect(), trial.files, trial.left_mark)
    }
}

#[derive(Default)]
pub struct Comparisons {
    unmutated: HashSet<Aftermath>,
    /// The usual time of the runs that settled nothing, and of the runs of the suite that were spared.
    wasted: Duration,
    saved: Duration,
}

impl Judge<'_, '_> {
    /// Runs classes whole, and tells whether that settles the case: a test fails, or they leave
    /// what they do with no mutant.
    pub fn leaves_no_trace(
        &mut self,
        case: &mut Case,
        place: Place,
        classes: &[UnitId],
    ) -> Result<bool> {
        let suite = self.suite;
        let cost = suite.usual(classes.iter().copied());
        let gain = suite.time;
        // Tests with threads may never leave the same state twice.
        let is_futile = self.comparisons(classes, |it| it.wasted > it.saved + gain);
        // Where they are most of the suite, all of it costs less than they and a control may.
        let is_most = place == Place::Warm && cost > SLOW_TEST.max(gain / 2);
        if is_futile || is_most || classes.iter().any(|it| suite.units[*it].is_long) {
            return Ok(false);
        }
        let order = |judge: &Self, armed: &Armed| Order {
            wants_digest: true,
            ..judge.order(place, armed, classes, judge.reaching_time(case))
        };
        let (mutated, unmutated) = (order(self, &case.armed), order(self, &Armed::Nothing));
        let (trial, detections) = self.run(&mutated, classes)?;
        if !detections.is_empty() {
            // A method that fails only in company is left for fresh state to judge.
            return self.confirm_all(case, place, detections, false);
        }
        let left = Aftermath::of(&trial);
        let mut runs = 1;
        if !self.comparisons(classes, |it| it.unmutated.contains(&left)) {
            let (control, detections) = self.run(&unmutated, classes)?;
            let usual = detections.is_empty().then(|| Aftermath::of(&control));
            self.comparisons(classes, |it| it.unmutated.extend(usual));
            runs += 1;
        }
        let is_alike = self.comparisons(classes, |it| {
            let is_alike = it.unmutated.contains(&left);
            if is_alike {
                it.saved += gain;
            } else {
                it.wasted += runs * cost;
            }
            is_alike
        });
        Ok(is_alike && trial.ran.iter().any(|it| it.in_force))
    }

    fn comparisons<T>(&self, classes: &[UnitId], work: impl FnOnce(&mut Comparisons) -> T) -> T {
        work(self.knowledge().aftermaths.entry(classes.to_vec()).or_default())
    }
}
