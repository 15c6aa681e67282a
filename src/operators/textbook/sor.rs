//! Shift operator replacement.

use crate::operators::rewrite::within_family;
use crate::operators::{Edit, Operator, Set, Side};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "SOR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Replaces each of `<< >> >>>` with each other and leftOp.",
    example: "return a >> 2;",
    mutants: &["return a << 2;", "return a >>> 2;", "return a;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    within_family(node, &BinaryOp::SHIFTS, &[Side::Left])
}
