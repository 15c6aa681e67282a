//! Unary operator deletion.

use crate::operators::rewrite::unwrap;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "UOD",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Deletes each `+`, `-`, `!` and `~`.",
    example: "p = !(a < b && !q);",
    mutants: &["p = a < b && !q;", "p = !(a < b && q);"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    Some(vec![unwrap(node)?])
}
