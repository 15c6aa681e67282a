//! The hooks that go around and inside expressions.
//!
//! Each operand is evaluated once and stays where it is, so nested mutants add up and never
//! multiply. Every hook stands in a cast, which spares javac from inferring through it.

use super::file::{Candidate, HOOKS, Loom};
use super::{Infection, codes};
use crate::operators::{Alternative, Change, Edit, Function, Side};
use crate::syntax::{BinaryOp, Kind, Node, Primitive, on_one_line};

/// Generic calls nested deeper than this make inference slow.
const MAX_OBJECT_CHECKS: usize = 3;

/// A second copy of an expression's text, fit for any line.
pub fn copy_of(node: Node) -> Option<String> {
    on_one_line(node.text())
}

fn alternative(node: Node, edit: &Edit) -> Option<String> {
    on_one_line(&edit.applied_within(&node.tree.source, node.span()))
}

/// A copy of a lambda or a class would be a new member.
pub fn can_weave_alternative(node: Node, edit: &Edit) -> bool {
    let repeats_node =
        !matches!(edit.change, Change::Replace(_, Alternative::Constant | Alternative::Pure));
    let is_outer_private = |it: Node| {
        it.symbol().is_some_and(|symbol| symbol.is_private && symbol.class != it.class_name())
    };
    // Before Java 11, each way of writing another class's private field has an accessor of its own.
    let adds_accessor = || {
        matches!(node.kind(), Kind::Assign(_) | Kind::Step { .. })
            && node.children().next().is_some_and(is_outer_private)
    };
    !(repeats_node && (node.facts().has_closure || adds_accessor()))
        && alternative(node, edit).is_some()
}

impl<'a> Loom<'a> {
    pub fn expression(&mut self, node: Node) {
        if !self.mutated.contains_key(&node.id) {
            return;
        }
        let assigned =
            self.mutants_of(
                node,
                |change| if let Change::Assign(op) = change { Some(op) } else { None },
            );
        let (computed, repeated): (Vec<_>, Vec<_>) =
            assigned.into_iter().partition(|(_, op)| self.can_compute(node, *op));
        let mut replaced = self.mutants_of(node, |change| {
            if let Change::Replace(ty, it) = change { Some((ty, it)) } else { None }
        });
        replaced.extend(
            repeated.into_iter().map(|(it, _)| (it, (node.primitive(), Alternative::Impure))),
        );
        // Of what a return may become, the wider type has to be outside.
        replaced.sort_by_key(|(_, (ty, _))| *ty == node.primitive());
        if node.is_discarded() && !replaced.is_empty() {
            let hook = if node.primitive().is_some() { "same" } else { "sameObject" };
            self.rewriter.wrap(node.span(), format!("{HOOKS}.{hook}("), ")");
        }
        for (index, (candidate, (ty, kind))) in replaced.iter().enumerate() {
            match ty {
                Some(ty) => self.replace_primitive(node, *candidate, *ty, *kind),
                None => self.replace_object(
                    node,
                    *candidate,
                    *kind,
                    replaced.len() - index <= MAX_OBJECT_CHECKS,
                ),
            }
        }
        self.apply(node);
        self.binary(node);
        self.assign(node, &computed);
    }

    fn replace_primitive(
        &mut self,
        node: Node,
        (mutant, edit): Candidate,
        ty: Primitive,
        kind: Alternative,
    ) {
        // A hook further in may give a promoted value, which must not be cut down again.
        let ty = if node.is_promoted() { ty.promoted() } else { ty }.name();
        let other = format!("({ty}) ({})", alternative(node, edit).unwrap_or_default());
        let is_comparable = matches!(kind, Alternative::Constant | Alternative::Pure);
        let is_pure = node.facts().pure && node.primitive().is_some();
        let site = self.single(node, mutant, floor(kind, is_comparable && is_pure));
        self.rewriter.wrap(
            node.span(),
            format!("(({ty}) ({HOOKS}.on({site}) ? {other} : ({ty}) ("),
            ")))",
        );
        if is_comparable {
            let idle = if ty == "boolean" { "false" } else { "0" };
            let other = if other.contains('.') {
                format!("({ty}) ({HOOKS}.probing() ? {other} : {idle})")
            } else {
                other
            };
            self.rewriter.wrap(
                node.span(),
                format!("{HOOKS}.versus({site}, ({ty}) ("),
                format!("), {other})"),
            );
        }
    }

