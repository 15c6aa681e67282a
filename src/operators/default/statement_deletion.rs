//! Removes an assignment, a step or a call that stands as a statement.

use crate::operators::rewrite::delete;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "statement-deletion",
    sets: &[Set::Default],
    strong: false,
    summary: "Removes an assignment, a step or a call that stands as a statement.",
    example: "a = 1; text.append(a);",
    mutants: &["text.append(a);", "a = 1;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let target = node.operands().and_then(|(target, _)| target.symbol());
    // A `final` variable that lost its one assignment would not compile.
    if !node.is_expression() || target.is_some_and(|it| it.is_final) {
        return None;
    }
    Some(vec![delete(node)?])
}
