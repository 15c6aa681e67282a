//! The numbers by which `peaberry.runtime.Operations` knows operations.

use crate::operators::{Function, Side};
use crate::syntax::BinaryOp;

/// Added where evaluating a logical operator's right operand, or not, could itself be seen.
pub const RIGHT_MATTERS: u16 = 0x100;

pub fn of_operator(op: BinaryOp) -> u16 {
    match op {
        BinaryOp::Shl => b'L',
        BinaryOp::Shr => b'R',
        BinaryOp::Ushr => b'U',
        BinaryOp::And => b'A',
        BinaryOp::Or => b'O',
        _ => op.symbol().as_bytes()[0],
    }
    .into()
}

/// The orders for which it holds: 1 for less, 2 for equal, 4 for greater and 8 for unordered.
pub fn of_comparison(op: BinaryOp) -> u16 {
    match op {
        BinaryOp::Lt => 1,
        BinaryOp::Le => 1 | 2,
        BinaryOp::Gt => 4,
        BinaryOp::Ge => 4 | 2,
        BinaryOp::Eq => 2,
        _ => 1 | 4 | 8,
    }
}

pub fn of_side(side: Side) -> u16 {
    if side == Side::Left { b'a' } else { b'b' }.into()
}

pub fn of_function(function: Function) -> u16 {
    match function {
        Function::Plus => b'+',
        Function::Minus => b'-',
        Function::Not => b'!',
        Function::Complement => b'~',
        Function::Abs => b'p',
        Function::NegAbs => b'n',
        Function::FailOnZero => b'z',
    }
    .into()
}
