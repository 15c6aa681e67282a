//! Makes the three replacements of a comparison that imply all others under weak mutation.

use crate::operators::rewrite::{swap_operator, to_boolean};
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Node, Primitive};

pub const OPERATOR: Operator = Operator {
    name: "relational",
    sets: &[Set::Default],
    strong: false,
    summary: "Makes the three replacements of a comparison that imply all others under weak mutation. It does not swap an order with `==` or `!=` against a constant or in a loop's condition, where that is mostly equivalent.",
    example: "p = a < b;",
    mutants: &["p = a <= b;", "p = a != b;", "p = false;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let (others, constant) = match node.binary_op()? {
        BinaryOp::Lt => ([BinaryOp::Le, BinaryOp::Ne], false),
        BinaryOp::Le => ([BinaryOp::Lt, BinaryOp::Eq], true),
        BinaryOp::Gt => ([BinaryOp::Ge, BinaryOp::Ne], false),
        BinaryOp::Ge => ([BinaryOp::Gt, BinaryOp::Eq], true),
        BinaryOp::Eq => ([BinaryOp::Le, BinaryOp::Ge], false),
        BinaryOp::Ne => ([BinaryOp::Lt, BinaryOp::Gt], true),
        _ => return None,
    };
    let ordered = node.operand_type().is_some_and(Primitive::is_numeric);
    let is_equality = |op| matches!(op, BinaryOp::Eq | BinaryOp::Ne);
    // Sizes, indices and counters have a bound that they never pass, and codes have no order.
    let is_bounded = node.children().any(|it| it.facts().constant)
        || node
            .ancestors()
            .take_while(|it| it.is_expression())
            .chain([node])
            .any(Node::is_loop_condition);
    let is_telling = |op: &BinaryOp| {
        !is_bounded || !is_equality(*op) && !node.binary_op().is_some_and(is_equality)
    };
    let swaps =
        others.into_iter().filter(|op| ordered && is_telling(op)).map(|op| swap_operator(node, op));
    Some(swaps.chain([to_boolean(node, constant)]).flatten().collect())
}
