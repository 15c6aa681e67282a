//! Finds the mutants that changed tests reach, as they are and as they were.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use anyhow::Result;

use super::engine::{Errand, for_each_suite};
use super::pool::{Pool, Work};
use super::suite::{Suite, UnitId};
use super::trial::{Armed, Order, Place};
use super::{Context, baseline, time_limit};
use crate::bytecode::Code;
use crate::changes::{ChangedTests, Touched};

/// Nothing is known of a deleted test's usual time.
const DELETED_TEST: Duration = Duration::from_secs(30);

/// Of the given mutants, by their indexes.
pub fn reached_by(
    context: &Context,
    tests: &ChangedTests,
    mutants: Vec<usize>,
) -> Result<BTreeSet<usize>> {
    let code = Code::of(&context.project.classes()?);
    let mut errand = Reaching { tests, code, reached: BTreeSet::new() };
    if !(mutants.is_empty() || tests.now.is_empty() && tests.before.is_empty()) {
        for_each_suite(context, mutants, None, &mut errand)?;
    }
    Ok(errand.reached)
}

struct Reaching<'a> {
    tests: &'a ChangedTests,
    code: Code,
    reached: BTreeSet<usize>,
}

fn is_in(name: &str, touched: &Touched) -> bool {
    let class = name.split(['#', '$']).next().unwrap_or_default();
    class.strip_suffix(&touched.class).is_some_and(|it| it.is_empty() || it.ends_with('.'))
}

fn method_of(name: &str) -> Option<&str> {
    Some(name.split_once('#')?.1)
}

impl Reaching<'_> {
    /// The names of the test classes that run the code. `is_exact` asks for the very method.
    fn users<'s>(&self, suite: &'s Suite, touched: &Touched, is_exact: bool) -> HashSet<&'s str> {
        let is_meant = |name: &str| {
            is_in(name, touched)
                && (!is_exact
                    || touched.method.is_none()
                    || touched.method.as_deref() == method_of(name))
        };
        let users = suite
            .footprints
            .iter()
            .filter(|it| it.1.iter().any(|it| is_meant(self.code.name(*it))));
        users.map(|it| &*suite.units[*it.0].name).collect()
    }

    /// Takes what the touched tests reach. A method that is no test concerns all of a class that uses it.
    fn take(
        &mut self,
        pool: &Pool,
        suite: &Suite,
        work: &Work,
        uses: &[(&Touched, HashSet<&str>)],
    ) {
        let mut units = HashSet::new();
        for (touched, users) in uses {
            let classes: Vec<_> = users.iter().filter_map(|it| suite.named(it)).collect();
            let all = || classes.iter().flat_map(|it| suite.methods(*it));
            let is_test =
                |it: &UnitId| method_of(&suite.units[*it].name) == touched.method.as_deref();
            let is_helper = !all().any(|it| is_test(&it));
            for test in all().filter(|it| is_helper || is_test(it)) {
                units.extend([test, suite.class_of(test)]);
            }
        }
        let is_reached = |(mutant, placement): &&(usize, crate::weave::Placement)| match placement
            .point()
            .0
        {
            Some(point) => suite.coverage[point].iter().any(|it| units.contains(&(it.0 as UnitId))),
            None => {
                let users = suite.users.get(&pool.context.mutants.all[*mutant].file);
                users.is_some_and(|it| it.iter().any(|class| units.contains(class)))
            }
        };
        self.reached.extend(work.iter().filter(is_reached).map(|it| it.0));
    }

    /// The deleted classes that this JVM would have run.
    fn deleted(&self, pool: &Pool) -> Vec<String> {
        let launch = &pool.floor.blueprint.launch;
        let is_for_failsafe = |name: &str| {
            let name = name.rsplit('.').next().unwrap_or_default();
            name.starts_with("IT") || name.ends_with("IT") || name.ends_with("ITCase")
        };
        let own = self.tests.deleted.iter().filter(|it| launch.jvm.class_path.contains(&it.0));
        own.map(|it| it.1.clone())
            .filter(|it| {
                !is_for_failsafe(it) || launch.classes.iter().any(|it| is_for_failsafe(it))
            })
            .collect()
    }
}

impl Errand for Reaching<'_> {
    fn run(&mut self, pool: &mut Pool, work: Work) -> Result<()> {
        let (tests, suite) = (self.tests, std::mem::take(&mut pool.suite));
        let uses: Vec<_> = tests.now.iter().map(|it| (it, self.users(&suite, it, true))).collect();
        self.take(pool, &suite, &work, &uses);

        let (deleted, listed) = (self.deleted(pool), &pool.floor.blueprint.launch.classes);
        let uses = tests.before.iter().map(|touched| {
            let own =
                deleted.iter().chain(listed).map(String::as_str).filter(|it| is_in(it, touched));
            (touched, self.users(&suite, touched, false).into_iter().chain(own).collect())
        });
        let uses: Vec<(_, HashSet<_>)> = uses.collect();
        let names = BTreeSet::from_iter(uses.iter().flat_map(|it| &it.1).map(|it| it.to_string()));
        let names = Vec::from_iter(names);
        // A class that hangs or ends the JVM hides those after it.
        let mut rest = &names[..];
        while !rest.is_empty() {
            let limit = |index: usize| {
                time_limit(
                    suite.named(&rest[index]).map_or(DELETED_TEST, |it| suite.units[it].usual),
                )
            };
            let order = Order {
                place: Place::NewJvm,
                armed: Armed::Classes(tests.old_classes.path().to_owned()),
                ..baseline::probe(rest, &pool.knowledge(), limit)
            };
            let ran = pool.map(&[order], |judge, order| judge.station.run(order))?.remove(0).ran;
            let old = Suite::new(&rest[..ran.len()], &ran, &[], pool.floor.blueprint.layout);
            self.take(pool, &old, &work, &uses);
            rest = rest.get(ran.len() + 1..).unwrap_or_default();
        }
        Ok(())
    }

    fn is_done_with(&self, mutant: usize) -> bool {
        self.reached.contains(&mutant)
    }

    fn code(&self) -> Option<&Code> {
        Some(&self.code)
    }
}
