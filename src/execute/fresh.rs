//! The exact way to judge a mutant: in force from the start, with whole classes in the build's order.

use std::collections::{BTreeSet, HashSet};
use std::sync::MutexGuard;
use std::time::Duration;

use anyhow::Result;

use super::case::Case;
use super::judge::{Detection, Judge};
use super::suite::{SLOW_TEST, Unit, UnitId};
use super::trial::{Armed, Order, Place, Trouble};

/// How often a result that does not repeat is sought again, before the mutant is an error.
const ATTEMPTS: usize = 4;

impl Judge<'_, '_> {
    pub fn try_fresh(&mut self, case: &mut Case, file: usize) -> Result<()> {
        let suite = self.suite;
        let (place, is_isolated) = (self.fresh_place()?, self.station.floor.isolates_classes());
        // What runs once reaches other tests by way of state, most likely those that use its file.
        let users = suite
            .users
            .get(&file)
            .into_iter()
            .flatten()
            .copied()
            .filter(|_| case.plan.needs_fresh_state && !is_isolated);
        let likely = Vec::from_iter(
            case.plan
                .suspects
                .iter()
                .map(|it| suite.class_of(*it))
                .chain(users)
                .collect::<BTreeSet<_>>(),
        );
        // No state passes from one JVM to the next.
        let everyone = if is_isolated { &likely } else { &suite.classes };
        if self.context.settings.matrix {
            for class in if case.plan.needs_fresh_state { everyone } else { &likely } {
                self.find_all_killers(case, place, *class)?;
            }
        } else if suite.usual(likely.iter().copied()) < suite.usual(everyone.iter().copied()) / 2
            && let Some(detection) = self.run_fresh(case, place, &likely)?.into_iter().next()
        {
            let confirmed = self.confirm_fresh(case, place, &detection)?;
            case.detections.extend(confirmed);
        }

        for attempt in 0..ATTEMPTS {
            if !case.detections.is_empty() {
                break;
            }
            let place = if attempt == 0 { place } else { Place::NewJvm };
            case.unsettled = self.run_fresh(case, place, everyone)?.into_iter().next();
            let Some(detection) = &case.unsettled else {
                break;
            };
            let confirmed = match self.confirm_fresh(case, place, detection)? {
                None => self.confirm_in_company(case, place, detection)?,
                confirmed => confirmed,
            };
            case.detections.extend(confirmed);
        }
        Ok(())
    }

    fn fresh_order(&self, case: &Case, place: Place, classes: &[UnitId]) -> Order {
        self.order(place, &case.armed, classes, self.reaching_time(case))
    }

    fn run_fresh(
        &mut self,
        case: &Case,
        place: Place,
        classes: &[UnitId],
    ) -> Result<Vec<Detection>> {
        Ok(self.run(&self.fresh_order(case, place, classes), classes)?.1)
    }

    /// A test that hangs or ends the JVM hides those after it, so the class is run again without it.
    fn find_all_killers(&mut self, case: &mut Case, place: Place, class: UnitId) -> Result<()> {
        let mut stoppers = Vec::new();
        loop {
            let mut order = self.fresh_order(case, place, &[class]);
            order.left_out.extend(stoppers.iter().cloned());
            let first = self.run(&order, &[class])?.1;
            let again = self.alone(|judge| {
                Ok(if first.is_empty() || !judge.control(place, class)?.is_empty() {
                    Vec::new()
                } else {
                    judge.run(&order, &[class])?.1
                })
            })?;
            let known = stoppers.len();
            for detection in again.into_iter().filter(|it| repeats(it, &first)) {
                stoppers.extend(detection.id.clone().filter(|id| {
                    !matches!(detection.trouble, Trouble::Failed(_)) && !stoppers.contains(id)
                }));
                case.detections.push(detection);
            }
            if stoppers.len() == known {
                return Ok(());
            }
        }
    }

    /// Whether the test's class, by itself, passes without the mutant and goes wrong again with it.
    pub fn confirm_fresh(
        &mut self,
        case: &Case,
        place: Place,
        detection: &Detection,
    ) -> Result<Option<Detection>> {
        let class = self.suite.class_of(detection.unit);
        let needs_jvm = self.suite.units[class].is_long
            || matches!(detection.trouble, Trouble::Hung | Trouble::Died(_));
        let place = if needs_jvm { Place::NewJvm } else { place };
        self.alone(|judge| {
            let again = judge.run_fresh(case, place, &[class])?;
            let repeated =
                again.into_iter().find(|it| repeats(it, std::slice::from_ref(detection)));
            // One new JVM is like another, unless tests depend on something outside it.
            let is_reusable = place == Place::NewJvm && !judge.station.floor.can_collide();
            let is_known = is_reusable && judge.knowledge().pass_alone.contains(&class);
            if repeated.is_none() || !is_known && !judge.control(place, class)?.is_empty() {
                return Ok(None);
            }
            judge.knowledge().pass_alone.extend(is_reusable.then_some(class));
            Ok(repeated)
        })
    }

