//! Drops either operand of `&&` and `||`, or both.

use crate::operators::rewrite::{keep, to_boolean};
use crate::operators::{Edit, Operator, Set, Side};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "logical",
    sets: &[Set::Default],
    strong: false,
    summary: "Drops either operand of `&&` and `||`, or both.",
    example: "p = p && q;",
    mutants: &["p = p;", "p = q;", "p = false;"],
    mutate,
};

// `==` for `&&` and `!=` for `||` would complete the set, but real operands mostly exclude each other.
fn mutate(node: Node) -> Option<Vec<Edit>> {
    let constant = node.binary_op().filter(|it| it.short_circuits())? == BinaryOp::Or;
    let edits = [keep(node, Side::Left), keep(node, Side::Right), to_boolean(node, constant)];
    Some(edits.into_iter().flatten().collect())
}
