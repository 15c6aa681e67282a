//! Replaces the condition of an `if` with `false`.

use crate::operators::rewrite::to_boolean;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Kind, Node, Role};

pub const OPERATOR: Operator = Operator {
    name: "if-false",
    sets: &[Set::Default],
    strong: false,
    summary: "Replaces the condition of an `if` with `false`.",
    example: "if (a == b) a++;",
    mutants: &["if (false) a++;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let condition = node.child(Role::Condition).filter(|_| node.kind() == Kind::If)?;
    Some(vec![to_boolean(condition, false)?])
}
