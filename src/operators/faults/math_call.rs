//! Calls another method of `java.lang.Math`.

use crate::operators::rewrite::Code;
use crate::operators::{Alternative, Change, Edit, Operator, Set};
use crate::syntax::{Kind, Node, Primitive, Role, Symbol, Tree, Type};
use std::collections::BTreeSet;

pub const OPERATOR: Operator = Operator {
    name: "math-call",
    sets: &[Set::Faults],
    strong: false,
    summary: "Replaces a method of `java.lang.Math` with each other that takes the same arguments and whose result fits. It leaves `random` alone.",
    example: "return Math.round(1.5f);",
    mutants: &["return Math.getExponent(1.5f);"],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    let called = node
        .symbol()
        .filter(|it| node.kind() == Kind::Invocation && it.class == "java.lang.Math")?;
    let arguments: Vec<_> =
        node.children_as(Role::Arguments).map(Node::unboxed).collect::<Option<_>>()?;
    let names: BTreeSet<_> =
        node.tree.math_methods().map(|it| &*it.name).filter(|name| *name != called.name).collect();
    let chosen = names.into_iter().filter_map(|name| overload(node.tree, name, &arguments));
    Some(chosen.filter_map(|method| call_instead(node, method)).collect())
}

/// The method that javac would choose: of those that take the arguments, the narrowest.
fn overload<'a>(tree: &'a Tree, name: &str, arguments: &[Primitive]) -> Option<&'a Symbol> {
    let parameters = |method: &Symbol| {
        tree.parameters_of(method).filter_map(Type::primitive).collect::<Vec<_>>()
    };
    let takes = |method: &&Symbol| {
        let parameters = parameters(method);
        !arguments.is_empty()
            && parameters.len() == arguments.len()
            && arguments.iter().zip(parameters).all(|(given, taken)| given.widens_to(taken))
    };
    tree.math_methods().filter(|it| it.name == name).filter(takes).min_by_key(|it| parameters(it))
}

fn call_instead(node: Node, method: &Symbol) -> Option<Edit> {
    let (own, result) = (node.primitive()?, node.tree.type_of(method)?);
    let expected = node.expected_type().and_then(Type::primitive);
    let ty = [Some(own), expected]
        .into_iter()
        .flatten()
        .find(|ty| result.primitive().is_some_and(|it| it.widens_to(*ty)))?;
    let callee = node.child(Role::MethodSelect)?;
    // A static import may bring in the one method only.
    let class =
        callee.operand().map(Node::text).or_else(|| node.jdk_class("java.lang.Math", true))?;
    let code = Code::primary(format!(
        "{class}.{}{}",
        method.name,
        &node.text()[callee.span().end - node.span().start..]
    ));
    let can_throw = ["Exact", "Div", "Mod", "clamp"].iter().any(|it| method.name.contains(it));
    let is_pure = !can_throw
        && node.children_as(Role::Arguments).all(|it| it.facts().pure && it.primitive().is_some());
    let change =
        Change::Replace(Some(ty), if is_pure { Alternative::Pure } else { Alternative::Impure });
    let code = if ty != own || node.takes_as_is(result) { code } else { code.cast(own) };
    (!node.is_discarded()).then(|| code.in_place_of(node, change))
}
