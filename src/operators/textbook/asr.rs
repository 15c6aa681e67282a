//! Assignment operator replacement.

use crate::operators::rewrite::assign_with;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "ASR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Replaces `=` and each compound assignment with each other that the types allow.",
    example: "x = b;",
    mutants: &["x += b;", "x -= b;", "x *= b;", "x /= b;", "x %= b;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let compound =
        BinaryOp::ARITHMETIC.into_iter().chain(BinaryOp::BITWISE).chain(BinaryOp::SHIFTS);
    Some(
        [None]
            .into_iter()
            .chain(compound.map(Some))
            .filter_map(|op| assign_with(node, op))
            .collect(),
    )
}
