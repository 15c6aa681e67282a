//! Deletes the minus before a number that is no constant.

use crate::operators::rewrite::unwrap;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Kind, Node};

pub const OPERATOR: Operator = Operator {
    name: "invert-negative",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Deletes the minus before a number that is no constant.",
    example: "return -a;",
    mutants: &["return a;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    if node.kind() != Kind::Minus || node.facts().constant {
        return None;
    }
    Some(vec![unwrap(node)?])
}
