//! Finds a short condition that means the same as a long one.
//!
//! It guesses from examples, and the solver either confirms a guess or gives another example.

use anyhow::Result;

use super::java::{is_character, spell};
use super::oracle::{Answer, Oracle};
use super::smt::Model;
use super::term::{Function, Op, Sort, Term, parts};
use crate::syntax::BinaryOp;

/// Bounds on the guessing. Each example takes a question to the solver.
const MAX_EXAMPLES: usize = 14;
const MAX_UNKNOWNS: usize = 4;
const MAX_CONSTANTS: usize = 4;
const MAX_ATOMS: usize = 40;
const MAX_TERMS: usize = 1_500;

struct Guess<'t> {
    term: Term<'t>,
    length: usize,
    /// The atom that the solver evaluates, and whether the guess is its opposite.
    source: (Term<'t>, bool),
    /// A bit for each example in which it holds.
    truths: u32,
}

/// Java code that agrees with `condition` wherever `context` holds. None if there is no short one.
pub fn simplest<'t>(
    condition: Term<'t>,
    context: Term<'t>,
    oracle: &mut Oracle,
) -> Result<Option<String>> {
    let plain = spell(without_repeats(condition));
    let is_leaf = |it: &Term| it.bits().is_some() || is_unknown(*it);
    let is_simple = |it: Term| {
        is_leaf(&it)
            || it
                .args
                .iter()
                .all(|it| is_leaf(it) || it.op == Op::Same && it.args.iter().all(is_leaf))
    };
    if condition.bits().is_some() || context.is(true) && plain.is_some() && is_simple(condition) {
        return Ok(plain);
    }
    let all = parts(&[condition], false);
    if all.len() > MAX_TERMS {
        return Ok(plain);
    }
    let atoms = atoms(&all);
    let guess = |source: (Term<'t>, bool)| {
        let term = if source.1 { !source.0 } else { source.0 };
        Some(Guess { term, length: spell(term)?.len(), source, truths: 0 })
    };
    let mut guesses: Vec<_> =
        atoms.iter().flat_map(|it| [(*it, false), (*it, true)]).filter_map(guess).collect();
    let (wanted, mut truths) = ([&atoms[..], &[condition]].concat(), 0);
    for example in 0..MAX_EXAMPLES {
        let Some(best) = best_guess(
            condition,
            &guesses,
            truths,
            example,
            plain.as_ref().map_or(usize::MAX, String::len),
        ) else {
            break;
        };
        match oracle.check(&[context, !condition.same(best)], &wanted)? {
            Answer::Impossible => return Ok(spell(best)),
            Answer::Unknown => break,
            Answer::Possible(model) => {
                truths |= u32::from(model[&condition] != 0) << example;
                guesses.iter_mut().for_each(|it| it.learn(&model, example));
            }
        }
    }
    Ok(plain)
}

fn without_repeats(condition: Term<'_>) -> Term<'_> {
    let (mut kept, mut pending) = (Vec::new(), vec![condition]);
    while let Some(part) = pending.pop() {
        match part.op {
            Op::Binary(BinaryOp::And) => pending.extend(part.args.iter().rev()),
            Op::Not if part.args[0].op == Op::Binary(BinaryOp::Or) => {
                pending.extend(part.args[0].args.iter().rev().map(|it| !*it))
            }
            _ => kept.extend((!kept.contains(&part)).then_some(part)),
        }
    }
    condition.terms.all(kept)
}

impl<'t> Guess<'t> {
    fn learn(&mut self, model: &Model<'t>, example: usize) {
        self.truths |= u32::from((model[&self.source.0] != 0) != self.source.1) << example;
    }
}

/// The shortest constant, atom or pair of atoms that fits all examples.
fn best_guess<'t>(
    condition: Term<'t>,
    guesses: &[Guess<'t>],
    truths: u32,
    examples: usize,
    shorter_than: usize,
) -> Option<Term<'t>> {
    if truths == (1 << examples) - 1 || truths == 0 {
        return Some(condition.terms.truth(truths != 0 || examples == 0));
    }
    let single = guesses.iter().filter(|it| it.truths == truths).min_by_key(|it| it.length);
    if let Some(single) = single.filter(|it| it.length < shorter_than) {
        return Some(single.term);
    }
    let pairs = guesses
        .iter()
        .enumerate()
        .flat_map(|(at, a)| guesses[at + 1..].iter().map(move |b| (a, b)));
    let fitting = pairs.filter(|(a, b)| {
        (a.truths & b.truths == truths || a.truths | b.truths == truths)
            && a.length + b.length + " && ".len() < shorter_than
    });
    let (a, b) = fitting.min_by_key(|(a, b)| a.length + b.length)?;
    Some(if a.truths & b.truths == truths { a.term.and(b.term) } else { a.term.or(b.term) })
}

fn is_unknown(term: Term) -> bool {
    let is_measure = matches!(
        term.function(),
        Some(
            Function::TextLength | Function::ArrayLength | Function::Observed(_) | Function::CharAt
        )
    );
    term.function().is_some() && (term.is_initial() || is_measure) && term.sort != Sort::World
}

/// The condition's own tests, in their order, and then simple ones on what it mentions.
fn atoms<'t>(all: &[Term<'t>]) -> Vec<Term<'t>> {
    let is_test = |it: &&Term| {
        it.sort == Sort::Bool
            && it.bits().is_none()
            && (it.function().is_some() || it.args.iter().all(|it| it.sort != Sort::Bool))
    };
    let mut atoms: Vec<_> = all
        .iter()
        .filter(is_test)
        .filter(|it| spell(**it).is_some())
        .take(MAX_ATOMS)
        .copied()
        .collect();
    let is_number = |it: &&Term| {
        is_unknown(**it)
            && it.sort != Sort::Bool
            && it.sort != Sort::Object
            && spell(**it).is_some()
    };
    let numbers: Vec<_> = all.iter().filter(is_number).take(MAX_UNKNOWNS).copied().collect();
    for (at, number) in numbers.iter().copied().enumerate() {
        let constants = all
            .iter()
            .filter(|it| it.sort == number.sort && it.bits().is_some())
            .take(MAX_CONSTANTS);
        let others = numbers[at + 1..].iter().filter(|it| it.sort == number.sort);
        for other in [number.like(0)].iter().chain(constants).chain(others) {
            atoms.extend(
                [BinaryOp::Eq, BinaryOp::Lt, BinaryOp::Gt].map(|op| number.binary(op, *other)),
            );
        }
        if number.sort.is_integral() && !is_character(number) {
            atoms.push(number.binary(BinaryOp::Rem, number.like(2)).same(number.like(0)));
        }
    }
    let mut seen = std::collections::HashSet::new();
    atoms.retain(|it| seen.insert(*it));
    atoms
}
