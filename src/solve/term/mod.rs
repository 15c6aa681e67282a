//! Java's values as expressions over unknowns. Equal expressions are one term.

mod build;
mod function;
mod memory;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use typed_arena::Arena;

use crate::syntax::{BinaryOp, Primitive};

pub use function::{Function, Known, Place, Slot};

/// As on the JVM's stack, `byte`, `short` and `char` are all `Int`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sort {
    Bool,
    Int,
    Long,
    Float,
    Double,
    Object,
    /// All memory, and all that has ever happened.
    World,
}

impl Sort {
    pub fn of(primitive: Option<Primitive>) -> Self {
        match primitive {
            None => Self::Object,
            Some(Primitive::Boolean) => Self::Bool,
            Some(Primitive::Long) => Self::Long,
            Some(Primitive::Float) => Self::Float,
            Some(Primitive::Double) => Self::Double,
            Some(_) => Self::Int,
        }
    }

    pub fn is_integral(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    /// The bits of a primitive value. The object 0 is `null`.
    Constant(i64),
    Known(Known),
    /// `Eq` is only that of floating-point numbers, and there is no `Ne`.
    Binary(BinaryOp),
    /// The very same value. NaN is the same as itself, and the two zeros are not.
    Same,
    Not,
    Minus,
    Complement,
    Convert(Primitive),
    /// `condition ? a : b`
    Choice,
    /// A method of `Math` that SMT-LIB has: its name here and there.
    Math(&'static str, &'static str),
    Apply(Function),
}

/// What holds of a term whatever its arguments are.
#[derive(Clone)]
pub struct Fact<'t> {
    pub holds: Term<'t>,
    /// For the argument of a proof. Empty if it goes without saying.
    pub reason: String,
}

pub struct Data<'t> {
    pub op: Op,
    pub sort: Sort,
    pub args: Vec<Term<'t>>,
    pub terms: &'t Terms<'t>,
    facts: RefCell<Vec<Fact<'t>>>,
}

#[derive(Clone, Copy)]
pub struct Term<'t>(&'t Data<'t>);

impl<'t> std::ops::Deref for Term<'t> {
    type Target = &'t Data<'t>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.0, hasher);
    }
}

type Key<'t> = (Op, Sort, Vec<Term<'t>>);

#[derive(Default)]
pub struct Terms<'t> {
    arena: Arena<Data<'t>>,
    known: RefCell<HashMap<Key<'t>, Term<'t>>>,
    simplified: RefCell<HashMap<Term<'t>, Term<'t>>>,
}

impl<'t> Terms<'t> {
    /// Simplifies nothing.
    pub fn make(&'t self, op: Op, sort: Sort, args: &[Term<'t>]) -> Term<'t> {
        let mut known = self.known.borrow_mut();
        *known.entry((op, sort, args.to_vec())).or_insert_with_key(|key| {
            let (op, sort, args) = key.clone();
            Term(self.arena.alloc(Data { op, sort, args, terms: self, facts: RefCell::default() }))
        })
    }

    pub fn constant(&'t self, sort: Sort, bits: i64) -> Term<'t> {
        let bits =
            if matches!(sort, Sort::Int | Sort::Float) { i64::from(bits as i32) } else { bits };
        self.make(Op::Constant(bits), sort, &[])
    }

    pub fn truth(&'t self, value: bool) -> Term<'t> {
        self.constant(Sort::Bool, value.into())
    }

    pub fn int(&'t self, value: i64) -> Term<'t> {
        self.constant(Sort::Int, value)
    }

    pub fn null(&'t self) -> Term<'t> {
        self.constant(Sort::Object, 0)
    }

    pub fn all(&'t self, parts: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        parts.into_iter().fold(self.truth(true), Term::and)
    }

    pub fn any(&'t self, parts: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        parts.into_iter().fold(self.truth(false), Term::or)
    }
}

impl<'t> Term<'t> {
    pub fn bits(self) -> Option<i64> {
        match self.op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is(self, value: bool) -> bool {
        self.bits() == Some(value.into())
    }

    pub fn function(self) -> Option<&'t Function> {
        match &self.0.op {
            Op::Apply(function) => Some(function),
            _ => None,
        }
    }

    /// A fact that some arguments could not meet would rule those out, and so prove anything of them.
    pub fn given(self, holds: Self, reason: &str) -> Self {
        let mut facts = self.facts.borrow_mut();
        if !holds.is(true) && self.bits().is_none() && facts.iter().all(|it| it.holds != holds) {
            facts.push(Fact { holds, reason: reason.to_owned() });
        }
        self
    }

    pub fn facts(self) -> Vec<Fact<'t>> {
        self.facts.borrow().clone()
    }

    /// Works a term out only once, since terms share their parts.
    fn simplified(self, work: impl FnOnce() -> Self) -> Self {
        let known = self.terms.simplified.borrow().get(&self).copied();
        known.unwrap_or_else(|| {
            let result = work();
            self.terms.simplified.borrow_mut().insert(self, result);
            result
        })
    }
}

/// The terms and all their parts, parts first. With `facts`, also what is known of each.
pub fn parts<'t>(roots: &[Term<'t>], facts: bool) -> Vec<Term<'t>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut roots = std::collections::VecDeque::from(roots.to_vec());
    while let Some(root) = roots.pop_front() {
        let mut pending = vec![(root, false)];
        while let Some((term, is_ready)) = pending.pop() {
            if is_ready {
                found.push(term);
                roots.extend(term.facts.borrow().iter().filter(|_| facts).map(|it| it.holds));
            } else if seen.insert(term) {
                pending.push((term, true));
                pending.extend(term.args.iter().rev().map(|it| (*it, false)));
            }
        }
    }
    found
}
