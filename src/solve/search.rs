//! A mutant's conditions in terms of its method's inputs, and inputs that meet them.

use anyhow::Result;

use super::inputs::{Outcome, find};
use super::machine::{Bench, Exit, Mode, Obstacle, Run};
use super::simplify::simplest;
use super::term::{Terms, parts};
use super::unit::Unit;
use super::{Input, Oracle, Program, Site};
use crate::script::Member;

/// How often loops are unrolled: at first, and if that gives no input.
const ROUNDS: [usize; 2] = [3, 10];

/// For the conditions, and again for the inputs. Where something is guessed at, a fraction will do.
const WORK: u64 = 10_000_000;

/// A condition of this many characters is taken in at a glance.
const SHORT: usize = 24;

/// More iterations are tried only for a formula of fewer terms.
const SMALL: usize = 500;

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

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Specification,
    StrongInput,
}

pub fn derive(program: &Program, site: &Site, goal: Goal, oracle: &mut Oracle) -> Result<Derived> {
    let mut derived = Derived::default();
    let Some(unit) = Unit::around(site.node) else {
        return Ok(Derived {
            obstacle: Some("the change is in code that is never executed as such".into()),
            ..derived
        });
    };
    let is_in_loop = site.node.ancestors().any(|it| it.kind().is_loop() && unit.body.contains(it));
    for rounds in ROUNDS {
        let terms = Terms::default();
        let bench = Bench::new(&terms, program, unit, Mode::Search(rounds));
        match bench.original(Some(site)).and_then(|it| Ok((it, bench.mutated(site)?))) {
            Ok((original, mutated)) => {
                if !search(&bench, [original, mutated], (goal, is_in_loop), oracle, &mut derived)? {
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
    (goal, is_in_loop): (Goal, bool),
    oracle: &mut Oracle,
    derived: &mut Derived,
) -> Result<bool> {
    let (terms, visits) = (bench.terms, &original.visits);
    let reaches = terms.any(visits.iter().map(|it| it.path));
    let infects = match &visits[..] {
        [only] => only.infects,
        _ => terms.any(visits.iter().map(|it| it.path.and(it.infects))),
    };
    let differs = bench.difference(&original, &mutated).knowing(reaches);
    let ending = |run: &Run<'t>| {
        !terms.any(run.flows.iter().filter(|it| it.exit == Exit::Cutoff).map(|it| it.state.path))
    };
    let ends = ending(&original).and(ending(&mutated));
    let guess = original.guess.as_ref().or(mutated.guess.as_ref());

    oracle.allow(if guess.is_none() { WORK } else { WORK / 20 });
    let are_visits_known =
        !visits.is_empty() && (visits.len() == 1 && !is_in_loop || original.guess.is_none());
    if goal == Goal::Specification
        && are_visits_known
        && visits.iter().all(|it| it.is_reach_exact && it.is_infection_exact)
    {
        derived.reach = simplest(reaches, terms.truth(true), oracle)?;
        if derived.reach.is_some() {
            // A textbook gives it for all values, as long as that is short.
            derived.infect = simplest(infects, terms.truth(true), oracle)?;
            if derived.infect.as_ref().is_none_or(|it| it.len() > SHORT) && !reaches.is(true) {
                derived.infect = simplest(infects.knowing(reaches), reaches, oracle)?;
            }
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

    oracle.allow(if guess.is_none() { WORK } else { WORK / 10 });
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
    // Where the mutant loops for too long, any input that infects will do.
    let last_resort = Some(ending(&original)).filter(|it| *it != ends && derived.strong.is_none());
    // No JVM could confirm that a guessed path does not propagate.
    let wishes =
        [ends.and(!differs)].into_iter().filter(|_| guess.is_none() || derived.strong.is_none());
    for wish in wishes.chain(last_resort).collect::<Vec<_>>() {
        if goal == Goal::Specification
            && derived.weak.is_none()
            && let Outcome::Found(input) = find(bench, &[reaches, infects, wish], oracle)?
        {
            derived.weak = Some(input);
        }
    }
    Ok(is_ruled_out
        && !ends.is(true)
        && guess.is_some()
        && parts(&[reaches, infects, differs], false).len() < SMALL)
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
