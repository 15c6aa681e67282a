//! Judges all mutants, and gathers what each module's tests found.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::engine::{Errand, for_each_suite};
use super::pool::{Pool, Work};
use super::{Context, LeftOut, Outcome, Settings, Verdict};
use crate::fault::project_fault;

#[derive(Default)]
pub struct Findings {
    /// By the mutant's index.
    pub outcomes: Vec<Outcome>,
    pub tests: BTreeSet<String>,
    pub flaky: BTreeSet<LeftOut>,
    pub failing: BTreeSet<LeftOut>,
    /// Test classes that had to run while no other did.
    pub serial: BTreeSet<String>,
}

pub fn run(context: &Context) -> Result<Findings> {
    let mutants = &context.mutants.all;
    let start = |ignored: &Option<String>| {
        Outcome::of(
            if ignored.is_some() { Verdict::Ignored } else { Verdict::Survived },
            ignored.clone(),
        )
    };
    let outcomes = mutants.iter().map(|mutant| start(&mutant.ignored)).collect();
    let mut judging = Judging {
        settings: context.settings,
        findings: Findings { outcomes, ..Findings::default() },
    };
    let pending = (0..mutants.len()).filter(|index| mutants[*index].ignored.is_none()).collect();
    for_each_suite(context, pending, None, &mut judging)?;
    let findings = judging.findings;
    if findings.tests.is_empty() {
        let names = findings.flaky.iter().chain(&findings.failing);
        let left_out: String =
            names.map(|it| format!("\n  left out as flaky or failing: {}", it.name)).collect();
        return Err(project_fault!(
            "no test ran and passed, so no mutant can be judged. Add tests, or check that the build runs them{left_out}"
        ));
    }
    Ok(findings)
}

struct Judging<'a> {
    settings: &'a Settings,
    findings: Findings,
}

impl Errand for Judging<'_> {
    fn run(&mut self, pool: &mut Pool, mut work: Work) -> Result<()> {
        let findings = &mut self.findings;
        if let Some(seed) = self.settings.shuffle {
            fastrand::Rng::with_seed(seed).shuffle(&mut work);
        }
        let mut outcomes = BTreeMap::new();
        while !work.is_empty() {
            outcomes.extend(pool.share("Testing mutants", &work, |judge, mutant, placement| {
                judge.judge(mutant, placement)
            })?);
            // A test may turn out to be flaky only after it has been credited with kills.
            let newly_flaky: Vec<_> = left_out(&pool.knowledge().flaky)
                .filter(|it| !findings.flaky.contains(it))
                .collect();
            work.retain(|(mutant, _)| {
                newly_flaky.iter().any(|it| outcomes[mutant].killed_by.contains(&it.name))
            });
            findings.flaky.extend(newly_flaky);
        }
        outcomes.into_iter().for_each(|(mutant, outcome)| findings.outcomes[mutant].merge(outcome));

        let (suite, knowledge) = (&pool.suite, pool.knowledge());
        findings.flaky.extend(left_out(&knowledge.flaky));
        findings.failing.extend(left_out(&knowledge.failing));
        findings
            .serial
            .extend(knowledge.serial.iter().map(|class| suite.units[*class].name.clone()));
        let tests =
            suite.units.iter().filter(|it| !it.id.is_empty() && !knowledge.is_left_out(&it.id));
        findings.tests.extend(tests.map(|it| it.name.clone()));
        Ok(())
    }

    fn is_done_with(&self, mutant: usize) -> bool {
        !self.settings.matrix && self.findings.outcomes[mutant].verdict.is_detected()
    }

    fn lacks_tests(&self) -> bool {
        self.findings.tests.is_empty()
    }
}

fn left_out(tests: &BTreeMap<String, String>) -> impl Iterator<Item = LeftOut> {
    tests.iter().map(|(id, name)| LeftOut { name: name.clone(), id: id.clone() })
}
