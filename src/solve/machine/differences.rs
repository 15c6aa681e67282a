//! When two versions of some code end differently.

use super::state::{Exit, Flow};
use super::{Bench, Machine, Run, Version};
use crate::solve::term::{Function, Sort, Term};
use crate::syntax::{Primitive, Type};

impl<'t> Bench<'t> {
    pub fn difference(&self, original: &Run<'t>, mutated: &Run<'t>) -> Term<'t> {
        self.machine(None, Version::Original).difference(
            &original.flows,
            &mutated.flows,
            self.unit.result(),
        )
    }
}

impl<'t> Machine<'_, 't> {
    /// Both start from one state. `ty` is that of the value which they give.
    pub(super) fn difference(
        &self,
        original: &[Flow<'t>],
        mutated: &[Flow<'t>],
        ty: Option<&Type>,
    ) -> Term<'t> {
        let twin =
            |of: &Flow, among: &[Flow<'t>]| among.iter().find(|it| it.exit == of.exit).cloned();
        let changed = original.iter().map(|flow| match twin(flow, mutated) {
            Some(other) => {
                let ty = ty.filter(|_| flow.exit != Exit::Throw).map_or("", |it| &it.binary);
                (!flow.state.path.same(other.state.path))
                    .or(flow.state.path.and(!self.end_alike(flow, &other, ty)))
            }
            None => flow.state.path,
        });
        let added =
            mutated.iter().filter(|it| twin(it, original).is_none()).map(|it| it.state.path);
        self.terms.any(changed.chain(added))
    }

    fn end_alike(&self, a: &Flow<'t>, b: &Flow<'t>, ty: &str) -> Term<'t> {
        let value = match (a.value, b.value) {
            (Some(a), Some(b)) => self.alike(a, b, ty),
            (a, b) => self.terms.truth(a == b),
        };
        // A variable that only one of them has is declared in that one.
        let locals = a
            .state
            .locals
            .iter()
            .filter_map(|(name, it)| Some(self.alike(*it, *b.state.locals.get(name)?, "")));
        let (one, other) = (a.state.world, b.state.world);
        let writes =
            if one == other { Vec::new() } else { [one.writes(), other.writes()].concat() };
        let may_escape = self.is_proving()
            || !a.state.locals.is_empty()
            || writes.iter().any(|it| Primitive::named(it.0.ty()).is_none());
        let memory = writes.into_iter().map(|(slot, at)| {
            // A search does not count the arrays that the code keeps to itself.
            let is_own = !may_escape
                && at.first().is_some_and(|it| matches!(it.function(), Some(Function::Fresh(..))));
            let is_seen = a
                .value
                .filter(|it| it.sort == Sort::Object)
                .map_or(self.terms.truth(false), |it| it.same(*at.first().unwrap_or(&it)));
            (self.terms.truth(!is_own).or(is_seen)).implies(self.alike(
                one.read(slot, at),
                other.read(slot, at),
                slot.ty(),
            ))
        });
        let unknown =
            [one.before_writes().same(other.before_writes()), a.state.trace.same(b.state.trace)];
        self.terms.all([value].into_iter().chain(locals).chain(memory).chain(unknown))
    }

    /// A proof needs the very same objects. A search looks for strings and boxes that differ in value.
    fn alike(&self, a: Term<'t>, b: Term<'t>, ty: &str) -> Term<'t> {
        if a.sort != b.sort {
            return self.terms.truth(false);
        }
        let boxed = Primitive::boxed_in(ty);
        if self.is_proving()
            || a == b
            || a.sort != Sort::Object
            || boxed.is_none() && ty != "java.lang.String"
        {
            return a.same(b);
        }
        a.through_choices(|a| {
            b.through_choices(|b| {
                let equal = || {
                    boxed.map_or_else(
                        || self.equal_texts(a, b, true),
                        |ty| a.unboxed(ty).same(b.unboxed(ty)),
                    )
                };
                if b.is_null().is(true) {
                    a.is_null()
                } else {
                    a.is_null().choose(b.is_null(), (!b.is_null()).and(equal()))
                }
            })
        })
    }
}
