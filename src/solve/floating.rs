//! Floating-point operations that solvers drown in. They are told of them one result at a time.

use super::smt::Model;
use super::term::{Op, Sort, Term};
use crate::syntax::BinaryOp;

pub const SQUARE_ROOT: Op = Op::Math("Math.sqrt", "");

pub fn is_hard(term: Term) -> bool {
    term.sort.is_floating()
        && match term.op {
            Op::Binary(BinaryOp::Mul) => term.args.iter().all(|it| it.bits().is_none()),
            Op::Binary(BinaryOp::Div | BinaryOp::Rem) => true,
            _ => term.op == SQUARE_ROOT,
        }
}

/// What the operation really gives for the model's operands, if the model has something else.
pub fn correction<'t>(term: Term<'t>, model: &Model<'t>) -> Option<Term<'t>> {
    let is_float = term.sort == Sort::Float;
    let value = |it: &Term<'t>| {
        if is_float {
            f32::from_bits(model[it] as u32).into()
        } else {
            f64::from_bits(model[it] as u64)
        }
    };
    let (a, b) = (value(&term.args[0]), value(term.args.last()?));
    // A `double` has so many more digits that rounding twice gives a `float`'s own result.
    let exact = match term.op {
        Op::Binary(BinaryOp::Mul) => a * b,
        Op::Binary(BinaryOp::Div) => a / b,
        Op::Binary(_) => a % b,
        _ => a.sqrt(),
    };
    let constant = |bits| term.terms.constant(term.sort, bits);
    let result =
        constant(if is_float { (exact as f32).to_bits().into() } else { exact.to_bits() as i64 });
    let operands = term.terms.all(term.args.iter().map(|it| it.same(constant(model[it]))));
    let is_right = result == constant(model[&term]) || exact.is_nan() && value(&term).is_nan();
    (!is_right).then(|| operands.implies(term.same(result)))
}
