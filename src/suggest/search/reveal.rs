//! From a draft under which a mutant makes a difference, to the smallest test that shows it.

use anyhow::Result;

use super::literals::number;
use super::smaller::smaller;
use crate::execute::{Actor, Depth, Role, Take};
use crate::suggest::api::Api;
use crate::suggest::check::Witness;
use crate::suggest::draft::{Draft, Line, Op};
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
