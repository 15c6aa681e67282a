//! Adds lines to a draft that make a value of some type, or call something.

use std::collections::HashMap;

use fastrand::Rng;

use super::literals::Hints;
use crate::script::{Member, Register};
use crate::suggest::api::{Api, Callable};
use crate::suggest::draft::{Draft, Line, Op};
use crate::suggest::types::{OBJECT, STRING, applied, arguments, erased, without_wildcard};
use crate::syntax::Primitive;

/// How deep the arguments of arguments go.
const MAX_DEPTH: usize = 3;

/// They keep their order, so that no test depends on hashes.
const CONTAINERS: [(&str, &str); 3] = [
    ("java.util.ArrayList", "add"),
    ("java.util.LinkedHashSet", "add"),
    ("java.util.LinkedHashMap", "put"),
];

/// What is passed where any object will do.
const ANYTHING: [&str; 14] = [
    STRING,
    STRING,
    STRING,
    "int",
    "int",
    "boolean",
    "double",
    "long",
    "float",
    "char",
    "byte",
    "short",
    "java.util.List",
    "java.util.Map",
];

/// The ways in which the project's tests make each type.
pub type Examples<'a> = HashMap<String, Vec<Draft<'a>>>;

pub struct Builder<'b, 'a> {
    pub api: &'a Api,
    pub examples: &'b Examples<'a>,
    pub hints: Hints<'b>,
    pub rng: &'b mut Rng,
    pub draft: Draft<'a>,
}

