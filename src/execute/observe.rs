//! Runs single tests with a mutant and without it, and gives an account of what they saw.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::case::Case;
use super::engine::{Errand, for_each_suite};
use super::judge::Judge;
use super::plan::Plan;
use super::pool::{Pool, Work};
use super::suite::UnitId;
use super::trial::{Armed, Observing, Order, Place, Step};
use super::{Context, time_limit};
use crate::script::Script;
use crate::weave::{Infection, ObservedTests, Placement};

/// Asks for all values in full.
const EVERYTHING: &str = "*#";

#[derive(Deserialize)]
pub struct Account {
    pub sightings: Vec<Sighting>,
    pub exits: Vec<Exit>,
    /// False if some value was too large to follow.
    pub is_complete: bool,
}

#[derive(Deserialize)]
pub struct Sighting {
    /// `SIGHT#COUNT`, or the name of a class for its static fields.
    pub key: String,
    pub hash: i64,
    /// Paths with their texts, if they were asked for.
    pub contents: Option<Vec<(String, String)>>,
}

/// The end of a method in which the mutant's place was passed.
#[derive(Deserialize)]
pub struct Exit {
    /// Both are `Class#method`.
    pub method: String,
    pub caller: String,
    pub depth: usize,
    /// Of its result, its object and each argument.
    pub hashes: Vec<i64>,
}

/// A test that reaches the mutant, or a class where its tests cannot run apart.
pub struct Test {
    pub name: String,
    pub infection: Infection,
    unit: UnitId,
}

/// What to ask for, beyond a hash of each value.
#[derive(Clone, Copy)]
pub enum Detail<'a> {
    Contents(&'a [String]),
    Exits,
}

/// What a script did.
pub struct Played {
    /// A value's sight is its register.
    pub account: Account,
    /// How far it got with the mutant, if that was not in force. None if it did not reach it.
    pub infection: Option<Infection>,
}

/// One mutant in one module's tests.
pub struct Lab<'l, 'a, 'p> {
    pub mutant: usize,
    judge: &'l mut Judge<'a, 'p>,
    case: Case,
    placement: Placement,
    originals: &'l Mutex<HashMap<UnitId, Arc<Account>>>,
}

