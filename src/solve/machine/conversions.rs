//! Boxing, unboxing, numeric conversions, casts and `instanceof`.

use super::{Machine, Obstacle, Step};
use crate::solve::term::{Function, Known, Op, Sort, Term};
use crate::syntax::{Kind, Node, Primitive, Role, SymbolKind, Type};

impl<'t> Machine<'_, 't> {
    pub(super) fn type_of(node: Node<'t>) -> Step<&'t Type> {
        node.ty().ok_or_else(|| Obstacle::unsupported(node))
    }

    pub(super) fn test(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        self.evaluate_to(node, Primitive::Boolean)
    }

    pub(super) fn evaluate_as(&mut self, node: Node<'t>, ty: &Type) -> Step<Term<'t>> {
        self.evaluate_into(node, &ty.binary)
    }

    pub(super) fn evaluate_to(&mut self, node: Node<'t>, ty: Primitive) -> Step<Term<'t>> {
        self.evaluate_into(node, ty.name())
    }

    pub(super) fn evaluate_into(&mut self, node: Node<'t>, to: &str) -> Step<Term<'t>> {
        let value = self.evaluate(node)?;
        // A lambda's node has the type of its result.
        if node.without_parentheses().kind() == Kind::Lambda {
            return Ok(value);
        }
        let from = &Self::type_of(node)?.binary;
        let is_number = |sort: Sort| sort.is_integral() || sort.is_floating();
        let value = Some(value)
            .filter(|it| it.sort == Sort::of(Primitive::named(from)))
            .ok_or_else(|| Obstacle::unsupported(node))?;
        let unboxed = Primitive::named(from).or(Primitive::boxed_in(from));
        if unboxed
            .zip(Primitive::named(to))
            .is_some_and(|(a, b)| is_number(Sort::of(Some(a))) != is_number(Sort::of(Some(b))))
        {
            return Err(Obstacle::unsupported(node));
        }
        Ok(self.convert(node, value, from, to))
    }

    /// Types go by their binary names.
    pub(super) fn convert(
        &mut self,
        node: Node,
        value: Term<'t>,
        from: &str,
        to: &str,
    ) -> Term<'t> {
        let numeric = |value: Term<'t>, from: Primitive, to: Primitive| {
            if from == to { value } else { value.convert(to) }
        };
        match (Primitive::named(from), Primitive::named(to)) {
            (None, None) => value,
            (Some(from), Some(to)) => numeric(value, from, to),
            (Some(from), None) => {
                let ty = Primitive::boxed_in(to).unwrap_or(from);
                let value = numeric(value, from, ty);
                let boxed =
                    self.terms.object(Function::Made(self.place(node, ty), "{0}"), &[value]);
                boxed.given(boxed.unboxed(ty).same(value).or(self.is_out_of_range(value, ty)), "")
            }
            (None, Some(to)) => {
                let ty = Primitive::boxed_in(from).unwrap_or_else(|| {
                    let fits = self.has_class(value, &format!("java.lang.{}", to.box_name()));
                    self.fail_if(node, !value.is_null().or(fits), "ClassCastException", &[value]);
                    to
                });
                self.require_object(node, value);
                numeric(value.unboxed(ty), ty, to)
            }
        }
    }

    /// The unknown state of a loop does not know that a variable is narrow.
    fn is_out_of_range(&self, value: Term<'t>, ty: Primitive) -> Term<'t> {
        if ty.is_narrow() { !value.convert(ty).same(value) } else { self.terms.truth(false) }
    }

    pub(super) fn cast(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        let (operand, ty) = (Self::part(node, Role::Expression)?, Self::type_of(node)?);
        let value = self.evaluate_as(operand, ty)?;
        let is_plain = operand.ty().is_none_or(|it| it.primitive().is_some() || it == ty);
        if ty.primitive().is_none() && !is_plain && ty.name != "java.lang.Object" {
            let fits = self.is_instance(value, Self::part(node, Role::Type)?)?;
            self.fail_if(node, !value.is_null().or(fits), "ClassCastException", &[value]);
        }
        Ok(value)
    }

    pub(super) fn instance_test(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        let value = self.evaluate(Self::part(node, Role::Expression)?)?;
        let pattern = node.children().nth(1).filter(|_| value.sort == Sort::Object);
        let class = match pattern {
            Some(pattern) if pattern.kind() == Kind::Binding => {
                let variable = Self::part(pattern, Role::Variable)?;
                self.bind(variable, value)?;
                Self::part(variable, Role::Type)?
            }
            Some(class) if class.ty().is_some() && !class.text().contains('(') => class,
            _ => return Err(Obstacle::at("a pattern", node)),
        };
        Ok((!value.is_null()).and(self.is_instance(value, class)?))
    }

    fn has_class(&self, value: Term<'t>, class: &str) -> Term<'t> {
        let own = self.terms.pure("{0}.getClass()", "java.lang.Class", &[value]);
        let test = self.instance_of(value, class);
        test.given(
            test.same(own.same(self.terms.known(Known::Class(class.into())))),
            "an object has only one class",
        )
    }

    fn instance_of(&self, value: Term<'t>, class: &str) -> Term<'t> {
        self.terms.apply(Function::IsInstance(class.into()), Sort::Bool, &[value])
    }

    /// For an object that is not null.
    pub(super) fn is_instance(&self, value: Term<'t>, class: Node<'t>) -> Step<Term<'t>> {
        let ty = Self::type_of(class)
            .ok()
            .filter(|it| it.primitive().is_none())
            .ok_or_else(|| Obstacle::unsupported(class))?;
        let is_final = class.symbol().is_some_and(|it| it.is_final && it.kind == SymbolKind::Class);
        Ok(value.through_choices(|value| match &value.op {
            Op::Apply(Function::Fresh(_, lineage))
                if !lineage.is_empty() && !ty.lineage.is_empty() =>
            {
                self.terms.truth(lineage.contains(&ty.binary))
            }
            _ if is_final => self.has_class(value, &ty.binary),
            // A cast to `A & B` checks more than its erasure says.
            _ if class.text().contains('&') => self.unknown(class, "fits", Sort::Bool, &[value]),
            _ => self.instance_of(value, &ty.binary),
        }))
    }
}
