//! Operators, assignments, and the making of arrays.

use super::{Machine, Obstacle, Step};
use crate::solve::term::{Function, Sort, Term};
use crate::syntax::{BinaryOp, Kind, Node, Primitive, Role, Type};

impl<'t> Machine<'_, 't> {
    /// A call with no result gives some value that nothing uses.
    pub(super) fn evaluate(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        let value = if self.state.is_dead() { None } else { self.run_node(node, true)? };
        let ty = node.primitive().filter(|_| node.without_parentheses().kind() != Kind::Lambda);
        Ok(value.unwrap_or_else(|| self.terms.constant(Sort::of(ty), 0)))
    }

    pub(super) fn evaluate_all(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
    ) -> Step<Vec<Term<'t>>> {
        nodes.map(|it| self.evaluate(it)).collect()
    }

    /// None if it has no value, or never ends normally.
    pub(super) fn expression(&mut self, node: Node<'t>) -> Step<Option<Term<'t>>> {
        let operand = || Self::part(node, Role::Expression);
        let number = || node.primitive().ok_or_else(|| Obstacle::unsupported(node));
        Ok(Some(match node.kind() {
            Kind::Literal => node
                .literal()
                .zip(node.ty())
                .map_or(self.terms.null(), |(it, ty)| self.constant(it, ty)),
            Kind::Identifier | Kind::MemberSelect | Kind::ArrayAccess => self.read(node)?,
            Kind::Parenthesized if node.without_parentheses().kind() == Kind::Lambda => {
                self.evaluate(operand()?)?
            }
            Kind::Parenthesized => self.evaluate_as(operand()?, Self::type_of(node)?)?,
            Kind::Plus => self.evaluate_to(operand()?, number()?)?,
            Kind::Minus => self.evaluate_to(operand()?, number()?)?.negated(),
            Kind::Complement => self.evaluate_to(operand()?, number()?)?.complement(),
            Kind::Not => !self.test(operand()?)?,
            Kind::Binary(op) => return self.binary(node, op),
            Kind::Assign(op) => self.assign(node, op)?,
            Kind::Step { up, .. } => self.step(node, up)?,
            Kind::Conditional => {
                let (condition, ty) =
                    (self.test(Self::part(node, Role::Condition)?)?, Self::type_of(node)?);
                return self.branch(condition, |machine, holds| {
                    let role = if holds { Role::TrueExpression } else { Role::FalseExpression };
                    machine.evaluate_as(Self::part(node, role)?, ty).map(Some)
                });
            }
            Kind::Cast => self.cast(node)?,
            Kind::InstanceOf => self.instance_test(node)?,
            Kind::SwitchExpression => return self.switch(node),
            Kind::NewArray => self.new_array(node)?,
            Kind::NewClass => self.construct(node)?,
            Kind::Invocation => return self.call(node),
            Kind::Lambda | Kind::MemberReference => self.closure(node)?,
            _ => return Err(Obstacle::unsupported(node)),
        }))
    }

    pub(super) fn sides(node: Node<'t>) -> Step<(Node<'t>, Node<'t>)> {
        node.operands().ok_or_else(|| Obstacle::unsupported(node))
    }

    /// `op` is the node's own, or one that takes the same operands.
    pub(super) fn binary(&mut self, node: Node<'t>, op: BinaryOp) -> Step<Option<Term<'t>>> {
        let (left, right) = Self::sides(node)?;
        if op.short_circuits() {
            let first = self.test(left)?;
            return self.branch(first, |machine, holds| match holds == (op == BinaryOp::And) {
                true => machine.test(right).map(Some),
                false => Ok(Some(machine.terms.truth(holds))),
            });
        }
        let Some(ty) = node.operand_type() else {
            let (a, b) = (self.evaluate(left)?, self.evaluate(right)?);
            return match op {
                BinaryOp::Add => self.concatenate(node, (left, a), (right, b)).map(Some),
                BinaryOp::Eq | BinaryOp::Ne if a.sort == Sort::Object && b.sort == Sort::Object => {
                    Ok(Some(a.binary(op, b)))
                }
                _ => Err(Obstacle::unsupported(node)),
            };
        };
        let a = self.evaluate_to(left, ty)?;
        self.operate(node, a, op, right, ty).map(Some)
    }

    fn operate(
        &mut self,
        node: Node<'t>,
        a: Term<'t>,
        op: BinaryOp,
        right: Node<'t>,
        ty: Primitive,
    ) -> Step<Term<'t>> {
        let b = self.evaluate_to(right, ty)?;
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && ty.is_integral() {
            self.fail_if(node, b.same(b.like(0)), "ArithmeticException", &[]);
        }
        Ok(a.binary(op, b))
    }

    pub(super) fn assign(&mut self, node: Node<'t>, op: Option<BinaryOp>) -> Step<Term<'t>> {
        let (target, source) = Self::sides(node)?;
        let (target, ty) = (target.without_parentheses(), Self::type_of(target)?);
        let location = self.locate(target)?;
        let value = match (op, ty.unboxed().zip(source.unboxed())) {
            (None, _) => self.evaluate_as(source, ty)?,
            (Some(op), Some((own, other))) => {
                let wide = if op.is_shift() { own } else { own.max(other) }.promoted();
                let old = self.load(target, &location)?;
                let old = self.convert(target, old, &ty.binary, wide.name());
                let new = self.operate(node, old, op, source, wide)?;
                self.convert(node, new, wide.name(), &ty.binary)
            }
            (Some(_), None) => {
                let old = self.load(target, &location)?;
                let added = self.evaluate(source)?;
                self.concatenate(node, (target, old), (source, added))?
            }
        };
        self.store(target, &location, value).map(|()| value)
    }

    pub(super) fn step(&mut self, node: Node<'t>, up: bool) -> Step<Term<'t>> {
        let target = Self::part(node, Role::Expression)?.without_parentheses();
        let ty = Self::type_of(target)?;
        let wide = ty.unboxed().ok_or_else(|| Obstacle::unsupported(node))?.promoted();
        let location = self.locate(target)?;
        let old = self.load(target, &location)?;
        let number = self.convert(target, old, &ty.binary, wide.name());
        let new = number.binary(if up { BinaryOp::Add } else { BinaryOp::Sub }, number.like(1));
        let new = self.convert(node, new, wide.name(), &ty.binary);
        self.store(target, &location, new)?;
        Ok(if matches!(node.kind(), Kind::Step { prefix: true, .. }) { new } else { old })
    }

    fn new_array(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        let slot = Self::element_slot(node)?;
        let element =
            Self::type_of(node).map(|it: &Type| &it.binary[..it.binary.len() - "[]".len()])?;
        let mut lengths = node
            .children_as(Role::Dimensions)
            .map(|it| self.evaluate_to(it, Primitive::Int))
            .collect::<Step<Vec<_>>>()?;
        let items = node
            .children_as(Role::Initializers)
            .map(|it| self.evaluate_into(it, element))
            .collect::<Step<Vec<_>>>()?;
        if lengths.is_empty() {
            lengths.push(self.terms.int(items.len() as i64));
        }
        let is_valid = self.terms.all(lengths.iter().map(|it| it.at_least(0)));
        self.fail_if(node, !is_valid, "NegativeArraySizeException", &lengths);
        let array =
            self.terms.object(Function::Fresh(self.place(node, "array"), Vec::new()), &lengths);
        array.given(
            is_valid.implies(array.array_length().same(lengths[0])),
            "a new array has the length that it is given",
        );
        if lengths.len() > 1 {
            self.unknown_effect(node, "an array of arrays", &[array]);
            return Ok(array);
        }
        // A length that nothing reads may still exhaust the memory.
        self.note(node, &lengths);
        let cleared = self.terms.apply(
            Function::Clear(slot.clone()),
            Sort::World,
            &[self.state.world, array],
        );
        let fill = |world: Term<'t>, (index, item): (usize, Term<'t>)| {
            world.write(&slot, &[array, self.terms.int(index as i64)], item)
        };
        self.state.world = items.into_iter().enumerate().fold(cleared, fill);
        Ok(array)
    }
}
