//! Swaps `+` with `-` and `*` with `/`, and replaces `%` with `*`.

use crate::operators::rewrite::swap_operator;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "math-operator",
    sets: &[Set::Faults],
    strong: false,
    summary: "Swaps `+` with `-` and `*` with `/`, and replaces `%` with `*`.",
    example: "return a % b + 1;",
    mutants: &["return a % b - 1;", "return a * b + 1;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    node.primitive()?;
    Some(vec![swap_operator(node, counterpart(node.binary_op()?)?)?])
}

pub fn counterpart(op: BinaryOp) -> Option<BinaryOp> {
    match op {
        BinaryOp::Add => Some(BinaryOp::Sub),
        BinaryOp::Sub => Some(BinaryOp::Add),
        BinaryOp::Mul => Some(BinaryOp::Div),
        BinaryOp::Div | BinaryOp::Rem => Some(BinaryOp::Mul),
        _ => None,
    }
}
