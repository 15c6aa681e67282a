//! Moves a comparison's boundary.

use crate::operators::rewrite::swap_operator;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "conditional-boundary",
    sets: &[Set::Faults, Set::Pit, Set::Default],
    strong: false,
    summary: "Moves a comparison's boundary. It swaps `<` with `<=` and `>` with `>=`.",
    example: "p = a < b;",
    mutants: &["p = a <= b;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let moved = match node.binary_op()? {
        BinaryOp::Lt => BinaryOp::Le,
        BinaryOp::Le => BinaryOp::Lt,
        BinaryOp::Gt => BinaryOp::Ge,
        BinaryOp::Ge => BinaryOp::Gt,
        _ => return None,
    };
    Some(vec![swap_operator(node, moved)?])
}
