//! Makes the three replacements of a comparison that imply all others under weak mutation.

use crate::operators::rewrite::{swap_operator, to_boolean};
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{BinaryOp, Node, Primitive};

pub const OPERATOR: Operator = Operator {
    name: "relational",
    sets: &[Set::Default],
    strong: false,
    summary: "Makes the three replacements of a comparison that imply all others under weak mutation.",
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
    let swaps = others.into_iter().filter(|_| ordered).map(|op| swap_operator(node, op));
    Some(swaps.chain([to_boolean(node, constant)]).flatten().collect())
}
