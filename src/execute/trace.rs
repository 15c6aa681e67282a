//! Traces a failing test step by step, with a real edit and without it.

use anyhow::Result;
use serde::Deserialize;

use super::Context;
use super::engine::Premises;
use super::judge::Judge;
use super::trial::{Armed, Order};
use crate::project::SourceSet;
use crate::weave::{Layout, trace_classes};

/// Names with their values, in the order of the accesses.
type Accesses = Vec<(String, String)>;

/// What `peaberry.worker.Tracer` sends.
#[derive(Deserialize)]
pub struct Trace {
    /// Each is a line, a class, a method and the name of a source file, with spaces between.
    pub places: Vec<String>,
    /// Place, call depth, thread, whether it takes up a line again, reads and writes.
    pub steps: Vec<(usize, usize, usize, bool, Accesses, Accesses)>,
    pub is_cut: bool,
}

impl Trace {
    pub const MAX_STEPS: usize = 100_000;
    /// Each step walks the stack, so an endless recursion has to end the trace early.
    pub const MAX_DEPTH: usize = 500;
    /// Of a string's characters.
    pub const MAX_TEXT: usize = 1_000;
}

pub struct TracePair<'a> {
    pub test: &'a str,
    pub fixed: Trace,
    pub buggy: Trace,
    /// The methods that were too large to trace.
    pub untraced: &'a [String],
}

/// Each mutant comes with failing tests. The first is traced that fails also when it runs by itself.
pub fn trace(
    context: &Context,
    wanted: &[(usize, Vec<&str>)],
    keep: impl Fn(usize, TracePair) -> Result<()> + Sync,
) -> Result<()> {
    let (master, layout, mut untraced) = (context.copy_project()?, Layout::default(), Vec::new());
    for set in context.project.source_sets() {
        untraced.extend(trace_classes(&master.path_of(&set.classes))?);
    }
    let (mut premises, mut open) =
        (Premises::new(context, &master, &layout), Vec::from_iter(wanted));
    for jvm in context.project.test_jvms() {
        let can_see = context.sight_of(jvm);
        let work: Vec<_> = open.extract_if(.., |it| can_see(&context.mutants.all[it.0])).collect();
        if work.is_empty() {
            continue;
        }
        let classes = premises.hook(jvm, None)?;
        let are_done = premises.open(jvm, &classes, work.len(), |pool| {
            pool.count("Tracing bugs", work.len());
            pool.map(&work, |judge, (mutant, tests)| {
                let (case, folder) = judge.compile_for_real(*mutant)?;
                for set in context.project.source_sets() {
                    trace_classes(&SourceSet::overrides(&set.classes, &folder))?;
                }
                context.progress.step();
                for test in tests {
                    if let Some((buggy, false)) = judge.trace(test, &case.armed)?
                        && let Some((fixed, true)) = judge.trace(test, &Armed::Nothing)?
                    {
                        return keep(
                            *mutant,
                            TracePair { test, fixed, buggy, untraced: &untraced },
                        )
                        .map(|()| true);
                    }
                }
                Ok(false)
            })
        })?;
        open.extend(work.into_iter().zip(are_done).filter(|it| !it.1).map(|it| it.0));
    }
    Ok(())
}

impl Judge<'_, '_> {
    /// With whether the test passed.
    fn trace(&mut self, test: &str, armed: &Armed) -> Result<Option<(Trace, bool)>> {
        /// What the most steps can take, at a tenth of a millisecond each.
        const TRACING: std::time::Duration = std::time::Duration::from_secs(10);

        // Each case of a JUnit 4 test with parameters is a unit of its own.
        let units: Vec<_> =
            (0..self.suite.units.len()).filter(|it| self.suite.units[*it].name == test).collect();
        if units.is_empty() {
            return Ok(None);
        }
        let place = self.fresh_place()?;
        let limit = super::time_limit(self.suite.usual(units.iter().copied())) + TRACING;
        let steps = vec![self.suite.step(&units, limit)];
        let order = Order { is_traced: true, steps, ..self.order(place, armed, &[], TRACING) };
        let mut trial = self.alone(|judge| judge.station.run(&order))?;
        let trace = trial.ran.pop().and_then(|it| it.trace).map(|mut trace| {
            let accesses = trace.steps.iter_mut().flat_map(|it| it.4.iter_mut().chain(&mut it.5));
            for (_, value) in accesses.filter(|it| it.1.contains(std::path::MAIN_SEPARATOR)) {
                *value = self.station.sandbox.anonymise(value);
            }
            trace
        });
        Ok(trace.map(|it| (it, trial.passed())))
    }
}
