//! Fields and array elements. A world is a history of writes, and a read looks back through it.

use std::collections::HashSet;

use super::{Function, Op, Slot, Sort, Term};

impl<'t> Term<'t> {
    /// `at` is the object and the index, as far as the slot has them.
    pub fn read(self, slot: &Slot, at: &[Self]) -> Self {
        let terms = self.terms;
        let plain = terms.typed(Function::Read(slot.clone()), slot.ty(), &[&[self], at].concat());
        let earlier = || self.args[0].read(slot, at);
        plain.simplified(|| match &self.op {
            Op::Apply(Function::Write(written)) if written == slot => {
                let is_here = terms.all(at.iter().zip(&self.args[1..]).map(|(a, b)| a.same(*b)));
                is_here.choose(self.args[at.len() + 1], earlier())
            }
            Op::Apply(Function::Clear(cleared)) if cleared == slot => {
                at[0].same(self.args[1]).choose(plain.like(0), earlier())
            }
            Op::Apply(Function::Write(_) | Function::Clear(_)) => earlier(),
            Op::Choice => {
                self.args[0].choose(self.args[1].read(slot, at), self.args[2].read(slot, at))
            }
            _ => plain,
        })
    }

    pub fn write(self, slot: &Slot, at: &[Self], value: Self) -> Self {
        self.terms.apply(
            Function::Write(slot.clone()),
            Sort::World,
            &[&[self], at, &[value]].concat(),
        )
    }

    /// The world as the last unknown code left it.
    pub fn before_writes(self) -> Self {
        self.simplified(|| match self.op {
            Op::Apply(Function::Write(_) | Function::Clear(_)) => self.args[0].before_writes(),
            Op::Choice => {
                self.args[0].choose(self.args[1].before_writes(), self.args[2].before_writes())
            }
            _ => self,
        })
    }

    /// The writes since then, on any path.
    pub fn writes(self) -> Vec<(&'t Slot, &'t [Self])> {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![self]);
        while let Some(world) = pending.pop() {
            let data = *world;
            match &data.op {
                _ if !seen.insert(world) => {}
                Op::Apply(Function::Write(slot)) => {
                    found.push((slot, &data.args[1..data.args.len() - 1]));
                    pending.push(data.args[0]);
                }
                Op::Apply(Function::Clear(_)) => pending.push(data.args[0]),
                Op::Choice => pending.extend(&data.args[1..]),
                _ => {}
            }
        }
        found
    }
}
