//! Calls: into the project's code where it is known, and to unknown code where it is not.

use super::state::Exit;
use super::{Frame, Machine, Mode, Obstacle, Step};
use crate::script::Member;
use crate::solve::term::{Function, Sort, Term};
use crate::syntax::{Kind, Node, Role, Symbol, Type, simple_name};

/// Calls are followed this deep, into methods of at most this many nodes.
const MAX_DEPTH: usize = 4;
const LARGEST_CALLEE: usize = 300;

/// A call that takes more steps, with its own calls and iterations, counts as unknown.
const STEPS_PER_CALL: usize = 250;

/// A call, with everything evaluated.
pub struct Call<'t> {
    pub node: Node<'t>,
    pub method: &'t Symbol,
    pub parameters: Vec<&'t str>,
    /// The receiver, if there is one, and then the arguments.
    pub values: Vec<Term<'t>>,
}

impl<'t> Machine<'_, 't> {
    fn arguments(&mut self, node: Node<'t>, method: &'t Symbol) -> Step<Vec<Term<'t>>> {
        let given = node.children_as(Role::Arguments);
        if method.is_varargs
            || node.tree.parameters_of(method).count() != node.children_as(Role::Arguments).count()
        {
            return self.evaluate_all(given);
        }
        given
            .zip(node.tree.parameters_of(method))
            .map(|(it, ty)| self.evaluate_as(it, ty))
            .collect()
    }

    pub(super) fn call(&mut self, node: Node<'t>) -> Step<Option<Term<'t>>> {
        let (method, select) = (Self::symbol_of(node)?, Self::part(node, Role::MethodSelect)?);
        let receiver = match select.operand().filter(|it| it.is_expression()) {
            Some(named) => Some(self.evaluate(named)?),
            None if method.is_static => None,
            None => Some(self.implicit_owner(node, method)?),
        };
        let receiver = receiver.filter(|_| !method.is_static);
        let mut values: Vec<_> =
            receiver.into_iter().chain(self.arguments(node, method)?).collect();
        receiver.into_iter().for_each(|it| self.require_object(node, it));
        if self.state.is_dead() {
            return Ok(None);
        }
        let parameters = node.tree.parameters_of(method).map(|it| &*it.binary).collect();
        let call = Call { node, method, parameters, values: values.clone() };
        if let Some(value) = self.library_call(&call) {
            return Ok(Some(value));
        } else if let Some(value) = self.follow(&call) {
            return Ok(value);
        }
        if method.name == "<init>" {
            values.extend(self.frame.this.into_iter().chain(self.captured_by_local_classes(node)));
        }
        let called = self.unknown_effect(
            node,
            &format!("the call of `{}.{}`", simple_name(&method.class), method.name),
            &values,
        );
        let result = node.ty().filter(|it| !it.is_void());
        Ok(result.map(|ty| {
            self.terms.typed(
                Function::Unknown(self.place(node, ()), "result".into()),
                &ty.binary,
                &[called],
            )
        }))
    }

    /// None if the callee is not known, or cannot be followed.
    fn follow(&mut self, call: &Call<'t>) -> Option<Option<Term<'t>>> {
        let Call { node, method, .. } = *call;
        let callee = self.bench.program.method(&Member::of(node.tree, method))?;
        let body = callee.child(Role::Body).filter(|it| it.subtree().count() <= LARGEST_CALLEE)?;
        let is_running =
            self.frame.callers.iter().any(|it| std::ptr::eq(it.tree, body.tree) && *it == body);
        let takes_lock =
            callee.children_as(Role::Modifiers).any(|it| it.text().contains("synchronized"));
        let is_certain = !method.is_virtual() && !is_running && !takes_lock;
        if method.is_varargs
            || method.name == "<init>"
            || self.bench.mode == Mode::Prove && !is_certain
            || self.frame.callers.len() > MAX_DEPTH
        {
            return None;
        }
        let (before, mark, recorded) = (
            self.state.clone(),
            self.pending.len(),
            (self.run.visits.len(), self.run.conjectures.len()),
        );
        let (this, arguments) = call.values.split_at(usize::from(!method.is_static));
        let names = callee
            .children_as(Role::Parameters)
            .filter_map(Node::symbol)
            .filter(|it| it.name != "this");
        self.state.locals =
            names.map(|it| it.name.clone()).zip(arguments.iter().copied()).collect();
        let callers = [&self.frame.callers[..], &[body]].concat();
        let result = callee.result_type().filter(|it| !it.is_void());
        let frame = std::mem::replace(
            &mut self.frame,
            Frame { this: this.first().copied(), result, callers },
        );
        let (steps, guess) = (self.steps_left, self.run.guess.clone());
        self.steps_left = steps.min(STEPS_PER_CALL);
        let ran = self.within(self.place(node, ()), |machine| machine.body(body));
        self.steps_left += steps - steps.min(STEPS_PER_CALL);
        self.frame = frame;
        if ran.is_err() {
            (self.state, self.run.guess, self.steps_left) =
                (before, guess, steps.saturating_sub(STEPS_PER_CALL / 10));
            self.pending.truncate(mark);
            self.run.visits.truncate(recorded.0);
            self.run.conjectures.truncate(recorded.1);
            return None;
        }
        for flow in self.pending[mark..].iter_mut().filter(|it| !it.exit.is_final()) {
            flow.state.locals = before.locals.clone();
        }
        self.state.locals = before.locals;
        Some(self.arrive(mark, &Exit::Return))
    }

    pub(super) fn construct(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        let (constructor, ty) = (Self::symbol_of(node)?, Self::type_of(node)?);
        let mut values = self.evaluate_all(node.children_as(Role::EnclosingExpression))?;
        values.clone().into_iter().for_each(|outer| self.require_object(node, outer));
        values.extend(self.arguments(node, constructor)?);
        let has_body = node.children().any(|it| it.kind() == Kind::Class);
        let only_keeps_its_message = ty.binary.starts_with("java.")
            && !ty.lineage.is_empty()
            && node.tree.parameters_of(constructor).all(Type::is_string);
        if has_body || !only_keeps_its_message {
            values.extend(self.frame.this.into_iter().chain(self.captured_by_local_classes(node)));
            values.extend(
                node.children()
                    .filter(|it| it.kind() == Kind::Class)
                    .flat_map(|it| self.captured(it)),
            );
            values = vec![self.unknown_effect(
                node,
                &format!("`new {}`", simple_name(&ty.binary)),
                &values,
            )];
        }
        let lineage = if has_body { Vec::new() } else { ty.lineage.clone() };
        Ok(self.terms.object(Function::Fresh(self.place(node, "object"), lineage), &values))
    }

    pub(super) fn closure(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        let mut values = self.captured(node);
        if node.kind() == Kind::MemberReference {
            values = self.evaluate_all(node.children().take(1).filter(|it| it.is_expression()))?;
            values.clone().into_iter().for_each(|bound| self.require_object(node, bound));
        }
        values.extend(self.frame.this.into_iter().chain(self.captured_by_local_classes(node)));
        Ok(self.terms.object(Function::Made(self.place(node, "closure"), ""), &values))
    }

    fn captured(&self, node: Node<'t>) -> Vec<Term<'t>> {
        let names = node.subtree().filter_map(Node::symbol).filter(|it| it.is_local());
        names.filter_map(|it| self.state.locals.get(&it.name).copied()).collect()
    }

    /// Making an object of a local class reads variables that it does not name.
    fn captured_by_local_classes(&self, node: Node<'t>) -> Vec<Term<'t>> {
        let classes =
            node.outer_member().subtree().filter(|it| it.kind() == Kind::Class && it.is_in_block());
        classes.flat_map(|it| self.captured(it)).collect()
    }

    /// Runs unknown code on some values. Gives a term that stands for this very run.
    pub(super) fn unknown_effect(
        &mut self,
        node: Node<'t>,
        what: &str,
        values: &[Term<'t>],
    ) -> Term<'t> {
        if !self.is_proving() {
            self.guess(Obstacle::at(what, node));
            self.state.trace =
                self.unknown(node, what, Sort::World, &[&[self.state.trace], values].concat());
            return self.state.trace;
        }
        let world = self.unknown(node, what, Sort::World, &[&[self.state.world], values].concat());
        self.state.world = world;
        self.may_throw(node, world);
        world
    }

    pub(super) fn may_throw(&mut self, node: Node<'t>, run: Term<'t>) {
        let thrown = self.unknown(node, "thrown", Sort::Object, &[run]).never_null();
        self.leave_if(self.unknown(node, "throws", Sort::Bool, &[run]), Exit::Throw, Some(thrown));
    }

    /// A proof needs the mutant to do this just when the original does.
    pub(super) fn note(&mut self, node: Node<'t>, values: &[Term<'t>]) {
        if self.is_proving() {
            self.state.trace =
                self.unknown(node, "note", Sort::World, &[&[self.state.trace], values].concat());
        }
    }
}
