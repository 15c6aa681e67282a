//! Switches over constants.

use super::state::Exit;
use super::{Machine, Obstacle, Step};
use crate::solve::term::{Sort, Term};
use crate::syntax::{Kind, Node, Primitive, Role, Type};

impl<'t> Machine<'_, 't> {
    pub(super) fn switch(&mut self, node: Node<'t>) -> Step<Option<Term<'t>>> {
        let selector = Self::part(node, Role::Expression)?;
        let value = match selector.unboxed() {
            Some(_) => self.evaluate_to(selector, Primitive::Int)?,
            None => self.evaluate(selector).inspect(|it| self.require_object(node, *it))?,
        };
        let mut arms = Vec::new();
        for case in node.children().filter(|it| it.kind() == Kind::Case) {
            arms.push((case, self.matches(case, selector, value)?));
        }
        let matches_none = !self.terms.any(arms.iter().filter_map(|it| it.1));
        let (mark, before) = (self.pending.len(), self.state.clone());
        let has_value = node.kind() == Kind::SwitchExpression;
        self.state.path = self.terms.truth(false);
        for (case, matches) in &arms {
            self.join(before.assuming(matches.unwrap_or(matches_none)));
            self.execute_all(case.children_as(Role::Statements))?;
            match case.child(Role::Body) {
                Some(body) if body.is_expression() => self.yield_value(*case, body)?,
                Some(body) => {
                    self.execute(body)?;
                    if !has_value {
                        self.leave(Exit::Break(None), None);
                    }
                }
                None => {}
            }
        }
        if arms.iter().all(|it| it.1.is_some()) {
            self.join(before.assuming(matches_none));
        }
        if has_value {
            // Only an enum that has gained a constant gets here, but no term says which constants it has.
            let thrown = self.unknown(node, "thrown", Sort::Object, &[value]).never_null();
            if !self.is_proving() {
                self.leave(Exit::Cutoff, None);
            }
            self.leave(Exit::Throw, Some(thrown));
        }
        Ok(self.arrive(mark, &if has_value { Exit::Yield } else { Exit::Break(None) }))
    }

    /// None for the default.
    fn matches(
        &mut self,
        case: Node<'t>,
        selector: Node<'t>,
        value: Term<'t>,
    ) -> Step<Option<Term<'t>>> {
        let mut tests = Vec::new();
        for label in
            case.children().filter(|it| !matches!(it.role(), Role::Body | Role::Statements))
        {
            // `default`, or the node that newer compilers put around a constant.
            if label.kind() == Kind::Other && label.children().next().is_none() {
                continue;
            }
            let is_constant =
                label.facts().constant || label.is_expression() && label.ty() == selector.ty();
            if !is_constant || label.role() == Role::Guard {
                return Err(Obstacle::unsupported(label));
            }
            let constant = self.evaluate(label)?;
            tests.push(match selector.ty().is_some_and(Type::is_string) {
                true => self.equal_texts(value, constant, true),
                false if constant.sort == value.sort => value.same(constant),
                false => return Err(Obstacle::unsupported(label)),
            });
        }
        Ok((!tests.is_empty()).then(|| self.terms.any(tests)))
    }

    pub(super) fn yield_value(&mut self, from: Node<'t>, value: Node<'t>) -> Step {
        let switch = from.ancestors().find(|it| it.kind() == Kind::SwitchExpression);
        let ty = switch.and_then(Node::ty).ok_or_else(|| Obstacle::unsupported(from))?;
        let value = self.evaluate_as(value, ty)?;
        self.leave(Exit::Yield, Some(value));
        Ok(())
    }
}
