//! The hooks that go before, around and inside statements.

use super::expression::copy_of;
use super::file::{HOOKS, Loom};
use super::{Infection, PointId};
use crate::operators::Change;
use crate::syntax::{Kind, Node, Role};

impl Loom<'_> {
    /// Marks each body and branch, whose counts show which code runs only once in a JVM.
    pub fn mark(&mut self, node: Node, is_needed: bool) -> Option<PointId> {
        let is_branch = matches!(node.role(), Role::ThenStatement | Role::ElseStatement)
            && node.kind() != Kind::If;
        if !is_needed && !is_branch && !node.is_body() {
            return None;
        }
        let marker = self.marker(node);
        let hook = format!("{HOOKS}.reach({marker});");
        match node.children().find(|it| it.is_constructor_call()) {
            // This marker is not reached when that call throws, so it cannot speak for the body.
            Some(call) if node.is_body() => {
                self.rewriter.insert(call.span().end, hook);
                return None;
            }
            _ if node.is_body() => self.rewriter.insert(inside(node).start, hook),
            _ => self.before(node, hook),
        }
        Some(marker)
    }

    /// Within a block no braces are added, since they would end the scope of declarations.
    fn before(&mut self, statement: Node, hook: String) {
        if statement.is_in_block() {
            // Each variable of `int a = 1, b;` is a node, and all start at the type.
            self.rewriter.insert(statement.span().start, hook);
        } else {
            self.rewriter.wrap(statement.span(), format!("{{ {hook}"), "}");
        }
    }

    pub fn statement(&mut self, node: Node) {
        for ((mutant, _), ()) in
            self.mutants_of(node, |change| (change == Change::Bomb).then_some(()))
        {
            let site = self.single(node, mutant, Infection::Certain);
            self.before(node, format!("{HOOKS}.bomb({site});"));
        }
        if node.with_labels() == node {
            let labelled = std::iter::successors(Some(node), |it| {
                it.child(Role::Statement).filter(|_| it.kind() == Kind::Labeled)
            });
            if let Some(inner) = labelled.last().filter(|it| it.kind().is_loop()) {
                self.count_iterations(inner);
            }
        }
        for ((mutant, _), ()) in
            self.mutants_of(node, |change| (change == Change::Empty).then_some(()))
        {
            let site = self.single(node, mutant, Infection::Maybe);
            self.rewriter.wrap(inside(node), format!("if (!{HOOKS}.on({site})) {{"), "}");
        }
        let expression = if node.kind() == Kind::ExpressionStatement {
            node.operand()
        } else {
            Some(node).filter(|it| it.parent().kind() == Kind::Lambda)
        };
        for ((mutant, _), expression) in expression
            .map(|it| self.mutants_of(it, |change| (change == Change::Skip).then_some(it)))
            .unwrap_or_default()
        {
            self.skip(node, expression, mutant);
        }
    }

    fn skip(&mut self, holder: Node, expression: Node, mutant: usize) {
        let stored = expression.operands().filter(|(target, value)| {
            expression.kind() == Kind::Assign(None)
                && target.facts().pure
                && !target.names_blank()
                && value.facts().pure
        });
        // An assignment matters only where it changes the variable.
        let compared =
            stored.and_then(|(target, value)| match (target.primitive(), value.primitive()) {
                (Some(ty), Some(_)) => Some((
                    "versus",
                    format!(
                        "({0}) ({1}), ({0}) ({2})",
                        ty.name(),
                        copy_of(target)?,
                        copy_of(value)?
                    ),
                )),
                (None, None) => {
                    Some(("swaps", format!("{}, {}", copy_of(target)?, copy_of(value)?)))
                }
                _ => None,
            });
        let floor = match expression.kind() {
            _ if compared.is_some() && expression.member().kind() == Kind::Method => {
                Infection::None
            }
            Kind::Step { .. } => Infection::Certain,
            _ => Infection::Maybe,
        };
        let site = self.single(expression, mutant, floor);
        let check = compared.filter(|_| floor == Infection::None).map(|(hook, values)| {
            format!("if ({HOOKS}.probing()) {HOOKS}.{hook}({site}, {values});")
        });
        let end = if holder == expression { "; }" } else { "}" };
        self.rewriter.wrap(
            holder.span(),
            format!("{{ {} if (!{HOOKS}.on({site}))", check.unwrap_or_default()),
            end,
        );
    }

    /// Puts the loop's count first in its body, where no `catch` of that body can stop it.
    fn count_iterations(&mut self, node: Node) {
        let Some(body) = node.child(Role::Statement) else {
            return;
        };
        let count = match self.openness.state_of(node) {
            Some(state) => {
                let watch = format!("watch${}", node.id);
                self.rewriter.wrap(
                    node.with_labels().span(),
                    format!("{{ peaberry.runtime.Loops.Watch {watch} = null;"),
                    "}",
                );
                format!("if ({HOOKS}.tick()) {watch} = {HOOKS}.watch({watch}, {state});")
            }
            None => format!("{HOOKS}.tick();"),
        };
        self.rewriter.wrap(body.span(), format!("{{ {count}"), "}");
        for ((mutant, _), ()) in
            self.mutants_of(node, |change| (change == Change::Once).then_some(()))
        {
            let site = self.single(node, mutant, Infection::None);
            let leave = format!("if ({HOOKS}.cuts({site})) break once${site};");
            self.rewriter.wrap(
                node.with_labels().span(),
                format!("{{ {HOOKS}.reach({site}); once${site}:"),
                "}",
            );
            // The `if` lets something follow a body that cannot complete.
            self.rewriter.wrap(body.span(), "if (true) {", format!("}} {leave}"));
            for jump in node.jumps().filter(|it| it.kind() == Kind::Continue) {
                self.rewriter.wrap(jump.span(), format!("{{ {leave}"), "}");
            }
        }
    }
}

/// What lies between a block's braces.
pub(super) fn inside(block: Node) -> std::ops::Range<usize> {
    block.span().start + block.text().find('{').unwrap_or(0) + 1..block.span().end - 1
}
