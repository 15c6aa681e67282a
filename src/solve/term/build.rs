//! Java's operators on terms. They fold constants, which keeps dead branches out of the formulas.

use super::{Op, Sort, Term};
use crate::syntax::{BinaryOp, Primitive};

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        use BinaryOp::{Ge, Gt, Le, Lt};
        match self.op {
            Op::Constant(bits) => self.terms.truth(bits == 0),
            Op::Not => self.args[0],
            Op::Binary(op @ (Lt | Le | Gt | Ge)) if self.args[0].sort.is_integral() => {
                let opposite = match op {
                    Lt => Ge,
                    Le => Gt,
                    Gt => Le,
                    _ => Lt,
                };
                self.args[0].binary(opposite, self.args[1])
            }
            _ => self.terms.make(Op::Not, Sort::Bool, &[self]),
        }
    }
}

impl<'t> Term<'t> {
    pub fn and(self, other: Self) -> Self {
        self.junction(BinaryOp::And, false, other)
    }

    pub fn or(self, other: Self) -> Self {
        self.junction(BinaryOp::Or, true, other)
    }

    fn junction(self, op: BinaryOp, decisive: bool, other: Self) -> Self {
        if self.is(decisive) || other.is(!decisive) || self == other {
            self
        } else if other.is(decisive) || self.is(!decisive) {
            other
        } else if self == !other {
            self.terms.truth(decisive)
        } else {
            self.terms.make(Op::Binary(op), Sort::Bool, &[self, other])
        }
    }

    pub fn implies(self, other: Self) -> Self {
        (!self).or(other)
    }

