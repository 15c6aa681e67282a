//! Absolute value insertion.

use crate::operators::rewrite::apply;
use crate::operators::{Edit, Function, Operator, Set};
use crate::syntax::{Kind, Node};

pub const OPERATOR: Operator = Operator {
    name: "ABS",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Puts each arithmetic expression and subexpression, other than a literal, through abs, negAbs and failOnZero. failOnZero is spelt with `Math.subtractExact`, so it throws an `ArithmeticException`.",
    example: "return a;",
    mutants: &[
        "return Math.abs(a);",
        "return -Math.abs(a);",
        "return Math.subtractExact(a ^ 1 << 31, 1) + 1 ^ 1 << 31;",
    ],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    // A call is no constant, so it cannot stand in a label or an annotation.
    if node.kind() == Kind::Literal || node.is_inert() {
        return None;
    }
    let functions = [Function::Abs, Function::NegAbs, Function::FailOnZero];
    Some(functions.into_iter().filter_map(|function| apply(node, function)).collect())
}
