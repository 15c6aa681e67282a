//! Proofs that a mutant does what the original does, for all inputs.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::java::spell;
use super::machine::{Bench, Conjecture, Mode, Visit};
use super::oracle::{Answer, Oracle};
use super::term::{Fact, Place, Terms};
use super::unit::Unit;
use super::{Program, Site};
use crate::syntax::{NodeId, Tree};

pub enum Proof {
    Unreachable,
    /// The changed code does the same each time it runs, for these reasons.
    NeverInfects(Vec<String>),
    /// Nothing that comes later depends on what it changes.
    Unused,
    /// It changes something, and the code around it ends the same even so.
    Masked,
}

/// For one proof, and for the invariants of one unit.
const WORK: u64 = 6_000_000;

type Invariants = HashSet<(Place, String)>;

/// Remembers what holds in the loops of each unit.
pub struct Prover<'p> {
    program: &'p Program<'p>,
    invariants: HashMap<(*const Tree, NodeId), Invariants>,
}

impl<'p> Prover<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { program, invariants: HashMap::new() }
    }

    pub fn prove(&mut self, site: &Site, oracle: &mut Oracle) -> Result<Option<Proof>> {
        let Some(unit) = Unit::around(site.node) else {
            return Ok(None);
        };
        let terms = Terms::default();
        let bench = Bench::new(&terms, self.program, unit, Mode::Prove);
        // With no visit, the machine has not shown that it knows of the mutant at all.
        let Some(original) = bench.original(Some(site)).ok().filter(|it| !it.visits.is_empty())
        else {
            return Ok(None);
        };
        let key = (std::ptr::from_ref(unit.body.tree), unit.body.id);
        if oracle.has_solver()
            && !original.conjectures.is_empty()
            && !self.invariants.contains_key(&key)
        {
            self.invariants.insert(key, invariants(self.program, unit, oracle)?);
        }
        let is_invariant = |it: &&Conjecture| {
            self.invariants
                .get(&key)
                .is_some_and(|all| all.contains(&(it.place, it.reason.clone())))
        };
        for invariant in original.conjectures.iter().filter(is_invariant) {
            invariant.about.iter().for_each(|it| _ = it.given(invariant.holds, &invariant.reason));
        }

        oracle.allow(WORK);
        let infects = terms.any(original.visits.iter().map(|it| it.path.and(it.infects)));
        match oracle.check(&[infects], &[])? {
            Answer::Impossible => return explain(&original.visits, oracle).map(Some),
            Answer::Unknown if oracle.has_solver() => return Ok(None),
            _ => {}
        }
        let Ok(mutated) = bench.mutated(site) else {
            return Ok(None);
        };
        let differs = bench.difference(&original, &mutated);
        let proof = if differs.is(false) { Proof::Unused } else { Proof::Masked };
        Ok(oracle.is_impossible(&[infects, differs])?.then_some(proof))
    }
}

fn explain(visits: &[Visit], oracle: &mut Oracle) -> Result<Proof> {
    let terms = visits[0].path.terms;
    if !oracle.has_solver() || visits.iter().all(|it| it.infects.is(false)) {
        return Ok(Proof::NeverInfects(Vec::new()));
    } else if oracle.is_impossible(&[terms.any(visits.iter().map(|it| it.path))])? {
        return Ok(Proof::Unreachable);
    }
    let mut reasons = Vec::new();
    for visit in visits {
        let guard = |holds| Fact {
            holds,
            reason: spell(holds)
                .map_or("the code before it has ruled the other cases out".into(), |it| {
                    format!("only inputs with `{it}` get here")
                }),
        };
        let guards: Vec<_> = visit.path.conjuncts().into_iter().map(guard).collect();
        let found = oracle.reasons(visit.infects, &guards)?;
        reasons.extend(found.into_iter().filter(|it| !reasons.contains(it)).collect::<Vec<_>>());
    }
    Ok(Proof::NeverInfects(reasons))
}

/// The largest set of conjectures that no iteration breaks while all of them hold.
fn invariants(program: &Program, unit: Unit, oracle: &mut Oracle) -> Result<Invariants> {
    oracle.allow(WORK);
    let terms = Terms::default();
    let mut left = Bench::new(&terms, program, unit, Mode::Prove)
        .original(None)
        .map(|it| it.conjectures)
        .unwrap_or_default();
    loop {
        let breaks: Vec<_> = left.iter().map(|it| it.broken).collect();
        match oracle.check(
            &[terms.all(left.iter().map(|it| it.holds)), terms.any(breaks.iter().copied())],
            &breaks,
        )? {
            Answer::Impossible => {
                return Ok(left.into_iter().map(|it| (it.place, it.reason)).collect());
            }
            Answer::Possible(model) if breaks.iter().any(|it| model[it] != 0) => {
                left.retain(|it| model[&it.broken] == 0)
            }
            _ => return Ok(Invariants::new()),
        }
    }
}
