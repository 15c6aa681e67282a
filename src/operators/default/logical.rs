//! Makes the replacements of `&&` and `||` that imply all others under weak mutation.

use crate::operators::rewrite::{keep, swap_operator, to_boolean};
use crate::operators::{Edit, Operator, Set, Side};
use crate::syntax::{BinaryOp, Node};

pub const OPERATOR: Operator = Operator {
    name: "logical",
    sets: &[Set::Default],
    strong: false,
    summary: "Makes the replacements of `&&` and `||` that imply all others under weak mutation.",
    example: "p = p && q;",
    mutants: &["p = p;", "p = q;", "p = p == q;", "p = false;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let (other, constant) = match node.binary_op()? {
        BinaryOp::And => (BinaryOp::Eq, false),
        BinaryOp::Or => (BinaryOp::Ne, true),
        _ => return None,
    };
    // Between two boxes, `==` compares identities.
    let compares_values = node.children().any(|it| it.primitive().is_some());
    let swap = swap_operator(node, other).filter(|_| compares_values);
    Some(
        [keep(node, Side::Left), keep(node, Side::Right), swap, to_boolean(node, constant)]
            .into_iter()
            .flatten()
            .collect(),
    )
}
