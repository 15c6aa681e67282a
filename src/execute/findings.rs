//! Judges all mutants, and gathers what each module's tests found.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::engine::{Errand, for_each_suite};
use super::hearing::Hearing;
use super::pool::{Pool, Work};
use super::reuse::Recall;
use super::{Context, LeftOut, Outcome, Settings, Verdict};
use crate::bytecode::Code;
use crate::cache::Cache;
use crate::fault::project_fault;

#[derive(Default)]
pub struct Findings {
    /// By the mutant's index.
    pub outcomes: Vec<Outcome>,
    pub tests: Tests,
    /// The mutants with a verdict from the cache, and for which no test ran.
    pub reused: usize,
}

#[derive(Serialize, Deserialize, Default, Clone)]
pub struct Tests {
    pub passing: BTreeSet<String>,
    pub flaky: BTreeSet<LeftOut>,
    pub failing: BTreeSet<LeftOut>,
    /// Test classes that had to run while no other did.
    pub serial: BTreeSet<String>,
}

impl Tests {
    fn extend(&mut self, other: Self) {
        self.passing.extend(other.passing);
        self.flaky.extend(other.flaky);
        self.failing.extend(other.failing);
        self.serial.extend(other.serial);
    }
}

/// Judges the chosen mutants. The outcomes of the others mean nothing.
pub fn run<'a>(
    context: &Context,
    chosen: impl IntoIterator<Item = usize>,
    cache: Option<&'a Cache<'a>>,
) -> Result<Findings> {
    let mutants = &context.mutants.all;
    let start = |ignored: &Option<String>| {
        Outcome::of(
            if ignored.is_some() { Verdict::Ignored } else { Verdict::Survived },
            ignored.clone(),
        )
    };
    let outcomes = mutants.iter().map(|mutant| start(&mutant.ignored)).collect();
    let mut findings = Findings { outcomes, ..Findings::default() };
    let mut pending: BTreeSet<_> =
        chosen.into_iter().filter(|index| mutants[*index].ignored.is_none()).collect();
    for (tests, outcomes) in cache.iter().flat_map(|it| it.settled()) {
        findings.tests.extend(tests.clone());
        for (mutant, outcome) in outcomes.into_iter().filter(|it| pending.remove(&it.0)) {
            findings.outcomes[mutant] = outcome.clone();
            findings.reused += 1;
        }
    }
    if pending.is_empty() && (findings.reused > 0 || context.mutants.is_a_part) {
        return Ok(findings);
    }
    judge(context, &pending, cache, findings)
}

/// Runs the tests with no mutant.
pub fn tests(context: &Context) -> Result<Tests> {
    Ok(judge(context, &BTreeSet::new(), None, Findings::default())?.tests)
}

fn judge<'a>(
    context: &Context,
    pending: &BTreeSet<usize>,
    cache: Option<&'a Cache<'a>>,
    findings: Findings,
) -> Result<Findings> {
    let mut judging =
        Judging { settings: context.settings, cache, findings, reused: BTreeMap::new() };
    for_each_suite(context, pending.iter().copied().collect(), None, &mut judging)?;
    let Judging { mut findings, reused, .. } = judging;
    if findings.tests.passing.is_empty() {
        let names = findings.tests.flaky.iter().chain(&findings.tests.failing);
        let left_out: String =
            names.map(|it| format!("\n  left out as flaky or failing: {}", it.name)).collect();
        return Err(project_fault!(
            "no test ran and passed, so no mutant can be judged. Add tests, or check that the build runs them{left_out}"
        ));
    }
    findings.reused += reused.values().filter(|it| **it).count();
    if let Some(cache) = cache {
        let outcomes = pending.iter().map(|it| (*it, &findings.outcomes[*it]));
        cache.keep_settled(&findings.tests, outcomes.filter(|it| it.1.verdict != Verdict::Error));
    }
    Ok(findings)
}

struct Judging<'a, 'c> {
    settings: &'a Settings,
    cache: Option<&'c Cache<'c>>,
    findings: Findings,
    /// For each mutant that needs tests, whether the cache has spared them all.
    reused: BTreeMap<usize, bool>,
}

impl Errand for Judging<'_, '_> {
    fn run(&mut self, pool: &mut Pool, mut work: Work) -> Result<()> {
        let Findings { tests, outcomes: all, .. } = &mut self.findings;
        if let Some(seed) = self.settings.shuffle {
            fastrand::Rng::with_seed(seed).shuffle(&mut work);
        }
        let recall = self.cache.map(|cache| Recall::new(cache, pool));
        let mut outcomes = BTreeMap::new();
        while !work.is_empty() {
            outcomes.extend(pool.share_in_turns(
                "Testing mutants",
                &work,
                |judge, mutant, placement| Hearing::open(judge, recall.as_ref(), mutant, placement),
                |judge, hearing| hearing.close(judge, recall.as_ref()),
            )?);
            // A test may turn out to be flaky only after it has been credited with kills.
            let newly_flaky: Vec<_> =
                left_out(&pool.knowledge().flaky).filter(|it| !tests.flaky.contains(it)).collect();
            work.retain(|(mutant, _)| {
                newly_flaky.iter().any(|it| outcomes[mutant].0.killed_by.contains(&it.name))
            });
            tests.flaky.extend(newly_flaky);
        }
        for (mutant, (outcome, is_reused)) in outcomes {
            all[mutant].merge(outcome);
            is_reused.iter().for_each(|it| *self.reused.entry(mutant).or_insert(true) &= it);
        }

        let (suite, knowledge) = (&pool.suite, pool.knowledge());
        let passing =
            suite.units.iter().filter(|it| !it.id.is_empty() && !knowledge.is_left_out(&it.id));
        tests.extend(Tests {
            passing: passing.map(|it| it.name.clone()).collect(),
            flaky: left_out(&knowledge.flaky).collect(),
            failing: left_out(&knowledge.failing).collect(),
            serial: knowledge.serial.iter().map(|it| suite.units[*it].name.clone()).collect(),
        });
        Ok(())
    }

    fn is_done_with(&self, mutant: usize) -> bool {
        !self.settings.matrix && self.findings.outcomes[mutant].verdict.is_detected()
    }

    fn code(&self) -> Option<&Code> {
        self.cache.map(Cache::code)
    }

    fn lacks_tests(&self) -> bool {
        self.findings.tests.passing.is_empty()
    }
}

fn left_out(tests: &BTreeMap<String, String>) -> impl Iterator<Item = LeftOut> {
    tests.iter().map(|(id, name)| LeftOut { name: name.clone(), id: id.clone() })
}
