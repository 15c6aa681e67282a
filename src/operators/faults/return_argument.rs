//! Replaces a returned value with each parameter of the return type.

use crate::operators::rewrite::{Code, returned};
use crate::operators::{Alternative, Edit, Operator, Set};
use crate::syntax::{Node, Role};

pub const OPERATOR: Operator = Operator {
    name: "return-argument",
    sets: &[Set::Faults],
    strong: true,
    summary: "Replaces a returned value with each parameter of the return type.",
    example: "return 0;",
    mutants: &["return a;", "return b;"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let returned = returned(node)?;
    let parameters = returned.from.children_as(Role::Parameters).filter_map(Node::symbol);
    let fitting =
        parameters.filter(|it| node.tree.type_of(it) == Some(returned.ty) && !it.name.is_empty());
    Some(
        fitting
            .filter_map(|it| returned.instead(Code::primary(&it.name), Alternative::Pure))
            .collect(),
    )
}
