//! The mutant's place: what each version does there, and when the two differ.

use super::{Machine, Obstacle, Step, Version, Visit};
use crate::operators::{Function, Side};
use crate::solve::site::Variant;
use crate::solve::term::{Op, Sort, Term};
use crate::syntax::{BinaryOp, Kind, Node};

impl<'t> Machine<'_, 't> {
    pub(super) fn run_node(
        &mut self,
        node: Node<'t>,
        is_expression: bool,
    ) -> Step<Option<Term<'t>>> {
        self.count_step(node)?;
        let site = self.site.filter(|it| it.node == node && std::ptr::eq(it.node.tree, node.tree));
        match (site, self.version) {
            (Some(site), Version::Mutated) => {
                return self.variant(node, site.variant, is_expression);
            }
            (Some(site), Version::Recorded) => self.visit(node, site.variant, is_expression)?,
            _ => {}
        }
        self.plain(node, is_expression)
    }

    fn plain(&mut self, node: Node<'t>, is_expression: bool) -> Step<Option<Term<'t>>> {
        if is_expression { self.expression(node) } else { self.statement(node).map(|()| None) }
    }

    fn visit(&mut self, node: Node<'t>, variant: Variant<'t>, is_expression: bool) -> Step {
        let ty = node.ty().filter(|_| is_expression && !node.is_discarded());
        let used = |value: Option<Term<'t>>| value.filter(|_| ty.is_some());
        let original = self.aside(Version::Original, self.state.clone(), |it| {
            it.plain(node, is_expression).map(used)
        })?;
        let mutated = self.aside(Version::Mutated, self.state.clone(), |it| {
            it.variant(node, variant, is_expression).map(used)
        })?;
        let infects = self.difference(&original, &mutated, ty.or(self.frame.result));
        self.run.visits.push(Visit {
            path: self.state.path,
            infects,
            is_reach_exact: self.state.is_exact,
            is_infection_exact: original.iter().chain(&mutated).all(|it| it.state.is_exact),
        });
        Ok(())
    }

    fn variant(
        &mut self,
        node: Node<'t>,
        variant: Variant<'t>,
        is_expression: bool,
    ) -> Step<Option<Term<'t>>> {
        let number = || node.primitive().ok_or_else(|| Obstacle::unsupported(node));
        Ok(match variant {
            Variant::Operator(op) => self.binary(node, op)?,
            Variant::Assign(op) => Some(self.assign(node, op)?),
            Variant::Keep(side) => {
                let (left, right) = Self::sides(node)?;
                Some(self.evaluate_to(if side == Side::Left { left } else { right }, number()?)?)
            }
            Variant::Apply(function) => {
                let (value, ty) = (self.expression(node)?, number()?);
                let result = value.map(|it| self.apply(node, function, it));
                if ty.is_narrow() && !node.is_promoted() {
                    result.map(|it| it.convert(ty))
                } else {
                    result
                }
            }
            Variant::Flip => {
                Some(self.step(node, matches!(node.kind(), Kind::Step { up: false, .. }))?)
            }
            Variant::Constant(bits) => Some(self.terms.constant(Sort::of(node.primitive()), bits)),
            Variant::Nothing => None,
            Variant::Bomb => {
                self.fail_if(node, self.terms.truth(true), "Bomb", &[]);
                None
            }
            Variant::Edited(edited) => self.plain(edited, is_expression)?,
        })
    }

    fn apply(&mut self, node: Node<'t>, function: Function, value: Term<'t>) -> Term<'t> {
        let magnitude = || match value.sort.is_floating() {
            true => self.terms.make(Op::Math("Math.abs", "fp.abs"), value.sort, &[value]),
            false => self.terms.named(
                "Math.abs({0})",
                &[value],
                value.below(value.like(0)).choose(value.negated(), value),
            ),
        };
        match function {
            Function::Plus => value,
            Function::Minus => value.negated(),
            Function::Not => !value,
            Function::Complement => value.complement(),
            Function::Abs => magnitude(),
            Function::NegAbs => magnitude().negated(),
            Function::FailOnZero => {
                // The value sets it apart from what a division here would throw.
                self.fail_if(
                    node,
                    value.binary(BinaryOp::Eq, value.like(0)),
                    "ArithmeticException",
                    &[value],
                );
                value
            }
        }
    }
}
