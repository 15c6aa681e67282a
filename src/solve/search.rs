//! A mutant's conditions in terms of its method's inputs, and inputs that meet them.

use anyhow::Result;

use super::inputs::{Outcome, find};
use super::machine::{Bench, Exit, Mode, Obstacle, Run};
use super::simplify::simplest;
use super::term::Terms;
use super::unit::Unit;
use super::{Input, Oracle, Program, Site};
use crate::script::Member;

/// How often loops are unrolled: at first, and if that gives no input.
const ROUNDS: [usize; 2] = [3, 10];

/// A condition is there only if it is exact. Each takes those before it for granted.
#[derive(Default)]
pub struct Derived {
    pub reach: Option<String>,
    pub infect: Option<String>,
    pub propagate: Option<String>,
    /// Nothing has run these yet. The weak one does not propagate, where there is such an input.
    pub weak: Option<Input>,
    pub strong: Option<Input>,
    /// Why something is missing, as a clause.
    pub obstacle: Option<String>,
}

pub fn derive(program: &Program, site: &Site, oracle: &mut Oracle) -> Result<Derived> {
    let mut derived = Derived::default();
    let Some(unit) = Unit::around(site.node) else {
        return Ok(Derived {
            obstacle: Some("the change is in code that is never executed as such".into()),
            ..derived
        });
    };
    for rounds in ROUNDS {
        let terms = Terms::default();
        let bench = Bench::new(&terms, program, unit, Mode::Search(rounds));
        match bench.original(Some(site)).and_then(|it| Ok((it, bench.mutated(site)?))) {
            Ok((original, mutated)) => {
                if !search(&bench, [original, mutated], oracle, &mut derived)? {
                    break;
                }
            }
            Err(Obstacle(what)) => {
                derived.obstacle.get_or_insert(format!("it cannot encode {what}"));
                break;
            }
        }
    }
    Ok(derived)
}

/// Tells whether more iterations could help.
fn search<'t>(
    bench: &Bench<'t>,
    [original, mutated]: [Run<'t>; 2],
    oracle: &mut Oracle,
    derived: &mut Derived,
) -> Result<bool> {
    let (terms, visits) = (bench.terms, &original.visits);
    let reaches = terms.any(visits.iter().map(|it| it.path));
    let infects = match &visits[..] {
        [only] => only.infects,
        _ => terms.any(visits.iter().map(|it| it.path.and(it.infects))),
    };
    let differs = bench.difference(&original, &mutated);
    let cutoffs = original.flows.iter().chain(&mutated.flows).filter(|it| it.exit == Exit::Cutoff);
    let ends = !terms.any(cutoffs.map(|it| it.state.path));
    let guess = original.guess.as_ref().or(mutated.guess.as_ref());

    let are_visits_known = !visits.is_empty() && (visits.len() == 1 || original.guess.is_none());
    if are_visits_known && visits.iter().all(|it| it.is_reach_exact && it.is_infection_exact) {
        derived.reach = simplest(reaches, terms.truth(true), oracle)?;
        if derived.reach.is_some() {
            derived.infect = simplest(infects, reaches, oracle)?;
        }
        if derived.infect.is_some() && guess.is_none() {
            derived.propagate = simplest(differs, reaches.and(infects).and(ends), oracle)?;
        }
    }
    derived.obstacle = match guess {
        Some(Obstacle(what)) => Some(format!("it cannot see through {what}")),
        None => derived
            .propagate
            .is_none()
            .then(|| "the conditions on the inputs have no short form".into()),
    };
    if let Some(why) = why_no_call(bench) {
        derived.obstacle = Some(why.into());
        return Ok(false);
    }

    let strong = find(bench, &[reaches, infects, ends, differs], oracle)?;
    let is_ruled_out = matches!(strong, Outcome::Impossible);
    match strong {
        Outcome::Found(input) => derived.strong = Some(input),
        Outcome::Unknown => derived.obstacle = Some("it reached its limit of work".into()),
        Outcome::Impossible => {
            _ = derived
                .obstacle
                .get_or_insert("none of the inputs that it can build shows a difference".into())
        }
    }
    if derived.weak.is_none()
        && let Outcome::Found(input) = find(bench, &[reaches, infects, ends, !differs], oracle)?
    {
        derived.weak = Some(input);
    }
    Ok(is_ruled_out && !ends.is(true) && guess.is_some())
}

fn why_no_call(bench: &Bench) -> Option<&'static str> {
    let unit = bench.unit;
    match unit.method() {
        None => Some("the change is in a lambda or an initialiser, which no input calls by itself"),
        Some(_) if unit.inputs().is_none_or(|it| it.len() != unit.parameters().count()) => {
            Some("the method reads variables of the code around it")
        }
        Some(method) if bench.program.reaches_outside(&Member::of(unit.body.tree, method)) => Some(
            "the method may reach files, the network or processes, so it gets no invented input",
        ),
        Some(_) => None,
    }
}
