//! Replaces a returned value with its type's default.

use crate::operators::rewrite::returned;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "return-default",
    sets: &[Set::Faults],
    strong: true,
    summary: "Replaces a returned value with its type's default. A default becomes 1, `true`, 1.0 or `'\\u0001'`.",
    example: "if (p) return 0; return a;",
    mutants: &["if (p) return 1; return a;", "if (p) return 0; return 0;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let returned = returned(node)?;
    let edit = match returned.ty.primitive() {
        Some(_) => returned.literal(returned.is_literal(false)),
        None => returned.null(),
    };
    Some(vec![edit?])
}
