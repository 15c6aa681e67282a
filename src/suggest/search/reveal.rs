//! From a draft under which a mutant makes a difference, to the smallest test that shows it.

use anyhow::Result;

use super::literals::number;
use crate::execute::{Actor, Depth, Role, Sight, Take};
use crate::suggest::api::Api;
use crate::suggest::check::Witness;
use crate::suggest::draft::{Draft, Line, Op};
use crate::suggest::types::OBJECT;
use crate::syntax::Primitive;

/// How many objects are asked about themselves, and how many questions that may make.
const OBJECTS_ASKED: usize = 5;
const MAX_QUESTIONS: usize = 200;
const MAX_ANSWERS: usize = 30;

/// Smaller drafts are tried this many at a time, and this often.
const BATCH: usize = 12;
const MAX_BATCHES: usize = 60;

pub struct Revealer<'r, 'a, 'j, 'x, 'p> {
    pub api: &'a Api,
    pub actor: &'r mut Actor<'j, 'x, 'p>,
    pub role: Role,
}

impl<'a> Revealer<'_, 'a, '_, '_, '_> {
    pub fn reveal(&mut self, draft: &Draft<'a>) -> Result<Option<Witness<'a>>> {
        let mut best = self.witnesses(std::slice::from_ref(draft))?.into_iter().flatten().next();
        // What differs may lie in an object, or in one that it holds.
        let objects = (0..draft.lines.len())
            .rev()
            .filter(|it| !draft.lines[*it].is_fixed())
            .take(OBJECTS_ASKED);
        let mut questions: Vec<_> = objects.flat_map(|it| self.questions(draft, it)).collect();
        let cause = draft.lines.iter().rev().find_map(Line::callable).map_or("", |it| &it.name);
        // A getter that is named after the call shows best what that did.
        let rank = |it: &Witness| {
            let getter = it.draft.lines.last().and_then(Line::callable).map_or("", |it| &it.name);
            let kinship = (100.0 * strsim::sorensen_dice(getter, cause)) as usize;
            (
                it.is_poor(),
                it.is_vague(),
                getter == "toString",
                std::cmp::Reverse(kinship),
                it.draft.size(),
            )
        };
        for _ in 0..3 {
            if best.as_ref().is_some_and(|it| !it.is_poor() && !it.is_vague()) {
                break;
            }
            questions.truncate(MAX_QUESTIONS);
            let takes = self.actor.compare(
                self.role,
                questions.iter().map(Draft::script).collect(),
                Depth::Hashes,
            )?;
            let shows = |it: &Option<[Take; 2]>| {
                it.as_ref().is_some_and(|[a, b]| a.visible != b.visible && !a.threw)
            };
            let telling: Vec<_> = questions
                .iter()
                .zip(&takes)
                .filter(|it| shows(it.1))
                .map(|it| it.0.clone())
                .take(MAX_ANSWERS)
                .collect();
            let found = self.witnesses(&telling)?.into_iter().flatten();
            best = best.into_iter().chain(found).min_by_key(rank);
            questions = questions
                .iter()
                .flat_map(|it| self.questions(it, it.lines.len() - 1))
                .take(MAX_QUESTIONS)
                .collect();
        }
        best.map(|it| self.shrink(it)).transpose()
    }

    fn witnesses(&mut self, drafts: &[Draft<'a>]) -> Result<Vec<Option<Witness<'a>>>> {
        let takes = self.actor.compare(
            self.role,
            drafts.iter().map(Draft::script).collect(),
            Depth::Detailed,
        )?;
        Ok(drafts
            .iter()
            .zip(takes)
            .map(|(draft, takes)| Witness::find(draft, &takes?, self.api))
            .collect())
    }

    /// The draft, with one more line that asks an object for something.
    fn questions(&self, draft: &Draft<'a>, object: usize) -> Vec<Draft<'a>> {
        let ty = &draft.lines[object].ty;
        let asking = |op, ty: &str, argument: Option<Op<'a>>| {
            let mut asked = draft.clone();
            let inputs = [object]
                .into_iter()
                .chain(argument.map(|it| asked.push(Line::literal(it))))
                .collect();
            asked.push(Line { op, inputs, ty: ty.to_owned() });
            asked
        };
        if let Some(element) = ty.strip_suffix("[]") {
            return vec![
                asking(Op::Length, "int", None),
                asking(Op::Element(0), element, None),
                asking(Op::Element(1), element, None),
            ];
        }
        let getters = self.api.members(ty).iter().filter(|it| {
            it.is_free && it.has_receiver() && !it.is_void() && !draft.lines[object].is_fixed()
        });
        let question = |getter| {
            let (types, result) = self.api.signature(getter, ty);
            let argument = match &types[1..] {
                [] => None,
                [index] if index == "int" && getter.is_jdks() => Some(number(Primitive::Int, 0)),
                _ => return None,
            };
            Some(asking(Op::Use(getter), &result, argument))
        };
        getters.filter_map(question).collect()
    }

    fn shrink(&mut self, mut best: Witness<'a>) -> Result<Witness<'a>> {
        let (mut tried, mut since_gain) = (0, 0);
        for _ in 0..if best.draft.is_frozen() {
            0
        } else if self.role.is_warm {
            MAX_BATCHES
        } else {
            MAX_BATCHES / 6
        } {
            // After a gain it goes on from the same place, since what came before has just failed.
            let all = smaller(&best);
            if since_gain >= all.len() {
                break;
            }
            let batch: Vec<_> = all
                .iter()
                .cycle()
                .skip(tried % all.len())
                .take(BATCH.min(all.len()))
                .cloned()
                .collect();
            let is_as_good = |it: &Witness| {
                it.is_poor() <= best.is_poor()
                    && it.is_vague() <= best.is_vague()
                    && it.leaves_static_state <= best.leaves_static_state
            };
            match self
                .witnesses(&batch)?
                .into_iter()
                .enumerate()
                .find_map(|(at, it)| Some((at, it.filter(is_as_good)?)))
            {
                Some((at, better)) => {
                    (best, tried, since_gain) = (better, tried % all.len() + at, 0)
                }
                None => (tried, since_gain) = (tried + batch.len(), since_gain + batch.len()),
            }
        }
        Ok(best)
    }
}

/// Each is one step simpler. The steps that gain most come first.
fn smaller<'a>(witness: &Witness<'a>) -> Vec<Draft<'a>> {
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