    fn replace_object(
        &mut self,
        node: Node,
        (mutant, edit): Candidate,
        kind: Alternative,
        may_check: bool,
    ) {
        let other = format!("({})", alternative(node, edit).unwrap_or_default());
        let inner = node.without_parentheses();
        let is_comparable = matches!(kind, Alternative::Constant | Alternative::Pure);
        // Two numbers or boxes in a conditional would be unboxed and promoted.
        let is_number = node.unboxed().is_some() && node.returned_from().is_some();
        let chosen = if is_number && other != "(null)" {
            format!("{HOOKS}.sameObject({other})")
        } else {
            other.clone()
        };
        let is_name =
            inner.facts().pure && inner.children().count() <= 1 && inner.primitive().is_none();
        if let Some(own) = copy_of(inner).filter(|_| is_comparable && is_name) {
            let site = self.single(node, mutant, Infection::None);
            self.rewriter.wrap(
                node.span(),
                format!("({HOOKS}.swaps({site}, {own}, {other}) ? {chosen} : ("),
                "))",
            );
            return;
        }
        let is_new = matches!(
            inner.kind(),
            Kind::NewClass | Kind::NewArray | Kind::Lambda | Kind::MemberReference
        );
        let site =
            self.single(node, mutant, if is_new { Infection::Certain } else { floor(kind, false) });
        self.rewriter.wrap(node.span(), format!("({HOOKS}.on({site}) ? {chosen} : ("), "))");
        // These take their type from their place, which a call around them would hide.
        let is_inferred = matches!(inner.kind(), Kind::Conditional | Kind::SwitchExpression)
            || inner.symbol().is_some_and(|it| it.is_generic);
        if is_comparable && may_check && !is_new && !is_inferred {
            self.rewriter.wrap(
                node.span(),
                format!("{HOOKS}.versusObject({site}, "),
                format!(", {other})"),
            );
        }
    }

    fn apply(&mut self, node: Node) {
        let is_equality = matches!(node.binary_op(), Some(BinaryOp::Eq | BinaryOp::Ne))
            && !node.operand_type().is_some_and(Primitive::is_numeric);
        let flips = |change| {
            change == Change::Apply(Function::Not)
                || is_equality && matches!(change, Change::Operator(_))
        };
        for ((mutant, _), ()) in self.mutants_of(node, |change| flips(change).then_some(())) {
            let site = self.single(node, mutant, Infection::Certain);
            self.rewriter.wrap(
                node.span(),
                format!("((boolean) {HOOKS}.flip({site}, (boolean) ("),
                ")))",
            );
        }
        let functions = self.mutants_of(node, |change| {
            if let Change::Apply(it) = change {
                Some(it).filter(|it| *it != Function::Not)
            } else {
                None
            }
        });
        if let Some(ty) = node.unboxed().filter(|_| !functions.is_empty()) {
            let site = self.site(
                node,
                functions
                    .iter()
                    .map(|((mutant, _), it)| (*mutant, codes::of_function(*it), Infection::None)),
            );
            let result = if node.is_promoted() { ty.promoted() } else { ty };
            self.rewriter.wrap(
                node.span(),
                format!("(({}) {HOOKS}.unary({site}, ({}) (", result.name(), ty.promoted().name()),
                ")))",
            );
        }
    }

