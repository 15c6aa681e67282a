//! The drafts that are one step simpler than a test's.

use super::literals::number;
use crate::execute::Sight;
use crate::suggest::check::Witness;
use crate::suggest::draft::{Draft, Line, Op};
use crate::suggest::types::OBJECT;
use crate::syntax::Primitive;

/// The steps that gain most come first.
pub fn smaller<'a>(witness: &Witness<'a>) -> Vec<Draft<'a>> {
    let draft = &witness.draft;
    let (lines, mut found) = (&draft.lines, Vec::new());
    let changed = |at: usize, change: &dyn Fn(&mut Line<'a>)| {
        let mut draft = draft.clone();
        change(&mut draft.lines[at]);
        draft.retaining(|_| true)
    };
    found.extend(
        Some(draft.slice(lines.len() - 1, |_| false)).filter(|it| it.lines.len() < lines.len()),
    );
    for (at, line) in lines.iter().enumerate().rev().skip(1).filter(|it| !it.1.is_literal()) {
        let mut without = draft.clone();
        // A builder's call is left out by going on with its receiver.
        if let Some(receiver) = line.inputs.first().filter(|it| lines[**it].ty == line.ty) {
            without
                .lines
                .iter_mut()
                .flat_map(|it| &mut it.inputs)
                .filter(|it| **it == at)
                .for_each(|it| *it = *receiver);
        }
        found.extend(
            Some(without.retaining(|it| it != at))
                .filter(|it| it.lines.last().is_some_and(|it| !it.is_literal())),
        );
    }
    for (at, line) in lines.iter().enumerate() {
        if matches!(line.op, Op::Array) {
            found.extend(
                (0..line.inputs.len()).map(|item| changed(at, &|it| _ = it.inputs.remove(item))),
            );
        }
        found.extend(simpler(&line.op).into_iter().map(|op| changed(at, &|it| it.op = op.clone())));
        // Values that have to be equal can only change together.
        let twins: Vec<_> = (0..lines.len())
            .filter(|it| lines[*it].is_literal() && witness.sights[*it] == witness.sights[at])
            .collect();
        for op in simpler(&line.op).into_iter().filter(|_| twins.len() > 1 && twins[0] == at) {
            let mut together = draft.clone();
            twins.iter().for_each(|it| together.lines[*it].op = op.clone());
            found.push(together);
        }
        // A value that is worked out is harder to follow than one that is written down.
        if !line.is_literal() && lines.iter().any(|it| it.inputs.contains(&at)) {
            found.extend(
                written(&witness.sights[at], &line.ty)
                    .map(|op| changed(at, &|it| *it = Line::literal(op.clone()))),
            );
        }
        let takes_anything = line
            .callable()
            .into_iter()
            .flat_map(|it| it.erased.iter().rev().zip((0..line.inputs.len()).rev()))
            .filter(|it| it.0 == OBJECT);
        for (_, position) in takes_anything.filter(|it| !lines[line.inputs[it.1]].is_literal()) {
            let mut plainer = Draft { lines: vec![Line::literal(Op::Text(vec![b'a'.into()]))] };
            plainer.append(draft);
            plainer.lines[at + 1].inputs[position] = 0;
            found.push(plainer.retaining(|_| true));
        }
    }
    found
}

fn written<'a>(sight: &Sight, ty: &str) -> Option<Op<'a>> {
    match sight {
        Sight::Text(units) => Some(Op::Text(units.clone())),
        Sight::Boxed(..) if Primitive::named(ty).is_none() => None,
        Sight::Boxed(class, bits) => Some(Op::Primitive(Primitive::boxed_in(class)?, *bits)),
        _ => None,
    }
}

fn simpler<'a>(op: &Op<'a>) -> Vec<Op<'a>> {
    let letter = u16::from(b'a');
    match op {
        Op::Primitive(Primitive::Boolean, _) => Vec::new(),
        Op::Primitive(Primitive::Char, bits) => Vec::from_iter(
            (*bits != i64::from(letter)).then(|| number(Primitive::Char, letter.into())),
        ),
        Op::Primitive(ty, bits) if ty.is_integral() => {
            let values = [
                1,
                0,
                -1,
                2,
                3,
                10,
                100,
                bits / 10,
                bits / 2,
                bits - 10 * bits.signum(),
                bits - bits.signum(),
            ]
            .into_iter();
            values
                .filter(|it| {
                    (it.unsigned_abs().max(1), *it != 1, *it < 0)
                        < (bits.unsigned_abs().max(1), *bits != 1, *bits < 0)
                })
                .map(|it| number(*ty, it))
                .collect()
        }
        Op::Primitive(ty, bits) => [1, 0, 2]
            .map(|it| number(*ty, it))
            .into_iter()
            .take_while(|it| !matches!(it, Op::Primitive(_, same) if same == bits))
            .collect(),
        // An empty string reads as a special case, so a text is not cut down to that.
        Op::Text(units) if units[..] != [letter] => {
            let mut texts = vec![vec![letter]];
            for width in std::iter::successors(Some(units.len() / 2), |it| Some(it / 2))
                .take_while(|it| *it > 0)
            {
                texts.extend(
                    (0..units.len())
                        .step_by(width)
                        .map(|at| [&units[..at], &units[(at + width).min(units.len())..]].concat()),
                );
            }
            let odd = (0..units.len()).filter(|it| {
                !char::from_u32(units[*it].into()).is_some_and(|it| it.is_ascii_alphanumeric())
            });
            texts.extend(odd.map(|at| [&units[..at], &[letter], &units[at + 1..]].concat()));
            let foreign = (0..units.len()).filter(|it| !(0x20..0x7f).contains(&units[*it]));
            texts.extend(foreign.flat_map(|at| {
                b" -".map(|it| [&units[..at], &[it.into()], &units[at + 1..]].concat())
            }));
            texts.into_iter().map(Op::Text).collect()
        }
        _ => Vec::new(),
    }
}
