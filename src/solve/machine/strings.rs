//! Strings. Each is an object with a length and characters, which never change.

use super::calls::Call;
use super::{Machine, Step};
use crate::solve::term::{Function, Known, Op, Sort, Term};
use crate::syntax::{Node, Primitive};

/// A search knows all about strings of up to this length.
const SHORT: i64 = 8;

/// Longer literals are known by their start.
const LONGEST_LITERAL: i64 = 40;

const JOINED: &str = "({0} + {1})";
const NUMERAL: &str = "String.valueOf({0})";

impl<'t> Term<'t> {
    fn units(self) -> Option<&'t [u16]> {
        let data = *self;
        match &data.op {
            Op::Known(Known::Text(units)) => Some(units),
            _ => None,
        }
    }

    fn unknown_length(self) -> Self {
        let length = self.terms.apply(Function::TextLength, Sort::Int, &[self]);
        length.given(length.at_least(0), "a length is never negative")
    }

    fn unknown_char(self, index: Self) -> Self {
        self.terms.typed(Function::CharAt, "char", &[self, index])
    }

    pub fn text_length(self) -> Self {
        self.units().map_or_else(|| self.unknown_length(), |it| self.terms.int(it.len() as i64))
    }

    pub fn char_at(self, index: Self) -> Self {
        let known = self
            .units()
            .zip(index.bits())
            .and_then(|(units, at)| units.get(usize::try_from(at).ok()?));
        known.map_or_else(|| self.unknown_char(index), |it| self.terms.int((*it).into()))
    }
}