impl Lab<'_, '_, '_> {
    /// Those that surely infect come first, and single methods before whole classes.
    pub fn tests(&self) -> Vec<Test> {
        let suite = self.judge.suite;
        let units =
            Plan::runnable(&self.case.plan.reached, suite, &self.judge.knowledge()).into_iter();
        let mut tests: Vec<_> = units
            .map(|(unit, infection)| Test { name: suite.units[unit].name.clone(), infection, unit })
            .collect();
        tests.sort_by_key(|it| {
            (std::cmp::Reverse(it.infection), it.unit == suite.class_of(it.unit), it.name.clone())
        });
        tests
    }

    /// Whether the mutant can reach tests by way of state, although they never run its code.
    pub fn runs_once(&self) -> bool {
        self.case.plan.needs_fresh_state && self.placement.marker().is_some()
    }

    /// Every class of the suite, in its order.
    pub fn classes(&self) -> Vec<Test> {
        let suite = self.judge.suite;
        suite.classes.iter().map(|class| self.whole(*class)).collect()
    }

    /// The class of a single method.
    pub fn class_around(&self, test: &Test) -> Option<Test> {
        let class = self.judge.suite.class_of(test.unit);
        (class != test.unit).then(|| self.whole(class))
    }

    fn whole(&self, class: UnitId) -> Test {
        Test {
            name: self.judge.suite.units[class].name.clone(),
            infection: Infection::Maybe,
            unit: class,
        }
    }

    /// None if the test did not pass.
    pub fn watch(&mut self, test: &Test, mutated: bool, detail: Detail) -> Result<Option<Account>> {
        let place = self.place(test)?;
        let armed = if mutated { &self.case.armed } else { &Armed::Nothing };
        let observing = match detail {
            Detail::Contents(keys) => Observing { site: None, wanted: keys.to_vec() },
            Detail::Exits => Observing { site: self.placement.marker(), wanted: Vec::new() },
        };
        let order = Order {
            probing: observing.site.is_some(),
            observing: Some(observing),
            ..self.judge.order(place, armed, &[test.unit], self.judge.reaching_time(&self.case))
        };
        let (mut trial, detections) = self.judge.run(&order, &[test.unit])?;
        Ok(trial.ran.pop().and_then(|it| it.account).filter(|_| detections.is_empty()))
    }

    /// None if the script cannot be carried out, or does not end. The account has the static fields
    /// of the classes that it changes, and of those that are named.
    pub fn play(
        &mut self,
        script: &Script,
        mutated: bool,
        classes: &[String],
    ) -> Result<Option<Played>> {
        if matches!(self.case.armed, Armed::Nothing)
            && !self.judge.arm_anyway(&mut self.case, self.mutant, self.placement)?
        {
            return Ok(None);
        }
        let place = if matches!(self.case.armed, Armed::Classes(_)) {
            self.judge.fresh_place()?
        } else {
            Place::Warm
        };
        let step = Step {
            script: script.clone(),
            ..self.judge.suite.step(&[], time_limit(Duration::ZERO))
        };
        let order = Order {
            place,
            armed: if mutated { self.case.armed.clone() } else { Armed::Nothing },
            steps: vec![step],
            probing: !mutated,
            observing: Some(Observing {
                site: None,
                wanted: [classes, &[EVERYTHING.into()]].concat(),
            }),
            ..Order::default()
        };
        let mut trial = self.judge.station.run(&order)?;
        let Some(ran) = trial.ran.pop().filter(|_| trial.passed()) else {
            return Ok(None);
        };
        let (point, floor) = self.placement.point();
        let levels = ran.spans.iter().flat_map(|it| &it.points).filter(|it| Some(it.0) == point);
        let infection = levels.map(|it| floor.max(Infection::probed(it.2))).max();
        Ok(ran.account.map(|account| Played { account, infection }))
    }

    /// The hashes of an unmutated run, which serve for all mutants.
    pub fn original(&mut self, test: &Test) -> Result<Option<Arc<Account>>> {
        let originals = self.originals;
        let known = || originals.lock().expect("no holder panics");
        if !known().contains_key(&test.unit)
            && let Some(account) = self.watch(test, false, Detail::Contents(&[]))?
        {
            known().insert(test.unit, Arc::new(account));
        }
        Ok(known().get(&test.unit).cloned())
    }

    /// Whether tests were compiled again for this mutant, and so have lost their observers.
    pub fn blinds(&self, tests: &ObservedTests) -> bool {
        let Armed::Classes(folder) = &self.case.armed else {
            return false;
        };
        tests
            .classes
            .iter()
            .any(|(classes, _)| crate::project::SourceSet::overrides(classes, folder).exists())
    }

    fn place(&mut self, test: &Test) -> Result<Place> {
        let (suite, plan) = (self.judge.suite, &self.case.plan);
        let class = suite.class_of(test.unit);
        let is_near = (!plan.needs_fresh_state || plan.runs_once_per_context)
            && plan.suits_warm_worker(class, &self.judge.knowledge());
        if is_near && suite.is_repeatable(test.unit) {
            Ok(Place::Warm)
        } else if is_near && suite.contexts.repeat(test.unit) {
            Ok(Place::NewContexts)
        } else {
            self.judge.fresh_place()
        }
    }
}

/// Has `study` look at each chosen mutant, once for each module whose tests can see it.
pub fn observe<T: Send>(
    context: &Context,
    chosen: Vec<usize>,
    tests: &ObservedTests,
    study: impl Fn(&mut Lab) -> Result<T> + Sync,
) -> Result<Vec<(usize, T)>> {
    let mut errand = Study { study, results: Vec::new() };
    for_each_suite(context, chosen, Some(tests), &mut errand)?;
    Ok(errand.results)
}

struct Study<F, T> {
    study: F,
    results: Vec<(usize, T)>,
}

impl<T: Send, F: Fn(&mut Lab) -> Result<T> + Sync> Errand for Study<F, T> {
    fn run(&mut self, pool: &mut Pool, work: Work) -> Result<()> {
        let (originals, study) = (Mutex::default(), &self.study);
        let results = pool.share("Observing mutants", &work, |judge, index, placement| {
            let mut case = judge.open_case(index, placement);
            judge
                .arm(&mut case, index, placement)?
                .then(|| {
                    study(&mut Lab { mutant: index, judge, case, placement, originals: &originals })
                })
                .transpose()
        })?;
        self.results.extend(results.into_iter().filter_map(|(index, it)| Some((index, it?))));
        Ok(())
    }
}
