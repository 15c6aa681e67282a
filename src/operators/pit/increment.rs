//! Turns the step of a local `int` variable around.

use crate::operators::faults::math_operator;
use crate::operators::rewrite::{assign_with, flip_step};
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Kind, Node, Primitive, Role, Symbol};

pub const OPERATOR: Operator = Operator {
    name: "increment",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Turns the step of a local `int` variable around. Like PIT, it leaves the counter of a `for` alone.",
    example: "for (int i = 0; i < a; i++) b += 2;",
    mutants: &["for (int i = 0; i < a; i++) b -= 2;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    if !is_increment(node) || node.parent().role() == Role::Update {
        return None;
    }
    let edit = match node.kind() {
        Kind::Assign(op) => assign_with(node, math_operator::counterpart(op?)),
        _ => flip_step(node),
    };
    Some(vec![edit?])
}

/// What javac compiles to one `iinc`.
pub fn is_increment(node: Node) -> bool {
    let target = match node.kind() {
        Kind::Step { .. } => node.operand(),
        Kind::Assign(Some(BinaryOp::Add | BinaryOp::Sub)) => {
            node.operands().filter(|(_, step)| step.facts().constant).map(|it| it.0)
        }
        _ => None,
    };
    target.is_some_and(|it| {
        it.primitive() == Some(Primitive::Int) && it.symbol().is_some_and(Symbol::is_local)
    })
}
