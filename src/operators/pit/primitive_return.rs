//! Replaces a returned number or `char` with 0.

use crate::operators::rewrite::returned;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Node, Primitive};

pub const OPERATOR: Operator = Operator {
    name: "primitive-return",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Replaces a returned number or `char` with 0.",
    example: "return a + b;",
    mutants: &["return 0;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let returned =
        returned(node).filter(|it| it.ty.primitive().is_some_and(Primitive::is_numeric))?;
    Some(vec![returned.literal(false)?])
}
