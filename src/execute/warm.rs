//! The fast way to judge a mutant: switched on in a worker that is already warm.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;

use super::judge::{Case, Detection, Judge};
use super::knowledge::Standing;
use super::suite::UnitId;
use super::trial::{Armed, Order, Place, Trouble};

/// Most mutants fall to their first test. Each later batch is this many times larger.
const GROWTH: usize = 3;

/// How often a test has to pass before its first kill counts, as far as that fits in this time.
const FIRST_KILL_CONTROLS: RangeInclusive<u32> = 1..=4;
const CONTROL_FOR: Duration = Duration::from_secs(1);

/// A test that loops for long is put off, since another may fail at once. Each one that is put off
/// has used this share of its budget, and after so many the first gets it all.
const HASTY_SHARE: u64 = 200;
const MOST_PUT_OFF: usize = 20;

impl Judge<'_, '_> {
    /// Returns false if only fresh state can show that no more tests fail.
    pub fn try_warm(&mut self, case: &mut Case) -> Result<bool> {
        let suite = self.suite;
        let is_warm =
            |unit: &UnitId| case.plan.suits_warm_worker(suite.class_of(*unit), &self.knowledge());
        let (mut rest, fresh_only): (Vec<_>, Vec<_>) =
            case.plan.suspects.iter().copied().partition(is_warm);
        if self.context.settings.matrix {
            rest = rest
                .into_iter()
                .flat_map(|unit| self.apart(unit))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
        }
        let is_isolated = self.station.floor.isolates_classes();
        if is_isolated {
            // Each change of class costs a JVM.
            let classes: Vec<_> = rest.iter().map(|it| suite.class_of(*it)).collect();
            rest.sort_by_cached_key(|unit| {
                classes.iter().position(|it| *it == suite.class_of(*unit))
            });
        }
        let mut is_settled =
            fresh_only.is_empty() && rest.iter().all(|it| suite.is_repeatable(*it));
        // Classes in which the mutant may pass something on to tests that never reach it.
        let mut entangled = BTreeSet::new();

        let reaching = self.reaching_time(case);
        let (mut size, mut put_off) = (1, Vec::new());
        let mut is_hasty = !self.context.settings.matrix && !is_isolated && rest.len() > 1;
        while !self.is_done(case) {
            if is_hasty && (rest.is_empty() || put_off.len() == MOST_PUT_OFF) {
                (is_hasty, size) = (false, 1);
                rest.splice(..0, put_off.drain(..));
            }
            if rest.is_empty() {
                break;
            }
            let can_join =
                |unit: &&UnitId| !is_isolated || suite.class_of(**unit) == suite.class_of(rest[0]);
            let count = rest.iter().take(size).take_while(can_join).count();
            let batch: Vec<_> = rest.drain(..count).collect();
            let mut order = self.order(Place::Warm, &case.armed, &batch, reaching);
            if is_hasty {
                let step = &mut order.steps[0];
                step.loop_limit = (step.loop_limit / HASTY_SHARE).max(step.unwatched_loops);
            }
            let (trial, detections) = self.run(&order, &batch)?;
            if let Some(slow) =
                detections.iter().find(|it| is_hasty && matches!(it.trouble, Trouble::Runaway))
            {
                let holds_it = |it: &UnitId| [slow.unit, suite.class_of(slow.unit)].contains(it);
                let (before, after) = batch.split_at(batch.iter().position(holds_it).unwrap_or(0));
                put_off.push(after[0]);
                rest.splice(..0, [&after[1..], before].concat());
                size = 1;
                continue;
            }
            let touched = trial.files != 0 || trial.ran.iter().any(|it| it.touched_state);
            let entangles = |unit: &&UnitId| {
                touched
                    || suite.units[**unit].is_stateful
                    || suite.units[suite.class_of(**unit)].is_ordered
            };
            entangled.extend(batch.iter().filter(entangles).map(|unit| suite.class_of(*unit)));
            is_settled &= !detections.is_empty()
                || !trial.left_mark && trial.ran.iter().all(|it| it.in_force);
            is_settled &= self.confirm_all(case, detections, batch.len() == 1)?;
            size = size.saturating_mul(if self.context.settings.matrix { 1 } else { GROWTH });
        }
        for class in entangled {
            if is_settled && case.detections.is_empty() {
                is_settled = self.leaves_no_trace(case, class)?;
            }
        }
        Ok(is_settled)
    }