    /// The same for a test that needs the classes before it.
    fn confirm_in_company(
        &mut self,
        case: &Case,
        place: Place,
        detection: &Detection,
    ) -> Result<Option<Detection>> {
        let class = self.suite.class_of(detection.unit);
        let classes = &self.suite.classes[..self.suite.classes.partition_point(|it| *it <= class)];
        self.alone(|judge| {
            let unmutated = judge
                .run(&judge.order(place, &Armed::Nothing, classes, Duration::ZERO), classes)?
                .1;
            let again = if unmutated.is_empty() {
                judge.run_fresh(case, place, classes)?
            } else {
                Vec::new()
            };
            let repeated =
                again.into_iter().find(|it| repeats(it, std::slice::from_ref(detection)));
            if repeated.is_none() {
                judge.investigate(unmutated.first().unwrap_or(detection).unit)?;
            }
            Ok(repeated)
        })
    }

    /// A new class loader serves once it has been shown to run the suite just as a new JVM does.
    pub fn fresh_place(&mut self) -> Result<Place> {
        let floor = self.station.floor;
        self.check_reloading(floor.reload_check.lock().expect("no holder panics"))?;
        Ok(if floor.can_reload.get() == Some(&true) { Place::NewLoader } else { Place::NewJvm })
    }

    /// Finds that out while the other workers still have quick work, unless one of them is at it.
    pub fn prepare_fresh_place(&mut self) -> Result<()> {
        self.station.floor.reload_check.try_lock().map_or(Ok(()), |it| self.check_reloading(it))
    }

    fn check_reloading(&mut self, _only_one: MutexGuard<()>) -> Result<()> {
        let floor = self.station.floor;
        if floor.can_reload.get().is_none() {
            // Libraries that remember classes by name only show it with the second loader, and
            // the quick tests do for that. Long tests never run in a new loader.
            let can_reload = self.alone(|judge| {
                Ok(judge.reload_repeats_baseline(|it| it.is_long)?
                    && judge.reload_repeats_baseline(|it| it.usual > SLOW_TEST)?)
            })?;
            let _ = floor.can_reload.set(can_reload);
            if !can_reload {
                self.station.retire();
            }
        }
        Ok(())
    }

    fn reload_repeats_baseline(&mut self, is_spared: fn(&Unit) -> bool) -> Result<bool> {
        let suite = self.suite;
        let mut order = Order {
            probing: true,
            place: Place::NewLoader,
            is_heavy: false,
            ..self.order(Place::NewLoader, &Armed::Nothing, &suite.classes, Duration::ZERO)
        };
        order.left_out.extend(suite.ids(is_spared));
        let (trial, detections) = self.run(&order, &suite.classes)?;
        let spans = trial
            .ran
            .iter()
            .zip(&suite.classes)
            .flat_map(|(ran, class)| ran.spans.iter().map(move |span| (*class, span)));
        let reached: HashSet<_> = spans
            .flat_map(|(class, span)| span.points.iter().map(move |it| (class, it.0)))
            .collect();
        let is_reached = |(point, units): (usize, &Vec<(u32, _)>)| {
            let mut units = units.iter().map(|it| it.0 as UnitId);
            units.all(|it| {
                is_spared(&suite.units[it]) || reached.contains(&(suite.class_of(it), point))
            })
        };
        Ok(detections.is_empty() && suite.coverage.iter().enumerate().all(is_reached))
    }
}

/// Whether a detection shows again what one of the earlier ones did. A JVM that was stopped from
/// outside shows nothing, and a runaway may end in time, memory or iterations.
fn repeats(again: &Detection, earlier: &[Detection]) -> bool {
    let is_evidence =
        |it: &Detection| !matches!(&it.trouble, Trouble::Died(death) if death.came_from_outside());
    let is_failure = |it: &Detection| matches!(&it.trouble, Trouble::Failed(mishap) if !mishap.mentions("OutOfMemoryError"));
    is_evidence(again)
        && earlier.iter().any(|it| {
            is_evidence(it) && (it.unit == again.unit || !is_failure(it) && !is_failure(again))
        })
}