impl<'t> Machine<'_, 't> {
    pub(super) fn text(&self, units: &[u16]) -> Term<'t> {
        let text = self.terms.known(Known::Text(units.to_vec()));
        let characters = (0..LONGEST_LITERAL).zip(units).map(|(at, unit)| {
            text.unknown_char(self.terms.int(at)).same(self.terms.int((*unit).into()))
        });
        let length = text.unknown_length().same(text.text_length());
        // Messages are many, and a proof seldom needs their characters.
        text.given(
            if self.is_proving() || units.len() > SHORT as usize {
                length
            } else {
                self.terms.all(characters).and(length)
            },
            "",
        )
    }

    /// Whether `part` stands in `text` at an offset, and when that answer is right.
    fn stands_at(
        &self,
        text: Term<'t>,
        offset: Term<'t>,
        part: Term<'t>,
    ) -> Option<(Term<'t>, Term<'t>)> {
        let (terms, length) = (self.terms, part.text_length());
        let count = length
            .bits()
            .filter(|it| *it <= LONGEST_LITERAL)
            .or((!self.is_proving()).then_some(SHORT))?;
        let agrees = (0..count).map(|it| terms.int(it)).map(|at| {
            at.below(length).implies(text.char_at(offset.plus(at)).same(part.char_at(at)))
        });
        let fits = offset.at_least(0).and(!text.text_length().minus(length).below(offset));
        Some((fits.and(terms.all(agrees)), length.between(0, count)))
    }

    /// For a string that is not null. Unless `is_string`, the other may be any object.
    pub(super) fn equal_texts(&self, text: Term<'t>, other: Term<'t>, is_string: bool) -> Term<'t> {
        let terms = self.terms;
        if text == other || text.units().is_some() && other.units().is_some() {
            return terms.truth(text == other);
        }
        let is_made_alike = text.op == other.op
            && text.args.iter().map(|it| it.sort).eq(other.args.iter().map(|it| it.sort));
        match (text.function(), &text.args[..], &other.args[..]) {
            (Some(Function::Made(_, NUMERAL)), [a], [b]) if is_made_alike => return a.same(*b),
            (Some(Function::Made(_, JOINED)), [a, b], [c, d])
                if is_made_alike && (a == c || b == d) =>
            {
                return if a == c {
                    self.equal_texts(*b, *d, true)
                } else {
                    self.equal_texts(*a, *c, true)
                };
            }
            _ => {}
        }
        let equal = terms.pure("{0}.equals({1})", "boolean", &[text, other]);
        let mut necessary = (!other.is_null()).and(text.text_length().same(other.text_length()));
        let (longer, part) = if text.units().is_some() { (other, text) } else { (text, other) };
        if let Some((agrees, is_right)) = self.stands_at(longer, terms.int(0), part) {
            necessary = necessary.and(agrees);
            if is_string {
                equal.given(is_right.and(necessary).implies(equal), "");
            }
        }
        equal
            .given(equal.implies(necessary), "")
            .given((!other.is_null()).and(text.same(other)).implies(equal), "")
    }

    pub(super) fn string_call(&mut self, call: &Call<'t>) -> Option<Term<'t>> {
        let (node, text, terms) = (call.node, call.values[0], self.terms);
        let (length, zero) = (text.text_length(), terms.int(0));
        let takes_string = node
            .children_as(crate::syntax::Role::Arguments)
            .next()
            .and_then(Node::ty)
            .is_some_and(|it| it.is_string());
        Some(match (&*call.method.name, &call.values[1..]) {
            ("length", _) => length,
            ("isEmpty", _) => length.same(zero),
            ("toString", _) => text,
            ("charAt", &[index]) => {
                self.fail_if(
                    node,
                    !index.at_least(0).and(index.below(length)),
                    "StringIndexOutOfBoundsException",
                    &[index, length],
                );
                text.char_at(index)
            }
            ("equals", &[other]) => self.equal_texts(text, other, takes_string),
            (name @ ("startsWith" | "endsWith"), &[part]) => {
                self.require_object(node, part);
                let (holds, spare) = (call.result(), length.minus(part.text_length()));
                let exact =
                    self.stands_at(text, if name == "startsWith" { zero } else { spare }, part);
                holds.given(holds.implies(spare.at_least(0)), "");
                exact.map_or(holds, |(agrees, is_right)| {
                    holds.given(is_right.implies(holds.same(agrees)), "")
                })
            }
            ("indexOf" | "lastIndexOf", [_] | [_, _]) => self.position(call, call.result()),
            ("contains", &[part]) if takes_string => {
                let position =
                    self.position(call, terms.pure("{0}.indexOf({1})", "int", &[text, part]));
                terms.named(&call.template(), &call.values, position.at_least(0))
            }
            ("substring", &[from, ref to @ ..]) => {
                let to = to.first().copied().unwrap_or(length);
                let is_valid = from.at_least(0).and(!to.below(from)).and(!length.below(to));
                self.fail_if(
                    node,
                    !is_valid,
                    "StringIndexOutOfBoundsException",
                    &[from, to, length],
                );
                let part = terms.object(
                    Function::Made(self.place(node, ()), "{0}.substring({1}, {2})"),
                    &[text, from, to],
                );
                self.describe(part, is_valid, to.minus(from), |at| text.char_at(from.plus(at)))
            }
            ("trim", _) => {
                let trimmed =
                    terms.object(Function::Made(self.place(node, ()), "{0}.trim()"), &[text]);
                trimmed
                    .given(!length.below(trimmed.text_length()), "trimming makes no string longer")
            }
            ("isBlank" | "hashCode" | "equalsIgnoreCase", _) => call.result(),
            _ => return None,
        })
    }

    /// Gives a new string its length, and in a search its first characters.
    fn describe(
        &self,
        text: Term<'t>,
        when: Term<'t>,
        length: Term<'t>,
        character: impl Fn(Term<'t>) -> Term<'t>,
    ) -> Term<'t> {
        let indices = (0..if self.is_proving() { 0 } else { SHORT }).map(|it| self.terms.int(it));
        let characters = self
            .terms
            .all(indices.map(|at| at.below(length).implies(text.char_at(at).same(character(at)))));
        text.given(when.implies(text.text_length().same(length).and(characters)), "")
    }

    /// `indexOf` and `lastIndexOf`.
    fn position(&mut self, call: &Call<'t>, found: Term<'t>) -> Term<'t> {
        let (terms, text, wanted, from) =
            (self.terms, call.values[0], call.values[1], call.values.get(2).copied());
        let (length, is_last) = (text.text_length(), call.method.name == "lastIndexOf");
        let is_string = wanted.sort == Sort::Object;
        if is_string {
            self.require_object(call.node, wanted);
        }
        let matches = |at: Term<'t>| match is_string {
            true => self.stands_at(text, at, wanted),
            false => Some((
                at.below(length).and(text.char_at(at).same(wanted)),
                wanted.between(0, 0xffff),
            )),
        };
        let is_in_range = |at: Term<'t>| match from {
            Some(from) if is_last => !from.below(at),
            // The empty string is found at the end, however far the search starts.
            Some(from) => (!at.below(from)).or(at.same(length)),
            None => terms.truth(true),
        };
        let width = if is_string { wanted.text_length() } else { terms.int(1) };
        let is_inside = (!length.minus(width).below(found)).and(is_in_range(found));
        found.given(
            found.at_least(-1).and(found.at_least(0).implies(is_inside)),
            "a search of a string gives -1 or a position in it",
        );
        let mut positions: Vec<_> =
            (0..=SHORT).filter(|_| !self.is_proving()).map(|it| terms.int(it)).collect();
        if !is_last {
            positions.reverse();
        }
        let (mut first, mut is_known) =
            (terms.int(-1), length.between(0, SHORT).and(terms.truth(!positions.is_empty())));
        for (at, (agrees, is_right)) in
            positions.into_iter().filter_map(|at| Some((at, matches(at)?)))
        {
            (first, is_known) =
                (agrees.and(is_in_range(at)).choose(at, first), is_known.and(is_right));
        }
        found.given(is_known.implies(found.same(first)), "")
    }

    pub(super) fn concatenate(
        &mut self,
        node: Node<'t>,
        left: (Node<'t>, Term<'t>),
        right: (Node<'t>, Term<'t>),
    ) -> Step<Term<'t>> {
        let (a, b) = (self.as_text(left)?, self.as_text(right)?);
        let joined = self.terms.object(Function::Made(self.place(node, "joined"), JOINED), &[a, b]);
        let (split, length) = (a.text_length(), a.text_length().plus(b.text_length()));
        Ok(self.describe(joined, length.at_least(0), length, |at| {
            at.below(split).choose(a.char_at(at), b.char_at(at.minus(split)))
        }))
    }

    fn as_text(&mut self, (node, value): (Node<'t>, Term<'t>)) -> Step<Term<'t>> {
        let ty = Self::type_of(node)?;
        let made = |template| {
            self.terms.object(Function::Made(self.place(node, "text"), template), &[value])
        };
        Ok(match ty.primitive() {
            Some(Primitive::Char) => {
                self.describe(made(NUMERAL), value.between(0, 0xffff), value.like(1), |_| value)
            }
            Some(_) => made(NUMERAL),
            None if ty.is_string() => {
                value.is_null().choose(self.text(&b"null".map(u16::from)), value)
            }
            None if ty.unboxed().is_some() => made(""),
            None => {
                let called = self.unknown_effect(node, "the call of `toString`", &[value]);
                self.unknown(node, "text", Sort::Object, &[called]).never_null()
            }
        })
    }
}
