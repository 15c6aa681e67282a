//! Relational operator replacement.

use crate::operators::rewrite::{to_boolean, within_family};
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Node, Primitive};

pub const OPERATOR: Operator = Operator {
    name: "ROR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Replaces each of `< <= > >= == !=` with each other, trueOp and falseOp. References and booleans have only `==` and `!=`.",
    example: "p = a < b;",
    mutants: &[
        "p = a <= b;",
        "p = a > b;",
        "p = a >= b;",
        "p = a == b;",
        "p = a != b;",
        "p = true;",
        "p = false;",
    ],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let ordered = node.operand_type().is_some_and(Primitive::is_numeric);
    let family: &[_] = if ordered { &BinaryOp::COMPARISONS } else { &[BinaryOp::Eq, BinaryOp::Ne] };
    let mut edits = within_family(node, family, &[])?;
    edits.extend([true, false].into_iter().filter_map(|value| to_boolean(node, value)));
    Some(edits)
}
