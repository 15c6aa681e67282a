//! Unary operator insertion.

use crate::operators::rewrite::apply;
use crate::operators::{Edit, Function, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "UOI",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Inserts `+`, `-`, `!` and `~` before each expression of a fitting type.",
    example: "return a;",
    mutants: &["return +a;", "return -a;", "return ~a;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let signs = [Function::Plus, Function::Minus, Function::Not, Function::Complement];
    Some(signs.into_iter().filter_map(|sign| apply(node, sign)).collect())
}
