//! Scalar variable replacement.

use crate::operators::rewrite::other_variables;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "SVR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Replaces each variable, assignment targets included, with every other variable of its type in scope.",
    example: "a = b + 1;",
    mutants: &["b = b + 1;", "a = a + 1;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    other_variables(node, |_| true)
}
