//! Runs tests for a judgement, and blames those that fail. `warm`, `aftermath` and `fresh` share this.

use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;

use super::case::Case;
use super::knowledge::{Knowledge, Standing};
use super::station::Station;
use super::suite::{Suite, UnitId};
use super::trial::{Armed, Incident, Order, Place, Trial, Trouble};
use super::{Context, time_limit};

/// How often a test under suspicion is repeated to see whether it is flaky, by its usual time.
const REPEATS: RangeInclusive<u32> = 3..=12;
const REPEAT_FOR: Duration = Duration::from_secs(2);

pub struct Judge<'a, 'p> {
    pub context: &'a Context<'a>,
    pub suite: &'p Suite,
    pub knowledge: &'p Mutex<Knowledge>,
    pub station: Station<'a>,
}

/// A test that did not pass.
pub struct Detection {
    pub unit: UnitId,
    /// What to leave out to run the rest of its class without it.
    pub id: Option<String>,
    pub trouble: Trouble,
}

impl<'p> Judge<'_, 'p> {
    pub fn knowledge(&self) -> MutexGuard<'p, Knowledge> {
        self.knowledge.lock().expect("no holder panics")
    }

    /// The usual time of the tests that reach the mutant.
    pub fn reaching_time(&self, case: &Case) -> Duration {
        self.suite.usual(case.plan.reached.iter().map(|it| it.0)).min(self.suite.time)
    }

    /// In fresh state each unit is a step of its own, so that the first failure ends the trial.
    /// `others` is the usual time of the mutant's other tests, which counts towards a timeout.
    pub fn order(&self, place: Place, armed: &Armed, units: &[UnitId], others: Duration) -> Order {
        let is_heavy = units.iter().any(|it| self.suite.units[*it].is_long);
        let place = if is_heavy { Place::NewJvm } else { place };
        let step = |units: &[UnitId]| {
            self.suite.step(units, time_limit(self.suite.usual(units.iter().copied()).max(others)))
        };
        let steps = if place == Place::Warm {
            vec![step(units)]
        } else {
            units.chunks(1).map(step).collect()
        };
        Order {
            place,
            is_heavy,
            armed: armed.clone(),
            steps,
            left_out: self.knowledge().left_out(),
            // A warm worker only suspects a hang, which a new JVM then waits out in full.
            is_patient: place != Place::Warm || matches!(armed, Armed::Nothing),
            ..Order::default()
        }
    }

    /// Runs an order that was made from these units, and gives the tests that did not pass.
    pub fn run(&mut self, order: &Order, units: &[UnitId]) -> Result<(Trial, Vec<Detection>)> {
        let is_serial = !self.station.has_sole_turn() && {
            let knowledge = self.knowledge();
            !knowledge.serial.is_empty()
                && units.iter().any(|it| knowledge.serial.contains(&self.suite.class_of(*it)))
        };
        let mut trial = if is_serial {
            self.alone(|judge| judge.station.run(order))?
        } else {
            self.station.run(order)?
        };
        if order.place == Place::Warm
            && !trial.incidents.iter().any(|it| it.trouble.is_endless_loop())
        {
            self.weigh_picking(units, trial.took);
        }
        if matches!(order.armed, Armed::Switch { point, .. } if self.suite.runs_once[point])
            && units.iter().any(|it| self.suite.units[self.suite.class_of(*it)].keeps_context)
        {
            self.station.distrust_contexts();
        }
        let mut detections: Vec<Detection> = Vec::new();
        for incident in std::mem::take(&mut trial.incidents) {
            let detection = self.blame(
                incident,
                if order.place == Place::Warm { units } else { &units[..0] },
                units,
            );
            if !detections.iter().any(|it| it.unit == detection.unit) {
                detections.push(detection);
            }
        }
        Ok((trial, detections))
    }

    fn weigh_picking(&self, units: &[UnitId], took: Duration) {
        let suite = self.suite;
        let Some(class) = units.first().map(|it| suite.class_of(*it)) else { return };
        let are_its_methods = units.iter().all(|it| *it != class && suite.class_of(*it) == class);
        // Such a class has to run whole for each survivor in any case.
        if are_its_methods && suite.units[class].is_ordered {
            self.knowledge().note_pick(class, took > suite.units[class].usual);
        }
    }

    fn blame(&self, incident: Incident, batch: &[UnitId], steps: &[UnitId]) -> Detection {
        let class_named = |name: &str| {
            batch
                .iter()
                .map(|it| self.suite.class_of(*it))
                .find(|it| name.starts_with(&self.suite.units[*it].name))
        };
        let (around, container) = match &incident.trouble {
            Trouble::Failed(mishap) => {
                (class_named(&mishap.name), Some(mishap.id.clone()).filter(|id| !id.is_empty()))
            }
            _ => (None, None),
        };
        let method = incident.unit.as_deref().and_then(|id| self.suite.with_id(id));
        let unit = method.or(around).unwrap_or_else(|| self.suite.class_of(steps[incident.step]));
        Detection { unit, id: incident.unit.or(container), trouble: incident.trouble }
    }

    /// Does something while no other worker runs tests, if tests can collide at all.
    pub fn alone<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let had_turn = self.station.has_sole_turn();
        self.station.keep_sole_turn(true);
        let result = work(self);
        self.station.keep_sole_turn(had_turn);
        result
    }

    /// The unmutated run of one unit.
    pub fn control(&mut self, place: Place, unit: UnitId) -> Result<Vec<Detection>> {
        Ok(self.run(&self.order(place, &Armed::Nothing, &[unit], Duration::ZERO), &[unit])?.1)
    }

    /// The unit as its class has to be run.
    pub fn runnable(&self, unit: UnitId) -> UnitId {
        let class = self.suite.class_of(unit);
        if self.knowledge().standing(class) == Standing::ByMethod { unit } else { class }
    }

    /// A test has failed where it should not have. Finds out why, so that it does no harm again.
    pub fn investigate(&mut self, unit: UnitId) -> Result<()> {
        self.alone(|judge| {
            let class = judge.suite.class_of(unit);
            if judge.station.has_sole_turn() {
                judge.knowledge().serial.insert(class);
            }
            // An earlier mutant may have damaged what cannot be put back.
            judge.station.retire_all();
            for (unit, otherwise) in
                [(judge.runnable(unit), Standing::Whole), (class, Standing::FreshOnly)]
            {
                if judge.always_fails(unit)? {
                    judge
                        .knowledge()
                        .demote(class, if unit == class { Standing::FreshOnly } else { otherwise });
                }
                if unit == class || judge.knowledge().standing(class) == Standing::ByMethod {
                    break;
                }
            }
            Ok(())
        })
    }

    /// It goes by the usual time and not by the clock, so that a busy machine repeats no less.
    pub fn repeats_within(&self, unit: UnitId, time: Duration, bounds: RangeInclusive<u32>) -> u32 {
        (time.div_duration_f64(self.suite.units[unit].usual) as u32)
            .clamp(*bounds.start(), *bounds.end())
    }

    /// Repeats a unit with no mutant. A test that passes after it has failed is flaky, and left out.
    pub fn always_fails(&mut self, unit: UnitId) -> Result<bool> {
        let mut failing: Vec<Detection> = Vec::new();
        let (mut left, mut has_failed) = (self.repeats_within(unit, REPEAT_FOR, REPEATS), false);
        while left > 0 {
            let failed = self.control(Place::Warm, unit)?;
            let is_test_failure = |it: &Detection| matches!(it.trouble, Trouble::Failed(_));
            if failed.iter().all(is_test_failure) {
                for recovered in failing.iter().filter(|it| {
                    is_test_failure(it) && !failed.iter().any(|again| again.unit == it.unit)
                }) {
                    self.knowledge().flaky.extend(
                        recovered
                            .id
                            .clone()
                            .map(|id| (id, self.suite.units[recovered.unit].name.clone())),
                    );
                }
            }
            // A first failure always gets its chance to recover.
            left = if has_failed || failed.is_empty() {
                left - 1
            } else {
                (left - 1).max(*REPEATS.start())
            };
            has_failed |= !failed.is_empty();
            failing = failed;
        }
        Ok(!failing.is_empty())
    }
}
