//! Replaces a returned string, collection, map, stream, `Optional` or boxed number with an empty one.

use crate::operators::rewrite::returned;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "empty-return",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Replaces a returned string, collection, map, stream, `Optional` or boxed number with an empty one.",
    example: "Supplier<String> f = () -> text.toString();",
    mutants: &[r#"Supplier<String> f = () -> "";"#],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    Some(vec![returned(node)?.empty()?])
}