    /// A class's methods one by one where they can run so, since each needs its own result.
    fn apart(&self, unit: UnitId) -> Vec<UnitId> {
        let can_split = self.knowledge().standing(self.suite.class_of(unit)) == Standing::ByMethod;
        if can_split { self.suite.methods(unit).collect() } else { vec![unit] }
    }

    /// Runs a class whole, with the mutant and without, and compares what the two leave behind.
    fn leaves_no_trace(&mut self, case: &mut Case, class: UnitId) -> Result<bool> {
        let mut left = Vec::new();
        for armed in [case.armed.clone(), Armed::Nothing] {
            let order = Order {
                wants_digest: true,
                ..self.order(Place::Warm, &armed, &[class], self.reaching_time(case))
            };
            let (trial, detections) = self.run(&order, &[class])?;
            if !detections.is_empty() {
                // A method that fails only in company is left for fresh state to judge.
                return Ok(left.is_empty() && self.confirm_all(case, detections, false)?);
            }
            left.push((trial.ran[0].digest, trial.files, trial.left_mark));
        }
        Ok(left[0] == left[1])
    }

    /// Returns whether each detection that was looked at held.
    fn confirm_all(
        &mut self,
        case: &mut Case,
        detections: Vec<Detection>,
        ran_by_itself: bool,
    ) -> Result<bool> {
        let mut all_held = true;
        for detection in detections {
            if self.is_done(case) {
                break;
            }
            let confirmed = match detection.trouble {
                Trouble::Hung | Trouble::Died(_) => {
                    self.confirm_fresh(case, Place::NewJvm, &detection)?
                }
                _ => self.confirm_warm(case, detection, ran_by_itself)?,
            };
            all_held &= confirmed.is_some();
            case.detections.extend(confirmed);
        }
        Ok(all_held)
    }

    /// A kill needs the test to pass without the mutant in this very JVM, and then to fail again.
    fn confirm_warm(
        &mut self,
        case: &Case,
        detection: Detection,
        ran_by_itself: bool,
    ) -> Result<Option<Detection>> {
        let unit = self.runnable(detection.unit);
        let is_proven = {
            let knowledge = self.knowledge();
            knowledge.kills.contains_key(&detection.unit)
                && !knowledge.serial.contains(&self.suite.class_of(unit))
        };
        let controls =
            if is_proven { 1 } else { self.repeats_within(unit, CONTROL_FOR, FIRST_KILL_CONTROLS) };
        self.alone(|judge| {
            for _ in 0..controls {
                if !judge.control(Place::Warm, unit)?.is_empty() {
                    return judge.investigate(unit).map(|()| None);
                }
            }
            // A count needs no second look, unless another worker could have caused it.
            if matches!(detection.trouble, Trouble::Runaway | Trouble::Overrun)
                && !judge.station.floor.can_collide()
            {
                return Ok(Some(detection));
            }
            let (_, again) = judge.run(
                &judge.order(Place::Warm, &case.armed, &[unit], judge.reaching_time(case)),
                &[unit],
            )?;
            let repeated = again.into_iter().find(|it| {
                it.unit == detection.unit
                    && matches!(
                        it.trouble,
                        Trouble::Failed(_) | Trouble::Runaway | Trouble::Overrun
                    )
            });
            if repeated.is_none() && (ran_by_itself || judge.station.has_sole_turn()) {
                judge.investigate(unit)?;
            }
            Ok(repeated)
        })
    }
}
