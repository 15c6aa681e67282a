//! Arithmetic operator replacement.

use crate::operators::rewrite::within_family;
use crate::operators::{Edit, Operator, Set, Side};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "AOR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Replaces each of `+ - * / %` with each other, leftOp and rightOp.",
    example: "return a + b;",
    mutants: &[
        "return a - b;",
        "return a * b;",
        "return a / b;",
        "return a % b;",
        "return a;",
        "return b;",
    ],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    node.primitive()?;
    within_family(node, &BinaryOp::ARITHMETIC, &[Side::Left, Side::Right])
}
