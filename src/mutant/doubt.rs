//! Tells the edits that surely compile from those that javac has to judge.
//!
//! This only decides whom to ask. Erring towards doubt costs time and nothing else.

use crate::operators::{Change, Edit, Function};
use crate::syntax::{Kind, Node, Role};

pub fn is_doubtful(node: Node, edit: &Edit) -> bool {
    let facts = node.facts();
    let loses_code = match edit.change {
        Change::Apply(_) | Change::Bomb => false,
        Change::Operator(_) => node.is_boolean(),
        _ => true,
    };
    let is_tried = || node.ancestors().any(|it| it.kind() == Kind::Try);
    // A lambda's result takes part in inference and in the choice of an overload.
    let shapes_lambda = !matches!(edit.change, Change::Operator(_))
        && node.returned_from().is_some_and(|it| it.kind() == Kind::Lambda);
    let loses_constant = matches!(
        edit.change,
        Change::Apply(Function::Abs | Function::NegAbs | Function::FailOnZero)
    );
    // Some versions of javac lose track of a pattern's binding in code that cannot be reached.
    let may_cut_off =
        edit.change == Change::Bomb || node.is_boolean() && edit.constant_extent(node).is_some();
    edit.doubtful
        || may_cut_off && node.member().facts().has_binding
        || edit.change == Change::Other
        || facts.steers_flow
        || shapes_lambda
        || loses_code && (facts.has_flow || facts.has_thrower && is_tried())
        || edit.constant_extent(node).is_some_and(|extent| value_matters(extent, loses_constant, 0))
}

/// Whether javac's judgement of the code depends on the value of this constant expression.
fn value_matters(extent: Node, loses_constant: bool, depth: usize) -> bool {
    // Constants that are defined by each other further down than this are simply asked about.
    const DEEPEST: usize = 4;
    let by_uses = |variable: Node| {
        // An inner class could hold no static field but a constant before Java 16.
        let must_be_constant = loses_constant && variable.parent().parent().id > 0;
        depth == DEEPEST
            || must_be_constant
            || variable
                .uses()
                .any(|it| value_matters(it.constant_extent(), loses_constant, depth + 1))
    };
    extent.is_inert()
        || extent.is_loop_condition()
        || extent.role() == Role::Guard
        || extent.may_be_narrowed()
        || depth > 0
            && extent.is_boolean()
            && extent.facts().constant
            && extent.member().facts().has_flow
        || extent.constant_variable().is_some_and(by_uses)
}
