//! Edits that name another variable.

use crate::operators::{Alternative, Change, Edit};
use crate::syntax::{Kind, Node, Role, SymbolKind, Variable};

/// One edit for each other variable in scope that has the type of the one that the node names.
pub fn other_variables<'a>(
    node: Node<'a>,
    wanted: impl Fn(&Variable<'a>) -> bool,
) -> Option<Vec<Edit>> {
    let named =
        node.symbol().filter(|it| it.is_variable() && !matches!(&*it.name, "this" | "super"))?;
    let is_target = node.is_target();
    let is_reference = node.kind() == Kind::Identifier || node.is_own_field();
    // A `final` variable that lost its one assignment would not compile.
    if !is_reference || node.is_inert() || !(node.is_value() || is_target && !named.is_final) {
        return None;
    }
    let ty = node.tree.type_of(named)?;
    let candidates = node.variables_in_scope().into_iter();
    let others =
        candidates.filter(|it| it.ty == ty && !std::ptr::eq(it.symbol, named) && wanted(it));
    let usable = |it: &Variable| {
        let is_captured = it.symbol.is_local() && (it.beyond_lambda || it.beyond_class);
        match is_target {
            true => !it.symbol.is_final && !is_captured,
            false => !is_captured || it.is_blank || !it.uses(node).any(Node::is_target),
        }
    };
    Some(others.filter(usable).map(|other| swap(node, &other)).collect())
}

fn swap(node: Node, other: &Variable) -> Edit {
    let symbol = other.symbol;
    // An assignment is replaced whole, since its target is no value.
    let replaced = if node.is_target() { node.with_parentheses().parent() } else { node };
    let alternative = match symbol {
        _ if node.is_target() || !node.can_read_freely(symbol) => Alternative::Impure,
        _ if symbol.is_constant() => Alternative::Constant,
        _ => Alternative::Pure,
    };
    // Reaching out of a class makes javac add a field or an accessor.
    let adds_member =
        other.beyond_class && !symbol.is_constant() && (symbol.is_private || !symbol.is_static);
    // Another mutant of the same build may capture a variable that nothing else assigns.
    let spoils_capture = node.is_target()
        && symbol.is_local()
        && node.member().facts().has_closure
        && !other.uses(node).any(Node::is_target);
    let change = if adds_member || spoils_capture {
        Change::Other
    } else {
        Change::Replace(replaced.primitive(), alternative)
    };
    Edit::new(replaced, node.span(), symbol.name.clone(), change).doubted(is_doubtful(node, other))
}

fn is_doubtful(node: Node, other: &Variable) -> bool {
    let member = node.member();
    let in_method = member.symbol().is_some_and(|it| it.kind == SymbolKind::Method);
    let in_enum = member.parent().symbol().is_some_and(|it| it.kind == SymbolKind::Enum);
    let closure_of = |it: Node<'_>| {
        it.ancestors().find(|it| matches!(it.kind(), Kind::Lambda | Kind::Class)).map(|it| it.id)
    };
    let place = node.with_parentheses();
    let may_be_hidden = || {
        member.subtree().any(|it| {
            it.parent().kind() == Kind::Binding
                && it.symbol().is_some_and(|it| it.name == other.symbol.name)
        })
    };
    let by_kind = match other.symbol.kind {
        SymbolKind::BindingVariable => true,
        // Assigning it would break a lambda that captures it, or a `try` that closes it.
        SymbolKind::LocalVariable => {
            other.is_blank
                || node.is_target()
                    && other.uses(node).any(|it| {
                        closure_of(it) != closure_of(node) || it.role() == Role::Resources
                    })
        }
        // A field may be unassigned yet or declared later, or have a like-named type variable.
        _ => {
            let is_early =
                !in_method && (other.is_blank || in_enum || member.kind() != Kind::Method);
            let is_generic = other.ty.name != other.ty.erased
                && (other.beyond_class
                    || other.declaration.is_none()
                    || member.child(Role::TypeParameters).is_some());
            is_early || is_generic || other.declaration.is_none() || may_be_hidden()
        }
    };
    // A rethrown exception, or one with wildcards, has a narrower type than its declaration shows.
    let is_captured_type = node.ty() != Some(other.ty);
    by_kind
        || is_captured_type
        || place.parent().kind() == Kind::Throw
        || node.is_target()
            && node
                .ancestors()
                .any(|it| matches!(it.kind(), Kind::Catch) || it.role() == Role::Guard)
}
