//! Mirrors a comparison.

use crate::operators::rewrite::swap_operator;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "conditional-negation",
    sets: &[Set::Faults],
    strong: false,
    summary: "Mirrors a comparison. It swaps `<` with `>`, `<=` with `>=` and `==` with `!=`.",
    example: "p = a <= b;",
    mutants: &["p = a >= b;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let mirrored = match node.binary_op()? {
        BinaryOp::Lt => BinaryOp::Gt,
        BinaryOp::Gt => BinaryOp::Lt,
        BinaryOp::Le => BinaryOp::Ge,
        BinaryOp::Ge => BinaryOp::Le,
        BinaryOp::Eq => BinaryOp::Ne,
        BinaryOp::Ne => BinaryOp::Eq,
        _ => return None,
    };
    Some(vec![swap_operator(node, mirrored)?])
}
