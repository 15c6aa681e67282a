//! Decides whether an earlier judgement of a mutant still holds, by what the probe has just seen.

use std::collections::{BTreeSet, HashMap};

use super::case::Case;
use super::judge::Judge;
use super::pool::Pool;
use super::suite::UnitId;
use super::trial::Footprint;
use super::{Outcome, Verdict};
use crate::cache::{Cache, Judgement, hash_of_path, short};
use crate::weave::{Infection, Placement};
use crate::workspace::Master;

pub struct Recall<'a> {
    cache: &'a Cache<'a>,
    master: &'a Master,
    /// The number of the tests' JVM in the project.
    jvm: usize,
    /// A hash of what every test may depend on: code whose work lasts, and the files that were opened.
    common: blake3::Hash,
    /// For each test class, a hash of the code that it runs.
    classes: HashMap<UnitId, blake3::Hash>,
}

impl<'a> Recall<'a> {
    pub fn new(cache: &'a Cache, pool: &Pool<'a>) -> Self {
        let (code, blueprint, project) =
            (cache.code(), &pool.floor.blueprint, pool.context.project);
        let lasting = pool.suite.lasting.iter().chain(&blueprint.classes.unhooked);
        let mut common = blake3::Hasher::new();
        common.update(code.hash_of_all(lasting).as_bytes());
        for file in &pool.opened {
            common.update(project.relative(file).as_bytes());
            common.update(hash_of_path(&pool.master.path_of(file)).as_bytes());
        }
        cache.rest_on([], &pool.opened, |it| pool.master.path_of(it));
        let footprints = pool.suite.footprints.iter();
        Self {
            cache,
            master: pool.master,
            jvm: project
                .test_jvms()
                .take_while(|it| !std::ptr::eq(*it, blueprint.launch.jvm))
                .count(),
            common: common.finalize(),
            classes: footprints.map(|(class, it)| (*class, code.hash_of_all(it))).collect(),
        }
    }

    pub fn find(&self, judge: &Judge, case: &Case, mutant: usize) -> Option<Outcome> {
        let holds = |it: &Judgement| self.basis(judge, case, it).as_ref() == Some(&it.basis);
        let Outcome { verdict, reason, killed_by, .. } =
            self.cache.judgement(mutant, self.jvm, holds)?.outcome.clone();
        Some(Outcome { verdict, reason, killed_by, ..judge.outcome(case) })
    }

    /// Takes what the trials since the last call have run and opened.
    pub fn collect(&self, judge: &mut Judge) -> Footprint {
        let footprint = std::mem::take(&mut judge.station.footprint);
        let lasting = footprint.lasting.difference(&judge.suite.lasting).copied();
        self.cache
            .rest_on(lasting, &judge.station.sandbox.take_opened(), |it| self.master.path_of(it));
        footprint
    }

    pub fn keep(
        &self,
        judge: &Judge,
        (case, mutant, placement): (&Case, usize, Placement),
        footprint: &Footprint,
        outcome: &Outcome,
    ) {
        let mut judgement = Judgement {
            outcome: Outcome { reached_by: Vec::new(), ..outcome.clone() },
            strayed: None,
            is_of_all_tests: footprint.left_warm_worker,
            basis: String::new(),
        };
        // Any code may come to use the constants of a class that is compiled by itself.
        if !footprint.has_gaps && matches!(placement, Placement::Woven { .. }) {
            let classes = judges(judge, case, &judgement).unwrap_or_default();
            let is_usual =
                |it: &&u32| classes.iter().any(|class| judge.suite.footprints[class].contains(it));
            let strayed = footprint.entered.iter().filter(|it| !is_usual(it));
            judgement.strayed =
                Some(strayed.map(|it| self.cache.code().name(*it).into()).collect());
        }
        if let Some(basis) = self.basis(judge, case, &judgement) {
            self.cache.keep_judgement(mutant, self.jvm, Judgement { basis, ..judgement });
        }
    }

    /// A hash of all that a judgement would depend on if it were made now. None if it could not be.
    fn basis(&self, judge: &Judge, case: &Case, judgement: &Judgement) -> Option<String> {
        let (suite, code) = (judge.suite, self.cache.code());
        let mut basis = blake3::Hasher::new_keyed(self.common.as_bytes());
        // The build's order of classes differs from one checkout to the next.
        let mut classes = Vec::from_iter(judges(judge, case, judgement)?);
        classes.sort_by_key(|it| &suite.units[*it].name);
        for class in classes {
            basis
                .update(suite.units[class].name.as_bytes())
                .update(self.classes[&class].as_bytes());
        }
        match &judgement.strayed {
            Some(names) => {
                let members: Option<Vec<_>> = names.iter().map(|it| code.id(it)).collect();
                basis.update(code.hash_of_all(&members?).as_bytes())
            }
            None => basis.update(self.cache.all_code.as_bytes()),
        };
        if !is_one_kill(judge, judgement) {
            let infected = case.plan.reached.iter().filter(|it| it.1 > Infection::None);
            let ids: BTreeSet<_> = infected.map(|it| &suite.units[it.0].id).collect();
            let conditions = (ids, case.plan.needs_fresh_state, judge.knowledge().left_out());
            basis.update(&serde_json::to_vec(&conditions).ok()?);
        }
        Some(short(basis.finalize()))
    }
}

/// Whether the judgement rests on one test, whatever the others do.
fn is_one_kill(judge: &Judge, judgement: &Judgement) -> bool {
    judgement.outcome.verdict.is_detected() && !judge.context.settings.matrix
}

/// The test classes that a judgement is about. None if it is an error, or a killer is gone or left out.
fn judges(judge: &Judge, case: &Case, judgement: &Judgement) -> Option<BTreeSet<UnitId>> {
    let (suite, outcome) = (judge.suite, &judgement.outcome);
    let killer = |name: &String| {
        suite.named(name).filter(|it| !judge.knowledge().is_left_out(&suite.units[*it].id))
    };
    let mut units: Vec<_> = outcome.killed_by.iter().map(killer).collect::<Option<_>>()?;
    if !is_one_kill(judge, judgement) {
        units.extend(if judgement.is_of_all_tests { &suite.classes } else { &case.plan.suspects });
    }
    (outcome.verdict != Verdict::Error)
        .then(|| units.iter().map(|it| suite.class_of(*it)).collect())
}
