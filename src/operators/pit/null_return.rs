//! Replaces a returned object with `null`.

use crate::operators::rewrite::returned;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::{Node, Primitive};

pub const OPERATOR: Operator = Operator {
    name: "null-return",
    sets: &[Set::Pit, Set::Default],
    strong: false,
    summary: "Replaces a returned object with `null`. It spares the types that have an empty value, and methods marked `NotNull` or `NonNull`.",
    example: "Supplier<Object> f = () -> text;",
    mutants: &["Supplier<Object> f = () -> null;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let returned = returned(node)?;
    let is_boolean = returned.ty.unboxed() == Some(Primitive::Boolean);
    let is_promised =
        returned.from.annotations().any(|name| matches!(name, "NotNull" | "NonNull" | "Nonnull"));
    if returned.ty.primitive().is_some() || is_boolean || is_promised || returned.has_empty_value()
    {
        return None;
    }
    Some(vec![returned.null()?])
}
