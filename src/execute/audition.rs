//! Tries new tests for real: on the original in new JVMs, and on mutants that are compiled by themselves.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::engine::{Errand, for_each_suite};
use super::launch::Launch;
use super::plain::{BASELINE_LIMIT, Ending, PlainRun};
use super::pool::{Pool, Work};
use super::trial::{Armed, Place, Trouble};
use super::{Context, Settings};
use crate::parallel::{Queue, on_threads};
use crate::project::{Project, SourceSet, TestClasses, TestJvm};
use crate::weave::Placement;
use crate::workspace::Sandbox;

/// The two zones never have the same date. Turkish has its own letter case, and Arabic its own digits.
const SURROUNDINGS: [&[&str]; 3] = [
    &[],
    &["-Duser.timezone=Pacific/Kiritimati", "-Duser.language=tr", "-Duser.country=TR"],
    &[
        "-Duser.timezone=Etc/GMT+12",
        "-Duser.language=ar",
        "-Duser.country=EG",
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:hashCode=3",
    ],
];

pub struct Audition<'a> {
    /// How the module's own tests run.
    pub jvm: &'a TestJvm,
    /// The new tests, compiled.
    pub set: &'a SourceSet,
    pub classes: Vec<String>,
    /// The ids of the project's tests that judge nothing.
    pub left_out: &'a [String],
}

impl Audition<'_> {
    /// A class loader of ours has no modules, so the new tests run on the class path.
    fn jvm_for(&self, classes: &[String], flags: &[&str]) -> TestJvm {
        let mut jvm = self.jvm.clone();
        jvm.class_path.insert(0, self.set.classes.clone());
        jvm.flags.extend(flags.iter().map(|it| it.to_string()));
        jvm.classes = TestClasses::Listed(
            classes.iter().map(|it| format!("{}.class", it.replace('.', "/"))).collect(),
        );
        jvm.module_root = None;
        jvm.platform.testng.iter_mut().for_each(|it| it.suite_files.clear());
        if classes.len() == self.classes.len() {
            jvm.platform.filters.clear();
            jvm.platform.testng.iter_mut().for_each(|it| it.included_groups.clear());
            jvm.isolates_classes = false;
        }
        jvm
    }

    fn project(&self, context: &Context) -> Project {
        let mut project = context.project.clone();
        for module in &mut project.modules {
            let is_own = module.tests.iter().any(|it| it.name == self.jvm.name);
            module.tests = Vec::from_iter(is_own.then(|| self.jvm_for(&self.classes, &[])));
            module.other_sets.extend(is_own.then(|| self.set.clone()));
        }
        project
    }

    /// The names of the tests that fail with no mutant: by themselves, in other surroundings, and
    /// before and after the suite. None if a run does not end properly.
    pub fn failures(&self, context: &Context) -> Result<Option<BTreeSet<String>>> {
        let project = self.project(context);
        let context = &Context { project: &project, ..*context };
        let (master, suite) = (context.copy_project()?, self.jvm.classes.names());
        let orders = [[&self.classes[..], &suite].concat(), [&suite[..], &self.classes].concat()];
        let with_suite =
            orders.iter().filter(|_| !self.jvm.isolates_classes).map(|it| self.jvm_for(it, &[]));
        let queue =
            Queue::new(with_suite.chain(SURROUNDINGS.map(|it| self.jvm_for(&self.classes, it))));
        on_threads(vec![(); context.settings.jobs.min(SURROUNDINGS.len())], |()| {
            let mut sandbox = Sandbox::new(&master, context.scratch)?;
            queue.serve(|jvm| {
                sandbox.wipe()?;
                let run = PlainRun {
                    left_out: self.left_out,
                    limit: BASELINE_LIMIT,
                    stops_at: &|_| false,
                };
                let (ending, mishaps) = run.run(&Launch::new(context, &jvm)?, &sandbox)?;
                let failed = mishaps.into_iter().filter(|it| !it.aborted).map(|it| it.name);
                Ok(matches!(ending, Ending::Finished(_)).then(|| Vec::from_iter(failed)))
            })
        })?;
        let runs: Option<Vec<_>> = queue.into_results().into_iter().collect();
        Ok(runs.map(|it| it.into_iter().flatten().collect()))
    }

    /// Each claim is a mutant, with tests or their classes. For each, gives a test that passes without
    /// the edit and fails with it, with no others but those of the claim around it.
    pub fn killers(
        &self,
        context: &Context,
        claims: &[(usize, Vec<String>)],
    ) -> Result<Vec<Option<String>>> {
        let (project, settings) = (
            self.project(context),
            Settings { skip_failing_tests: true, ..context.settings.clone() },
        );
        let mut errand = Claims { claims, killers: Vec::new() };
        for_each_suite(
            &Context { project: &project, settings: &settings, ..*context },
            Vec::new(),
            None,
            &mut errand,
        )?;
        Ok(errand.killers)
    }
}

struct Claims<'a> {
    claims: &'a [(usize, Vec<String>)],
    killers: Vec<Option<String>>,
}

impl Errand for Claims<'_> {
    fn run(&mut self, pool: &mut Pool, _: Work) -> Result<()> {
        pool.count("Trying the new tests on real edits", self.claims.len());
        self.killers = pool.map(self.claims, |judge, (mutant, tests)| {
            judge.context.progress.step();
            let placement = Placement::Alone { marker: None };
            let mut case = judge.open_case(*mutant, placement);
            let units: Vec<_> = tests.iter().filter_map(|it| judge.suite.named(it)).collect();
            if units.is_empty() || !judge.arm_anyway(&mut case, *mutant, placement)? {
                return Ok(None);
            }
            let mut run = |armed, units: &[usize]| {
                // Where a framework runs only whole classes, the other methods are left out.
                let (suite, whole) =
                    (judge.suite, units.iter().map(|it| judge.runnable(*it)).collect::<Vec<_>>());
                let mut order = judge.order(Place::NewLoader, armed, &whole, Duration::ZERO);
                let others = whole
                    .iter()
                    .filter(|it| !units.contains(it))
                    .flat_map(|it| suite.methods(*it))
                    .filter(|it| !units.contains(it));
                order.left_out.extend(others.map(|it| suite.units[it].id.clone()));
                Ok::<_, anyhow::Error>(judge.run(&order, &whole)?.1)
            };
            let Some(failed) = run(&case.armed, &units)?
                .into_iter()
                .find(|it| matches!(it.trouble, Trouble::Failed(_)))
            else {
                return Ok(None);
            };
            Ok(run(&Armed::Nothing, &[failed.unit])?
                .is_empty()
                .then(|| judge.suite.units[failed.unit].name.clone()))
        })?;
        Ok(())
    }

    fn lacks_tests(&self) -> bool {
        true
    }
}
