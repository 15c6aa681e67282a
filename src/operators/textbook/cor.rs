//! Conditional operator replacement.

use crate::operators::rewrite::{to_boolean, within_family};
use crate::operators::{Edit, Operator, Set, Side};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "COR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Replaces each of `&& || & | ^` on booleans with each other, trueOp, falseOp, leftOp and rightOp.",
    example: "p = p && q;",
    mutants: &[
        "p = p || q;",
        "p = p & q;",
        "p = p | q;",
        "p = p ^ q;",
        "p = p;",
        "p = q;",
        "p = true;",
        "p = false;",
    ],
    mutate,
};

const FAMILY: [BinaryOp; 5] =
    [BinaryOp::And, BinaryOp::Or, BinaryOp::BitAnd, BinaryOp::BitOr, BinaryOp::Xor];

fn mutate(node: Node) -> Option<Vec<Edit>> {
    if !node.is_boolean() {
        return None;
    }
    let mut edits = within_family(node, &FAMILY, &[Side::Left, Side::Right])?;
    edits.extend([true, false].into_iter().filter_map(|value| to_boolean(node, value)));
    Some(edits)
}
