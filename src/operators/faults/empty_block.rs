//! Removes all statements of a block.

use crate::operators::rewrite::empty;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Kind, Node, Role};

pub const OPERATOR: Operator = Operator {
    name: "empty-block",
    sets: &[Set::Faults],
    strong: true,
    summary: "Removes all statements of a block. It spares a block that holds another block or a `return`, the block of a `try`, and one that leaves a variable unassigned.",
    example: "if (p) { int c = b; b++; }",
    mutants: &["if (p) { }"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    if node.kind() != Kind::Block || node.children().next().is_none() {
        return None;
    }
    let is_tried = node.parent().kind() == Kind::Try && node.role() == Role::Block;
    // Whether a variable would be left unassigned is for javac to say.
    let is_spared = is_tried
        || node.subtree().skip(1).any(|it| matches!(it.kind(), Kind::Block | Kind::Return));
    (!is_spared).then(|| vec![empty(node)])
}
