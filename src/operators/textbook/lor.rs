//! Logical operator replacement.

use crate::operators::rewrite::within_family;
use crate::operators::{Edit, Operator, Set, Side};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "LOR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Replaces each of `& | ^` on integers with each other, leftOp and rightOp.",
    example: "return a & b;",
    mutants: &["return a | b;", "return a ^ b;", "return a;", "return b;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    node.primitive().filter(|ty| ty.is_integral())?;
    within_family(node, &BinaryOp::BITWISE, &[Side::Left, Side::Right])
}
