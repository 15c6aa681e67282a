//! Removes a call to a method that returns nothing.

use crate::operators::rewrite::delete;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Kind, Node};

pub const OPERATOR: Operator = Operator {
    name: "void-call",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Removes a call to a method that returns nothing.",
    example: "text.setLength(a); b++;",
    mutants: &["b++;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    if node.kind() != Kind::Invocation || !node.ty()?.is_void() {
        return None;
    }
    Some(vec![delete(node)?])
}
