//! The fast way to judge a mutant: switched on in a worker that is already warm.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;

use super::case::{Case, Doubt};
use super::judge::{Detection, Judge};
use super::knowledge::Standing;
use super::suite::{SLOW_TEST, Unit, UnitId};
use super::trial::{Place, Trouble};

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
    /// Gives what is needed to show that no more tests fail.
    pub fn try_warm(&mut self, case: &mut Case) -> Result<Doubt> {
        let suite = self.suite;
        // Classes in which the mutant may pass something on to tests that never reach it.
        let mut entangled = BTreeSet::new();
        let mut in_contexts = BTreeSet::new();
        let (mut batched, mut is_settled) = (Vec::new(), true);
        for unit in case.plan.suspects.iter().copied() {
            let (class, test) = (suite.class_of(unit), &suite.units[unit]);
            if test.is_long || !case.plan.suits_warm_worker(class, &self.knowledge()) {
                is_settled = false;
            } else if suite.contexts.repeat(unit) {
                in_contexts.extend(suite.contexts.company(class).into_iter().flatten());
                batched.extend((!case.plan.runs_once_per_context).then_some(unit));
            } else {
                is_settled &= suite.is_repeatable(unit);
                // Its class has to run whole in any case.
                if test.is_stateful && test.usual > SLOW_TEST && !self.context.settings.matrix {
                    entangled.insert(class);
                } else {
                    batched.push(unit);
                }
            }
        }
        is_settled &= self.run_batches(case, batched, &mut entangled)?;
        for class in entangled.difference(&in_contexts) {
            if is_settled && case.detections.is_empty() {
                is_settled = self.leaves_no_trace(case, Place::Warm, &[*class])?;
            }
        }
        Ok(match is_settled {
            true if in_contexts.is_empty() => Doubt::None,
            true if !self.context.settings.matrix => Doubt::Contexts(Vec::from_iter(in_contexts)),
            _ => Doubt::FreshState,
        })
    }

    /// Returns false if only fresh state can show that no more of these tests fail.
    fn run_batches(
        &mut self,
        case: &mut Case,
        mut rest: Vec<UnitId>,
        entangled: &mut BTreeSet<UnitId>,
    ) -> Result<bool> {
        let suite = self.suite;
        if self.context.settings.matrix {
            let methods = rest.into_iter().flat_map(|unit| self.apart(unit));
            rest = Vec::from_iter(BTreeSet::from_iter(methods));
        }
        let is_isolated = self.station.floor.isolates_classes();
        if is_isolated {
            // Each change of class costs a JVM.
            let classes: Vec<_> = rest.iter().map(|it| suite.class_of(*it)).collect();
            rest.sort_by_cached_key(|unit| {
                classes.iter().position(|it| *it == suite.class_of(*unit))
            });
        }
        let mut is_settled = true;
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
            self.meet(&batch)?;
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
            // A kept context may answer for the mutant's code, and a new one will be asked.
            let is_in_force = trial.ran.iter().all(|it| it.in_force)
                || batch.iter().all(|it| suite.contexts.repeat(*it));
            is_settled &= !detections.is_empty() || !trial.left_mark && is_in_force;
            is_settled &= self.confirm_all(case, Place::Warm, detections, batch.len() == 1)?;
            size = size.saturating_mul(if self.context.settings.matrix { 1 } else { GROWTH });
        }
        Ok(is_settled)
    }

    /// An initialiser that runs under a mutant and amid changed state spoils the worker. So a
    /// quick class that changes state first runs with no mutant.
    fn meet(&mut self, units: &[UnitId]) -> Result<()> {
        let suite = self.suite;
        for class in BTreeSet::from_iter(units.iter().map(|it| suite.class_of(*it))) {
            let Unit { name, usual, is_stateful, .. } = &suite.units[class];
            let is_cheap = *usual < SLOW_TEST && !self.station.floor.isolates_classes();
            let is_needed = *is_stateful && !self.station.has_met(name);
            if is_needed && is_cheap && !self.knowledge().costs_the_jvm.contains(&class) {
                // No verdict depends on this run.
                let footprint = std::mem::take(&mut self.station.footprint);
                self.control(Place::Warm, class)?;
                self.station.footprint = footprint;
                if !self.station.has_met(name) {
                    self.knowledge().costs_the_jvm.insert(class);
                }
            }
        }
        Ok(())
    }

    /// A class's methods one by one where they can run so, since each needs its own result.
    fn apart(&self, unit: UnitId) -> Vec<UnitId> {
        let can_split = self.knowledge().standing(self.suite.class_of(unit)) == Standing::ByMethod;
        if can_split { self.suite.methods(unit).collect() } else { vec![unit] }
    }

    /// Returns whether each detection that was looked at held.
    pub fn confirm_all(
        &mut self,
        case: &mut Case,
        place: Place,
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
                _ if place != Place::Warm => self.confirm_fresh(case, place, &detection)?,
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
            if detection.trouble.is_endless_loop() && !judge.station.floor.can_collide() {
                return Ok(Some(detection));
            }
            let (_, again) = judge.run(
                &judge.order(Place::Warm, &case.armed, &[unit], judge.reaching_time(case)),
                &[unit],
            )?;
            let repeated = again.into_iter().find(|it| {
                it.unit == detection.unit
                    && (matches!(it.trouble, Trouble::Failed(_)) || it.trouble.is_endless_loop())
            });
            if repeated.is_none() && (ran_by_itself || judge.station.has_sole_turn()) {
                judge.investigate(unit)?;
            }
            Ok(repeated)
        })
    }
}
