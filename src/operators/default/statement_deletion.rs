//! Removes an assignment, a step or a call that stands as a statement.

use crate::operators::rewrite::delete;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Kind, Node};

pub const OPERATOR: Operator = Operator {
    name: "statement-deletion",
    sets: &[Set::Default],
    strong: false,
    summary: "Removes an assignment, a step or a call that stands as a statement. It leaves a constructor's assignment of a default value.",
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
    let is_default = |value: Node| ["0", "0L", "0.0", "false", "null"].contains(&value.text());
    let sets_default =
        node.operands().is_some_and(|(field, value)| field.is_own_field() && is_default(value));
    if sets_default
        && node.kind() == Kind::Assign(None)
        && node.parent().parent().is_body()
        && node.method_name() == "<init>"
    {
        return None;
    }
    Some(vec![delete(node)?])
}