    fn binary(&mut self, node: Node) -> Option<()> {
        let (op, (left, right), ty) = (node.binary_op()?, node.operands()?, node.operand_type()?);
        let changes = self.mutants_of(node, |change| {
            matches!(change, Change::Operator(_) | Change::Keep(_)).then_some(change)
        });
        if changes.is_empty() || op.is_comparison() && !ty.is_numeric() {
            return None;
        }
        // Unboxing can throw, so an operand that is dropped may matter even where it is a name.
        let matters = |operand: Node| !operand.facts().pure || operand.primitive().is_none();
        let code = if op.is_comparison() { codes::of_comparison } else { codes::of_operator };
        let flag = if matters(right) { codes::RIGHT_MATTERS } else { 0 };
        let points = changes.iter().map(|((mutant, _), change)| match change {
            Change::Operator(other) => (*mutant, code(*other) | flag, Infection::None),
            Change::Keep(Side::Left) => (
                *mutant,
                codes::of_side(Side::Left) | flag,
                maybe_if(matters(right) && ty.is_numeric()),
            ),
            _ => (*mutant, codes::of_side(Side::Right) | flag, maybe_if(matters(left))),
        });
        let site = self.site(node, points);
        let head = format!("{site}, {}", code(op));
        let dropped_for = |kept: Side, operand: Node| {
            let is_dropped =
                matters(operand) && changes.iter().any(|(_, change)| *change == Change::Keep(kept));
            is_dropped.then(|| format!("{HOOKS}.keeps({site}, {})", codes::of_side(kept)))
        };

        if ty.is_numeric() {
            let (hook, result) =
                if op.is_comparison() { ("compare", Primitive::Boolean) } else { ("binary", ty) };
            self.rewriter.wrap(
                node.span(),
                format!("(({}) {HOOKS}.{hook}({head}, ", result.name()),
                "))",
            );
            for (operand, kept) in [(left, Side::Right), (right, Side::Left)] {
                let guard =
                    dropped_for(kept, operand).map(|it| format!("{it} ? 0 :")).unwrap_or_default();
                self.rewriter.wrap(operand.span(), format!("({}) ({guard} (", ty.name()), "))");
            }
            self.rewriter.replace(node.operator_span()?, ",");
        } else {
            let guard =
                dropped_for(Side::Right, left).map(|it| format!("!{it} &&")).unwrap_or_default();
            self.rewriter.wrap(
                node.span(),
                format!("((boolean) ({HOOKS}.goesOn({head}, {guard} (boolean) ("),
                format!(")) : {HOOKS}.held({head}, false)))"),
            );
            self.rewriter.replace(
                node.operator_span()?,
                format!(")) ? {HOOKS}.binary({head}, {HOOKS}.held({head}, true), (boolean) ("),
            );
        }
        Some(())
    }

    /// Whether `target op= value` can be woven as `target = hook(target, value)`.
    fn can_compute(&self, node: Node, op: Option<BinaryOp>) -> bool {
        let (Kind::Assign(own), Some((target, value))) = (node.kind(), node.operands()) else {
            return false;
        };
        let (Some(ty), Some(given)) = (target.primitive(), value.unboxed()) else {
            return false;
        };
        let reads_only = |it: Node| {
            matches!(it.kind(), Kind::Identifier | Kind::MemberSelect | Kind::ArrayAccess)
                || it.facts().pure
        };
        // A compound assignment reads its target first anyway, so it would throw at the same point.
        let can_reread = target.facts().pure
            || own.and(op).is_some()
                && target.subtree().all(|it| reads_only(it) && !self.mutated.contains_key(&it.id));
        let shifts = [own, op].iter().flatten().any(|it| it.is_shift());
        can_reread && copy_of(target).is_some() && (!shifts || given <= ty.promoted())
    }

    fn assign(&mut self, node: Node, mutants: &[(Candidate, Option<BinaryOp>)]) -> Option<()> {
        let (Kind::Assign(own), Some((target, value)), false) =
            (node.kind(), node.operands(), mutants.is_empty())
        else {
            return None;
        };
        let code =
            |op: Option<BinaryOp>| op.map_or(codes::of_side(Side::Right), codes::of_operator);
        let (ty, reread) = (target.primitive()?, copy_of(target)?);
        let computed = ty.max(value.unboxed()?).promoted().name();
        let site = self.site(
            node,
            mutants.iter().map(|((mutant, _), op)| (*mutant, code(*op), Infection::None)),
        );
        self.rewriter.replace(
            node.operator_span()?,
            format!(
                "= ({}) {HOOKS}.binary({site}, {}, ({computed}) ({reread}),",
                ty.name(),
                code(own)
            ),
        );
        self.rewriter.wrap(value.span(), format!("({computed}) ("), "))");
        Some(())
    }
}

fn maybe_if(unknown: bool) -> Infection {
    if unknown { Infection::Maybe } else { Infection::None }
}

/// `is_decided` says that comparing the two values tells all.
fn floor(kind: Alternative, is_decided: bool) -> Infection {
    if kind == Alternative::Different { Infection::Certain } else { maybe_if(!is_decided) }
}
