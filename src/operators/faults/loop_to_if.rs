//! Makes a loop's body run at most once.

use crate::operators::rewrite::run_once;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "loop-to-if",
    sets: &[Set::Faults],
    strong: false,
    summary: "Makes a loop's body run at most once. `break` and `continue` still work.",
    example: "for (int i = 0; i < a; i++) { b += i; }",
    mutants: &["if (true) { int i = 0; if (i < a) { b += i; } }"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    Some(vec![run_once(node)?])
}
