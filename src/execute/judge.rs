//! Decides one mutant. The ways of running it are in `warm`, `aftermath` and `fresh`; what they share is here.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::knowledge::{Knowledge, Standing};
use super::plan::Plan;
use super::station::Station;
use super::suite::{Suite, UnitId};
use super::trial::{Armed, Incident, Order, Place, Trial, Trouble};
use super::{Context, Outcome, Verdict, time_limit};
use crate::mutant::compile_alone;
use crate::syntax::{Diagnostic, NodeId};
use crate::weave::Placement;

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

/// What is still needed to show that no more tests fail.
pub enum Doubt {
    None,
    /// A run of these classes in new Spring contexts.
    Contexts(Vec<UnitId>),
    FreshState,
}

/// One mutant while it is being judged.
pub struct Case {
    pub armed: Armed,
    /// Holds what `armed` points at.
    classes: Option<tempfile::TempDir>,
    /// The file and the member that it is in.
    member: (usize, NodeId),
    pub plan: Plan,
    /// Those that have been confirmed.
    pub detections: Vec<Detection>,
    /// The last detection that could be neither confirmed nor refuted.
    pub unsettled: Option<Detection>,
}

impl<'p> Judge<'_, 'p> {
    pub fn knowledge(&self) -> MutexGuard<'p, Knowledge> {
        self.knowledge.lock().expect("no holder panics")
    }

    pub fn open_case(&self, index: usize, placement: Placement) -> Case {
        let Context { mutants, settings, .. } = *self.context;
        let mutant = &mutants.all[index];
        let member = (mutant.file, mutants.node(mutant).member().id);
        let past_killer =
            settings.past_killers.get(&mutant.id).and_then(|name| self.suite.named(name));
        let plan = Plan::new(self.suite, &self.knowledge(), placement, member, past_killer);
        Case {
            armed: Armed::Nothing,
            classes: None,
            member,
            plan,
            detections: Vec::new(),
            unsettled: None,
        }
    }

    /// Gets the mutant ready to be put in force, if any test needs it. False if it does not compile.
    pub fn arm(&self, case: &mut Case, index: usize, placement: Placement) -> Result<bool> {
        if case.plan.suspects.is_empty() {
            Ok(true)
        } else {
            self.arm_anyway(case, index, placement)
        }
    }

    pub fn arm_anyway(&self, case: &mut Case, index: usize, placement: Placement) -> Result<bool> {
        match placement {
            Placement::Woven { site, point, .. } => {
                case.armed = Armed::Switch { site, point };
                Ok(true)
            }
            Placement::Alone { .. } => self.arm_with_edit(case, index),
        }
    }

    fn arm_with_edit(&self, case: &mut Case, index: usize) -> Result<bool> {
        let Context { project, mutants, compilers, scratch, progress, .. } = *self.context;
        let mutant = &mutants.all[index];
        let folder = case.classes.insert(scratch.folder()?).path();
        let errors =
            compile_alone(project, compilers, &mutants.files[mutant.file], mutant, folder)?;
        if errors.is_empty() {
            case.armed = Armed::Classes(folder.to_owned());
        } else {
            let summary = Diagnostic::summary(&errors);
            progress.warn(&format!("mutant {} does not compile:\n{summary}", mutant.id));
        }
        Ok(errors.is_empty())
    }

    /// A long test runs much faster on the real edit, whose loops are not counted. So that nobody
    /// waits out an endless one, the mutant has to have passed some quick test first.
    fn suits_real_edit(&self, case: &Case) -> bool {
        let (plan, is_long) = (&case.plan, |it: &UnitId| self.suite.units[*it].is_long);
        let has_passed = |it: &UnitId| {
            !is_long(it) && plan.suits_warm_worker(self.suite.class_of(*it), &self.knowledge())
        };
        !plan.needs_fresh_state
            && case.detections.is_empty()
            && plan.suspects.iter().any(is_long)
            && plan.suspects.iter().any(has_passed)
    }

    /// The part of judging that needs nothing but a warm worker.
    pub fn try_quickly(&mut self, case: &mut Case) -> Result<Doubt> {
        if case.plan.needs_fresh_state && !case.plan.runs_once_per_context {
            return Ok(Doubt::FreshState);
        }
        let doubt = self.try_warm(case)?;
        Ok(if self.is_done(case) { Doubt::None } else { doubt })
    }

    pub fn conclude(&mut self, case: &mut Case, index: usize, doubt: Doubt) -> Result<Outcome> {
        let (mutant, progress) = (&self.context.mutants.all[index], self.context.progress);
        let is_settled = match doubt {
            Doubt::None => true,
            Doubt::Contexts(classes) => self.leaves_no_trace(case, Place::NewContexts, &classes)?,
            Doubt::FreshState => false,
        };
        let mut at_most = Duration::MAX;
        if !is_settled && !self.is_done(case) {
            let started = Instant::now();
            let is_unwoven = self.suits_real_edit(case) && self.arm_with_edit(case, index)?;
            self.try_fresh(case, mutant.file)?;
            if is_unwoven {
                // The usual times are those of woven code.
                at_most = started.elapsed();
            }
        }
        let killers: Vec<_> = case.detections.iter().map(|it| it.unit).collect();
        let needed = if self.is_done(case) { &killers } else { &case.plan.suspects };
        progress.cannot_spare(
            self.suite.usual(needed.iter().copied()).min(at_most)
                / self.context.settings.jobs as u32,
        );
        case.detections.iter().for_each(|it| self.knowledge().credit(case.member, it.unit));
        if let (Some(Detection { trouble: Trouble::Died(death), .. }), true) =
            (&case.unsettled, case.detections.is_empty())
        {
            progress.warn(&format!("a test JVM died under mutant {}\n{death}", mutant.id));
        }
        Ok(self.outcome(case))
    }

    pub fn is_done(&self, case: &Case) -> bool {
        !self.context.settings.matrix && !case.detections.is_empty()
    }

    pub fn outcome(&self, case: &Case) -> Outcome {
        let (verdict, reason) = match case
            .detections
            .iter()
            .map(|it| &it.trouble)
            .min_by_key(|it| !matches!(it, Trouble::Failed(_)))
        {
            Some(Trouble::Failed(mishap)) if mishap.is_refused_write() => (
                Verdict::Killed,
                Some("a test failed because a write outside its own folders was refused"),
            ),
            Some(Trouble::Failed(mishap)) if mishap.mentions("OutOfMemoryError") => {
                (Verdict::Killed, Some("it exhausted the memory"))
            }
            Some(Trouble::Failed(_)) => (Verdict::Killed, None),
            Some(Trouble::Died(_)) => (Verdict::Killed, Some("it ended the JVM")),
            Some(Trouble::Runaway) => {
                (Verdict::Timeout, Some("a loop repeated its state or went past its budget"))
            }
            Some(Trouble::Hung | Trouble::Overrun) => {
                (Verdict::Timeout, Some("its tests ran out of time"))
            }
            None if case.unsettled.is_some() => {
                (Verdict::Error, Some("its tests gave another result each time"))
            }
            None => (Verdict::Survived, None),
        };
        let names = |units: &mut dyn Iterator<Item = UnitId>| {
            units.map(|it| &self.suite.units[it].name).collect::<BTreeSet<_>>()
        };
        let is_matrix = self.context.settings.matrix;
        let reached = case.plan.reached.iter().filter(|_| is_matrix || !verdict.is_detected());
        let reached = names(&mut reached.flat_map(|it| self.suite.methods(it.0)));
        let killers = names(&mut case.detections.iter().map(|it| it.unit));
        let named = if is_matrix { reached.len() } else { Outcome::TESTS_NAMED };
        Outcome {
            stage: case.plan.stage,
            killed_by: killers.into_iter().cloned().collect(),
            reaching_tests: reached.len(),
            reached_by: reached.into_iter().take(named).cloned().collect(),
            ..Outcome::of(verdict, reason.map(str::to_owned))
        }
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
