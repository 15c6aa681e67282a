//! Replaces an operator on numbers with its counterpart.

use super::increment::is_increment;
use crate::operators::faults::math_operator;
use crate::operators::rewrite::{assign_with, flip_step, swap_operator, unwrap};
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Kind, Node};

pub const OPERATOR: Operator = Operator {
    name: "math",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Replaces each arithmetic, bitwise and shift operator with one counterpart, in compound assignments too. It swaps `++` and `--` on all but local `int` variables.",
    example: "x += a << 2;",
    mutants: &["x -= a << 2;", "x += a >> 2;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    node.unboxed()?;
    let edit = match node.kind() {
        _ if is_increment(node) => None,
        Kind::Binary(op) => swap_operator(node, counterpart(op)?),
        Kind::Assign(op) => assign_with(node, Some(counterpart(op?)?)),
        Kind::Complement => unwrap(node),
        _ => flip_step(node),
    };
    Some(vec![edit?])
}

fn counterpart(op: BinaryOp) -> Option<BinaryOp> {
    match op {
        BinaryOp::BitAnd => Some(BinaryOp::BitOr),
        BinaryOp::BitOr | BinaryOp::Xor => Some(BinaryOp::BitAnd),
        BinaryOp::Shl => Some(BinaryOp::Shr),
        BinaryOp::Shr | BinaryOp::Ushr => Some(BinaryOp::Shl),
        _ => math_operator::counterpart(op),
    }
}
