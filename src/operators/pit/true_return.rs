//! Replaces a returned `boolean` or `Boolean` with `true`.

use crate::operators::rewrite::returned;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Node, Primitive};

pub const OPERATOR: Operator = Operator {
    name: "true-return",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Replaces a returned `boolean` or `Boolean` with `true`.",
    example: "BooleanSupplier f = () -> a < b;",
    mutants: &["BooleanSupplier f = () -> true;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let returned = returned(node).filter(|it| it.ty.unboxed() == Some(Primitive::Boolean))?;
    Some(vec![returned.literal(true)?])
}
