//! Asks the solver for inputs that can be built, and that are as small as can be.

use anyhow::Result;

use super::java::is_character;
use super::machine::Bench;
use super::oracle::{Answer, Oracle};
use super::term::{Function, Known, Op, Slot, Sort, Term, parts};
use super::values::{Input, Shape};

/// Longer strings and arrays are no help to a reader.
const LONGEST: i64 = 40;

/// A private counter gets to other values only after more calls than a test makes.
const HIGHEST_COUNT: i64 = 10_000;

/// Each value that is made smaller takes a few questions.
const MAX_QUESTIONS: usize = 12;

/// In a formula of more terms, values are made smaller only all at once.
const SMALL: usize = 300;

pub enum Outcome {
    Found(Input),
    Impossible,
    Unknown,
}

pub fn find<'t>(bench: &Bench<'t>, claims: &[Term<'t>], oracle: &mut Oracle) -> Result<Outcome> {
    let terms = bench.terms;
    if terms.all(claims.iter().copied()).is(false) {
        return Ok(Outcome::Impossible);
    }
    let parameters = bench
        .unit
        .inputs()
        .unwrap_or_default()
        .into_iter()
        .map(|(name, ty)| bench.input(name, &ty.binary));
    let roots: Vec<_> =
        parameters.chain([bench.this(), terms.null()]).chain(claims.iter().copied()).collect();
    let mentioned = parts(&roots, true);
    let limits = limits(bench, &mentioned);
    let mut claims = [claims, &[limits]].concat();

    let unknowns: Vec<_> = parts(&[&roots[..], &[limits]].concat(), true)
        .into_iter()
        .filter(|it| is_unknown(*it))
        .collect();
    let ladders: Vec<_> =
        unknowns.iter().map(|it| wishes(*it)).filter(|it| !it.is_empty()).collect();
    let mut wanted: Vec<_> = unknowns
        .iter()
        .flat_map(|it| it.args.iter().chain([it]))
        .filter(|it| it.sort != Sort::World)
        .copied()
        .collect();
    wanted.extend(ladders.iter().flatten().chain(&[terms.null()]));
    let mut seen = std::collections::HashSet::new();
    wanted.retain(|it| seen.insert(*it));

    let mut model = None;
    // From the wishes that are easiest to meet to the hardest, since most claims fail with none.
    for rung in [None, Some(usize::MAX), Some(0)] {
        let wishes = ladders.iter().filter_map(|it| Some(it[rung?.min(it.len() - 1)]));
        match oracle.check(&[&claims[..], &[terms.all(wishes)]].concat(), &wanted)? {
            Answer::Possible(better) => model = Some(better),
            Answer::Impossible if rung.is_none() => return Ok(Outcome::Impossible),
            _ => break,
        }
    }
    let Some(mut model) = model else {
        return Ok(Outcome::Unknown);
    };
    let mut questions = if mentioned.len() > SMALL { MAX_QUESTIONS } else { 0 };
    for wishes in &ladders {
        for wish in wishes {
            if model[wish] == 0 && questions < MAX_QUESTIONS {
                questions += 1;
                if let Answer::Possible(better) =
                    oracle.check(&[&claims[..], &[*wish]].concat(), &wanted)?
                {
                    model = better;
                }
            }
            if model[wish] != 0 {
                claims.push(*wish);
                break;
            }
        }
    }
    Ok(Input::from_model(bench, &unknowns, &model).map_or(Outcome::Impossible, Outcome::Found))
}

/// Whether its value tells something about the input.
fn is_unknown(term: Term) -> bool {
    match term.function() {
        Some(Function::Read(_)) => term.args[0] == term.terms.start(),
        Some(
            Function::Input { .. }
            | Function::ArrayLength
            | Function::TextLength
            | Function::CharAt
            | Function::Unboxed(_),
        ) => true,
        _ => matches!(term.op, Op::Known(_)),
    }
}