    /// The conditions that all hold when this does, in order.
    pub fn conjuncts(self) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(term) = pending.pop() {
            match term.op {
                Op::Binary(BinaryOp::And) => pending.extend([term.args[1], term.args[0]]),
                _ => found.extend(Some(term).filter(|it| !it.is(true))),
            }
        }
        found
    }

    pub fn choose(self, yes: Self, no: Self) -> Self {
        match (self.bits(), yes.sort) {
            (Some(0), _) => no,
            (Some(_), _) => yes,
            _ if yes == no => yes,
            (_, Sort::Bool) if yes.is(true) => self.or(no),
            (_, Sort::Bool) if yes.is(false) => (!self).and(no),
            (_, Sort::Bool) if no.is(true) => self.implies(yes),
            (_, Sort::Bool) if no.is(false) => self.and(yes),
            _ if self.op == Op::Not => self.args[0].choose(no, yes),
            _ => self.terms.make(Op::Choice, yes.sort, &[self, yes, no]),
        }
    }

    /// Leaves out the choices that a condition decides.
    pub fn knowing(self, condition: Self) -> Self {
        let mut results = std::collections::HashMap::new();
        for known in condition.conjuncts() {
            results.extend([(known, self.terms.truth(true)), (!known, self.terms.truth(false))]);
        }
        for term in super::parts(&[self], false) {
            let args: Vec<Self> = term.args.iter().map(|it| results[it]).collect();
            let result = match term.op {
                // A function with other arguments would have lost its facts.
                _ if args == term.args || term.function().is_some() => term,
                Op::Binary(op) => args[0].binary(op, args[1]),
                Op::Same => args[0].same(args[1]),
                Op::Not => !args[0],
                Op::Choice => args[0].choose(args[1], args[2]),
                _ => self.terms.make(term.op.clone(), term.sort, &args),
            };
            results.entry(term).or_insert(result);
        }
        results[&self]
    }

    /// A function's value, worked out for each of the values that this may be.
    pub fn through_choices(self, function: impl Fn(Self) -> Self) -> Self {
        let (mut results, mut pending) =
            (std::collections::HashMap::<Self, Self>::new(), vec![self]);
        while let Some(&term) = pending.last() {
            let options = if term.op == Op::Choice { &term.args[1..] } else { &[] };
            if let Some(open) = options.iter().find(|it| !results.contains_key(it)) {
                pending.push(*open);
                continue;
            }
            let result = match options {
                [yes, no] => term.args[0].choose(results[yes], results[no]),
                _ => function(term),
            };
            results.insert(term, result);
            pending.pop();
        }
        results[&self]
    }

    pub fn same(self, other: Self) -> Self {
        let plain = || self.terms.make(Op::Same, Sort::Bool, &[self, other]);
        let is_choice = |it: Self| it.op == Op::Choice && it.sort == Sort::Object;
        match (self.bits(), other.bits()) {
            _ if self == other => self.terms.truth(true),
            (Some(_), Some(_)) if !self.sort.is_floating() => self.terms.truth(false),
            (Some(_), None) => other.same(self),
            (_, Some(bits)) if self.sort == Sort::Bool => {
                if bits == 0 {
                    !self
                } else {
                    self
                }
            }
            _ if self.sort == Sort::Bool && self == !other => self.terms.truth(false),
            _ if is_choice(self) => plain().simplified(|| {
                self.args[0].choose(self.args[1].same(other), self.args[2].same(other))
            }),
            _ if is_choice(other) => other.same(self),
            _ if self.sort == Sort::Object => self.identity(other).unwrap_or_else(plain),
            _ => plain(),
        }
    }

    /// Both are of one sort, but for the distance of a shift. A divisor is taken not to be zero.
    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::*;
        let (terms, sort) = (self.terms, self.sort);
        match op {
            Ne => !self.binary(Eq, other),
            Eq if !sort.is_floating() => self.same(other),
            And | BitAnd if sort == Sort::Bool => self.and(other),
            Or | BitOr if sort == Sort::Bool => self.or(other),
            Xor if sort == Sort::Bool => !self.same(other),
            _ if op.is_shift() && other.sort != sort => self.binary(
                op,
                other.convert(if sort == Sort::Long { Primitive::Long } else { Primitive::Int }),
            ),
            Div if sort == Sort::Double && other.bits().is_some_and(is_power_of_two) => {
                // The result is the same, and multiplying is far easier on a solver.
                let reciprocal =
                    other.bits().map_or(0, |it| f64::from_bits(it as u64).recip().to_bits());
                self.binary(Mul, terms.constant(sort, reciprocal as i64))
            }
            Add | Sub if sort.is_integral() && other.bits() == Some(0) => self,
            _ => {
                let result = if op.is_comparison() { Sort::Bool } else { sort };
                let known = self.bits().zip(other.bits()).filter(|_| sort.is_integral());
                match known.and_then(|(a, b)| fold(op, a, b, sort == Sort::Long)) {
                    Some(bits) => terms.constant(result, bits),
                    None => terms.make(Op::Binary(op), result, &[self, other]),
                }
            }
        }
    }

    /// A number of this term's sort.
    pub fn like(self, number: i64) -> Self {
        let bits = match self.sort {
            Sort::Float => (number as f32).to_bits().into(),
            Sort::Double => (number as f64).to_bits() as i64,
            _ => number,
        };
        self.terms.constant(self.sort, bits)
    }

    pub fn at_least(self, least: i64) -> Self {
        self.binary(BinaryOp::Ge, self.like(least))
    }

    pub fn between(self, least: i64, most: i64) -> Self {
        self.at_least(least).and(self.binary(BinaryOp::Le, self.like(most)))
    }

    pub fn below(self, other: Self) -> Self {
        self.binary(BinaryOp::Lt, other)
    }

    pub fn plus(self, other: Self) -> Self {
        self.binary(BinaryOp::Add, other)
    }

    pub fn minus(self, other: Self) -> Self {
        self.binary(BinaryOp::Sub, other)
    }

    pub fn negated(self) -> Self {
        match self.bits() {
            Some(bits) if self.sort.is_integral() => self.like(bits.wrapping_neg()),
            _ if self.op == Op::Minus => self.args[0],
            _ => self.terms.make(Op::Minus, self.sort, &[self]),
        }
    }

    pub fn complement(self) -> Self {
        match self.bits() {
            Some(bits) => self.like(!bits),
            None => self.terms.make(Op::Complement, self.sort, &[self]),
        }
    }

    pub fn convert(self, to: Primitive) -> Self {
        let sort = Sort::of(Some(to));
        match self.bits().filter(|_| self.sort.is_integral()) {
            _ if sort == self.sort && !to.is_narrow() => self,
            _ if to.is_narrow() && self.sort != Sort::Int => {
                self.convert(Primitive::Int).convert(to)
            }
            Some(bits) => self.terms.constant(sort, 0).like(match to {
                Primitive::Byte => (bits as i8).into(),
                Primitive::Short => (bits as i16).into(),
                Primitive::Char => (bits as u16).into(),
                _ => bits,
            }),
            None => self.terms.make(Op::Convert(to), sort, &[self]),
        }
    }
}

/// Of a `double` whose reciprocal is exact.
fn is_power_of_two(bits: i64) -> bool {
    let value = f64::from_bits(bits as u64);
    bits << 12 == 0 && value.is_normal() && value.recip().is_normal()
}

/// An `int` comes widened, and is cut down again by the caller.
fn fold(op: BinaryOp, a: i64, b: i64, is_long: bool) -> Option<i64> {
    let distance = b as u32 & if is_long { 63 } else { 31 };
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div if b != 0 => a.wrapping_div(b),
        BinaryOp::Rem if b != 0 => a.wrapping_rem(b),
        BinaryOp::Shl => a << distance,
        BinaryOp::Shr => a >> distance,
        BinaryOp::Ushr if is_long => (a as u64 >> distance) as i64,
        BinaryOp::Ushr => (a as u32 >> distance).into(),
        BinaryOp::Lt => (a < b).into(),
        BinaryOp::Le => (a <= b).into(),
        BinaryOp::Gt => (a > b).into(),
        BinaryOp::Ge => (a >= b).into(),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    })
}
