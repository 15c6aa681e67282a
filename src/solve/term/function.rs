//! The unknowns: functions of which the solver knows only what their facts say.

use super::{Op, Sort, Term, Terms};
use crate::syntax::Primitive;

/// One evaluation of one node: a hash of it and of the calls and iterations that led there.
pub type Place = u64;

/// An object that is no other.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Known {
    Text(Vec<u16>),
    EnumConstant { class: String, name: String },
    Class(String),
}

/// A field, or the elements of all arrays of a type. Types go by their binary names.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Slot {
    Field { class: String, name: String, ty: String, is_final: bool },
    Element(Option<Primitive>),
}

impl Slot {
    pub fn ty(&self) -> &str {
        match self {
            Self::Field { ty, .. } => ty,
            Self::Element(element) => element.map_or("java.lang.Object", Primitive::name),
        }
    }
}

/// A template is Java code, with `{0}` for the first argument.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Function {
    /// A parameter, a captured variable or `this`.
    Input {
        name: String,
        ty: String,
    },
    /// The world as the code finds it.
    Start,
    /// Of a world, then the object and the index where the slot has them.
    Read(Slot),
    /// The world after a write: the same arguments, then the value.
    Write(Slot),
    /// The world after an array is filled with zeros.
    Clear(Slot),
    ArrayLength,
    TextLength,
    CharAt,
    Unboxed(Primitive),
    IsInstance(String),
    /// Depends on nothing but its arguments.
    Pure(String),
    /// Asks an object about itself. The world comes first, and is no part of the template.
    Observed(&'static str),
    /// An object that is not null, but may be one that already exists, as strings and boxes can.
    Made(Place, &'static str),
    /// A new object. An exception has the names of its classes.
    Fresh(Place, Vec<String>),
    Unknown(Place, String),
}

impl<'t> Terms<'t> {
    pub fn apply(&'t self, function: Function, sort: Sort, args: &[Term<'t>]) -> Term<'t> {
        self.make(Op::Apply(function), sort, args)
    }

    /// A value of a type, which is within that type's range.
    pub fn typed(&'t self, function: Function, ty: &str, args: &[Term<'t>]) -> Term<'t> {
        let primitive = Primitive::named(ty);
        let term = self.apply(function, Sort::of(primitive), args);
        match primitive.filter(|it| it.is_narrow()) {
            Some(narrow) => term
                .given(term.convert(narrow).same(term), &format!("a `{ty}` has a limited range")),
            None => term,
        }
    }

    pub fn pure(&'t self, template: &str, ty: &str, args: &[Term<'t>]) -> Term<'t> {
        self.typed(Function::Pure(template.to_owned()), ty, args)
    }

    /// A value that reads as its template, however it is worked out.
    pub fn named(&'t self, template: &str, args: &[Term<'t>], value: Term<'t>) -> Term<'t> {
        if value.bits().is_some() {
            return value;
        }
        let term = self.apply(Function::Pure(template.to_owned()), value.sort, args);
        term.given(term.same(value), "")
    }

    pub fn object(&'t self, function: Function, args: &[Term<'t>]) -> Term<'t> {
        self.apply(function, Sort::Object, args).never_null()
    }

    pub fn known(&'t self, known: Known) -> Term<'t> {
        self.make(Op::Known(known), Sort::Object, &[])
    }

    pub fn start(&'t self) -> Term<'t> {
        self.apply(Function::Start, Sort::World, &[])
    }
}

impl Term<'_> {
    pub fn never_null(self) -> Self {
        self.given(!self.terms.make(Op::Same, Sort::Bool, &[self, self.terms.null()]), "")
    }

    pub fn is_null(self) -> Self {
        self.same(self.terms.null())
    }

    /// Whether it is part of what the code starts with.
    pub fn is_initial(self) -> bool {
        match self.function() {
            Some(Function::Input { .. }) => true,
            Some(Function::Read(_)) => {
                self.args[0] == self.terms.start()
                    && self.args.get(1).is_none_or(|it| it.is_initial())
            }
            _ => matches!(self.op, Op::Constant(_) | Op::Known(_)),
        }
    }

    /// Whether two objects are one, where that follows from how they came about.
    pub(super) fn identity(self, other: Self) -> Option<Self> {
        let is_fresh = |it: Self| matches!(it.function(), Some(Function::Fresh(..)));
        let is_fixed = |it: Self| matches!(it.op, Op::Constant(_) | Op::Known(_));
        let exists = |it: Self| match it.function() {
            Some(Function::Input { name, .. }) => name == "this",
            function => matches!(function, Some(Function::Made(..))),
        };
        let sorts = |it: Self| it.args.iter().map(|it| it.sort).collect::<Vec<_>>();
        if is_fresh(self) && self.op == other.op && sorts(self) == sorts(other) {
            return Some(
                self.terms.all(self.args.iter().zip(&other.args).map(|(a, b)| a.same(*b))),
            );
        }
        let differs = |a: Self, b: Self| {
            is_fresh(a) && (is_fresh(b) || b.is_initial())
                || is_fixed(a) && is_fixed(b)
                || exists(a) && b.bits().is_some()
        };
        (differs(self, other) || differs(other, self)).then(|| self.terms.truth(false))
    }

    pub fn array_length(self) -> Self {
        let length = self.terms.apply(Function::ArrayLength, Sort::Int, &[self]);
        length.given(length.at_least(0), "an array's length is never negative")
    }

    pub fn unboxed(self, ty: Primitive) -> Self {
        self.terms.typed(Function::Unboxed(ty), ty.name(), &[self])
    }
}