fn declared_type<'t>(term: Term<'t>) -> Option<&'t str> {
    match term.function()? {
        Function::Input { ty, .. } | Function::Read(Slot::Field { ty, .. }) => Some(ty),
        Function::Read(Slot::Element(_)) => declared_type(term.args[1])?.strip_suffix("[]"),
        _ => None,
    }
}

/// What every input has to meet, so that it can be built.
fn limits<'t>(bench: &Bench<'t>, mentioned: &[Term<'t>]) -> Term<'t> {
    let terms = bench.terms;
    let is_object = |it: &&Term| it.sort == Sort::Object && it.is_initial();
    let objects: Vec<_> = mentioned
        .iter()
        .filter(is_object)
        .filter_map(|it| Some((*it, declared_type(*it)?)))
        .collect();
    let mut limits = Vec::new();
    for (at, (object, ty)) in objects.iter().copied().enumerate() {
        let is_given =
            matches!(object.function(), Some(Function::Read(Slot::Field { is_final: true, .. })))
                && object.args.len() == 1;
        limits.push(match Shape::of(ty, bench.program) {
            _ if is_given => !object.is_null(),
            Shape::Text => object.text_length().between(0, LONGEST),
            Shape::Array(_) => object.array_length().between(0, LONGEST),
            Shape::Enum(names) => {
                let constant = |name: &str| {
                    terms.known(Known::EnumConstant { class: ty.into(), name: name.into() })
                };
                terms
                    .any(names.into_iter().map(|it| object.same(constant(it))))
                    .or(object.is_null())
            }
            Shape::Foreign => object.is_null(),
            Shape::Boxed(_) | Shape::Empty(_) | Shape::Own => terms.truth(true),
        });
        let strangers = objects[..at].iter().filter(|it| it.1 != ty).map(|it| it.0);
        let misfits = mentioned.iter().copied().filter(|it| match &it.op {
            Op::Known(Known::Text(_)) => !matches!(Shape::of(ty, bench.program), Shape::Text),
            Op::Known(Known::EnumConstant { class, .. }) => class != ty,
            op => matches!(op, Op::Known(_)),
        });
        limits.extend(strangers.chain(misfits).map(|it| object.is_null().or(!object.same(it))));
    }
    for read in mentioned.iter().filter(|it| it.is_initial()) {
        if let Some(Function::Read(Slot::Field { class, name, .. })) = read.function()
            && read.sort.is_integral()
            && bench.program.is_counter(class, name)
        {
            limits.push(read.between(0, HIGHEST_COUNT));
        }
    }
    let sizes = mentioned.iter().filter(|it| {
        it.function() == Some(&Function::Observed("{0}.size()")) && it.args[1].is_initial()
    });
    terms.all(limits.into_iter().chain(sizes.map(|it| it.same(it.like(0)))))
}

/// What a reader would like a value to be, best first.
fn wishes(term: Term<'_>) -> Vec<Term<'_>> {
    let is_length = matches!(term.function(), Some(Function::ArrayLength | Function::TextLength));
    let is_measure =
        is_length || matches!(term.function(), Some(Function::CharAt | Function::Unboxed(_)));
    match term.sort {
        _ if term.function().is_none()
            || is_measure && (!term.args[0].is_initial() || term.args[0].function().is_none()) =>
        {
            Vec::new()
        }
        Sort::Object => vec![!term.is_null()],
        Sort::Bool | Sort::World => Vec::new(),
        _ if is_character(term) => {
            vec![term.between(b'a'.into(), b'z'.into()), term.between(0x20, 0x7e)]
        }
        _ if is_length => [2, 3, 5, 8].map(|it| term.between(0, it)).into(),
        Sort::Float | Sort::Double => vec![
            term.terms.any((-2..=2).map(|it| term.same(term.like(it)))),
            term.between(-1024, 1024),
        ],
        Sort::Int | Sort::Long => [(0, 2), (-2, 2), (-20, 20), (-128, 128), (-1024, 1024)]
            .map(|(least, most)| term.between(least, most))
            .into(),
    }
}
