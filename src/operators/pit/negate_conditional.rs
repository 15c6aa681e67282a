//! Negates each comparison, and each other condition that decides a branch.

use crate::operators::rewrite::{negate, swap_operator};
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Kind, Node};

pub const OPERATOR: Operator = Operator {
    name: "negate-conditional",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Negates each comparison, and each other condition that decides a branch.",
    example: "if (a < b || p) a++;",
    mutants: &["if (a >= b || p) a++;", "if (a < b || !p) a++;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let opposite = match node.binary_op() {
        Some(BinaryOp::Lt) => BinaryOp::Ge,
        Some(BinaryOp::Le) => BinaryOp::Gt,
        Some(BinaryOp::Gt) => BinaryOp::Le,
        Some(BinaryOp::Ge) => BinaryOp::Lt,
        Some(BinaryOp::Eq) => BinaryOp::Ne,
        Some(BinaryOp::Ne) => BinaryOp::Eq,
        _ if is_jump(node) => return Some(vec![negate(node)?]),
        _ => return None,
    };
    Some(vec![swap_operator(node, opposite)?])
}

/// Whether javac compiles it to a jump of its own, which is what PIT negates.
fn is_jump(node: Node) -> bool {
    let has_own_jumps = |it: Node| {
        it.kind() == Kind::Not
            || it.binary_op().is_some_and(|op| op.short_circuits() || op.is_comparison())
    };
    let is_simple = match node.operand().filter(|_| node.kind() == Kind::Not) {
        Some(operand) => !has_own_jumps(operand.without_parentheses()),
        None => node.is_branch_condition() && !has_own_jumps(node),
    };
    is_simple && !node.facts().constant
}
