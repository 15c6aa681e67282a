//! Replaces the condition of an `if` with `true`.

use crate::operators::rewrite::to_boolean;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Kind, Node, Role};

pub const OPERATOR: Operator = Operator {
    name: "if-true",
    sets: &[Set::Faults, Set::Default],
    strong: true,
    summary: "Replaces the condition of an `if` with `true`.",
    example: "if (a == b) a++;",
    mutants: &["if (true) a++;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let condition = node.child(Role::Condition).filter(|_| node.kind() == Kind::If)?;
    Some(vec![to_boolean(condition, true)?])
}