impl<'a> Builder<'_, 'a> {
    pub fn value(&mut self, ty: &str, depth: usize) -> Register {
        let op = match Primitive::named(ty) {
            _ if self.rng.u8(..10) < if self.is_simple(ty) { 2 } else { 6 }
                && let Some(known) = self.known(ty) =>
            {
                return known;
            }
            Some(primitive) => self.hints.primitive(self.rng, primitive),
            None if self.rng.u8(..25) == 0 => Op::Null,
            None => return self.new_value(ty, depth),
        };
        self.draft.push(Line::literal(op))
    }

    fn is_simple(&self, ty: &str) -> bool {
        Primitive::named(ty).is_some() || self.api.is_subtype(STRING, ty)
    }

    pub fn known(&mut self, ty: &str) -> Option<Register> {
        let fits = |it: &usize| {
            !matches!(self.draft.lines[*it].op, Op::Null)
                && self.api.fits(&self.draft.lines[*it].ty, ty)
        };
        self.rng.choice((0..self.draft.lines.len()).filter(fits).collect::<Vec<_>>())
    }

    pub fn new_value(&mut self, ty: &str, depth: usize) -> Register {
        let class = erased(ty);
        let op = if let Some(primitive) = Primitive::boxed_in(ty).or(Primitive::named(ty)) {
            self.hints.primitive(self.rng, primitive)
        } else if matches!(ty, STRING | "java.lang.CharSequence") {
            self.hints.text(self.rng)
        } else if class == "java.lang.Class" {
            let bound = arguments(ty).first().map_or(OBJECT, |it| without_wildcard(it));
            let named: Vec<_> =
                self.api.classes().filter(|it| self.api.is_subtype(&it.name, bound)).collect();
            self.rng.choice(named).map_or(Op::Null, |it| Op::Class(it.name.clone()))
        } else if let Some(element) = ty.strip_suffix("[]") {
            let inputs = (0..self.count(depth)).map(|_| self.value(element, depth + 1)).collect();
            return self.draft.push(Line { op: Op::Array, inputs, ty: class });
        } else if let Some(made) = self
            .any_of(ty, depth)
            .or_else(|| self.container(ty, depth))
            .or_else(|| self.made(ty, depth))
        {
            return made;
        } else {
            Op::Null
        };
        self.draft.push(Line::literal(op))
    }

    fn count(&mut self, depth: usize) -> usize {
        if depth > MAX_DEPTH { 0 } else { [0, 1, 1, 1, 2, 2, 3][self.rng.usize(..7)] }
    }

    /// For `Object`, `Number` and their like.
    fn any_of(&mut self, ty: &str, depth: usize) -> Option<Register> {
        if !self.api.fits("int", ty) || self.rng.u8(..4) == 0 {
            return None;
        }
        let kind = self.rng.choice(
            ANYTHING.into_iter().filter(|it| self.api.fits(it, &erased(ty))).collect::<Vec<_>>(),
        )?;
        let element = if ty == OBJECT && self.rng.u8(..12) == 0 {
            format!("{}[]", kind)
        } else {
            kind.to_owned()
        };
        Some(self.new_value(&element, depth + 1))
    }

    fn container(&mut self, ty: &str, depth: usize) -> Option<Register> {
        let (class, adder) =
            CONTAINERS.into_iter().find(|it| ty != OBJECT && self.api.is_subtype(it.0, ty))?;
        let adder = self.api.find(
            &Member {
                parameters: vec![OBJECT.into(); if adder == "put" { 2 } else { 1 }],
                ..Member::new(class, adder)
            },
            false,
            None,
        )?;
        let mut items: Vec<_> = arguments(ty).into_iter().map(without_wildcard).collect();
        items.resize(adder.erased.len(), OBJECT);
        let constructor = self.api.find(&Member::new(class, "<init>"), false, None)?;
        let container = self.draft.push(Line {
            op: Op::Use(constructor),
            inputs: Vec::new(),
            ty: applied(class, &items),
        });
        (0..self.count(depth)).for_each(|_| _ = self.call(adder, Some(container), "", depth + 1));
        Some(container)
    }

    fn made(&mut self, ty: &str, depth: usize) -> Option<Register> {
        let examples = self.examples.get(&erased(ty)).filter(|_| self.rng.bool());
        if let Some(example) = examples.and_then(|it| self.rng.choice(it)) {
            return Some(self.draft.append(example));
        }
        let (mut makers, wants_direct) = (self.api.makers(ty), depth > 1 || self.rng.u8(..4) > 0);
        if wants_direct && makers.iter().any(|it| !it.has_receiver()) {
            makers.retain(|it| !it.has_receiver());
        }
        makers.retain(|it| depth <= MAX_DEPTH || it.erased.is_empty() && !it.has_receiver());
        let maker = self.rng.choice(makers)?;
        let made = self.call(maker, None, ty, depth + 1);
        // Many objects start empty, and are set up by calls.
        while depth < MAX_DEPTH
            && maker.is_constructor()
            && self.rng.u8(..3) == 0
            && let Some(method) = self.method_of(made, |it| !it.erased.is_empty())
        {
            self.call(method, Some(made), "", depth + 2);
        }
        Some(made)
    }

    pub fn method_of(
        &mut self,
        receiver: Register,
        is_wanted: impl Fn(&Callable) -> bool,
    ) -> Option<&'a Callable> {
        let members = self.api.members(&self.draft.lines[receiver].ty).iter();
        self.rng.choice(
            members
                .filter(|it| it.is_free && it.has_receiver() && is_wanted(it))
                .collect::<Vec<_>>(),
        )
    }

    /// Makes up the receiver if none is given. `wanted` is the type that a constructor is to give.
    pub fn call(
        &mut self,
        callable: &'a Callable,
        receiver: Option<Register>,
        wanted: &str,
        depth: usize,
    ) -> Register {
        let receiver = callable.has_receiver().then(|| {
            let known =
                receiver.or_else(|| self.known(&callable.owner).filter(|_| self.rng.u8(..4) > 0));
            known.unwrap_or_else(|| self.new_value(&callable.owner, depth))
        });
        let (types, ty) =
            self.api.signature(callable, receiver.map_or(wanted, |it| &self.draft.lines[it].ty));
        let arguments: Vec<_> =
            types[receiver.iter().count()..].iter().map(|it| self.value(it, depth)).collect();
        self.draft.push(Line {
            op: Op::Use(callable),
            inputs: receiver.into_iter().chain(arguments).collect(),
            ty,
        })
    }
}
