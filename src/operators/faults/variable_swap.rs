//! Replaces a variable that is read with each other of its type that is declared earlier.

use crate::operators::rewrite::other_variables;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "variable-swap",
    sets: &[Set::Faults],
    strong: true,
    summary: "Replaces a variable that is read with each other of its type that is declared earlier.",
    example: "a = b + 1;",
    mutants: &["a = a + 1;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    if node.is_target() {
        return None;
    }
    other_variables(node, |other| other.declaration.is_some_and(|it| it.id < node.id))
}
