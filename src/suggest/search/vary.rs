//! Small changes to a draft.

use super::build::Builder;
use crate::script::Register;
use crate::suggest::api::Callable;
use crate::suggest::draft::{Draft, Line, Op};
use crate::suggest::types::OBJECT;

impl<'a> Builder<'_, 'a> {
    /// `near` holds what a test can call that is close to the mutant. None if the change does not apply.
    pub fn vary(&mut self, near: &[&'a Callable]) -> Option<()> {
        let length = self.draft.lines.len();
        if self.draft.is_frozen() {
            let receiver = self.rng.usize(..length);
            let getter = self.method_of(receiver, |it| it.erased.is_empty() && !it.is_void())?;
            self.call(getter, Some(receiver), "", 0);
            return Some(());
        }
        match self.rng.u8(..20) {
            0..=8 => {
                let at = self.line_with(|it| matches!(it.op, Op::Primitive(..) | Op::Text(_)))?;
                self.draft.lines[at].op = self.hints.varied(self.rng, &self.draft.lines[at].op);
            }
            9..=11 => self.change_input()?,
            12 => {
                let dropped = self.line_with(|it| !it.is_literal())?;
                self.draft = Some(self.draft.retaining(|it| it != dropped))
                    .filter(|it| !it.lines.is_empty())?;
            }
            13 | 14 => {
                let at = self.rng.usize(..length);
                self.insert(at, Self::call_something)?;
            }
            15 | 16 => self.call_something()?,
            17 => self.change_callee(near)?,
            _ => _ = self.rng.choice(near).map(|it| self.call(it, None, "", 0))?,
        }
        Some(())
    }

    fn line_with(&mut self, is_wanted: impl Fn(&Line) -> bool) -> Option<Register> {
        self.rng.choice(
            (0..self.draft.lines.len())
                .filter(|it| is_wanted(&self.draft.lines[*it]))
                .collect::<Vec<_>>(),
        )
    }

    fn call_something(&mut self) -> Option<()> {
        let api = self.api;
        let receiver = self.line_with(|it| !it.is_fixed() && api.class(&it.ty).is_some())?;
        let method = self.method_of(receiver, |_| true)?;
        self.call(method, Some(receiver), "", 0);
        Some(())
    }

    /// Adds lines before one, which then has the register that is given with the result.
    fn insert<T>(
        &mut self,
        at: Register,
        add: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Register, T)> {
        let rest = self.draft.lines.split_off(at);
        let result = add(self);
        let added = self.draft.lines.len() - at;
        let moved = |line: Line<'a>| Line {
            inputs: line.inputs.iter().map(|it| if *it < at { *it } else { it + added }).collect(),
            ..line
        };
        self.draft.lines.extend(rest.into_iter().map(moved));
        Some((at + added, result?))
    }

    fn input_types(&self, line: &Line) -> Vec<String> {
        match line.callable() {
            Some(callable) => {
                self.api
                    .signature(
                        callable,
                        if callable.has_receiver() {
                            &self.draft.lines[line.inputs[0]].ty
                        } else {
                            &line.ty
                        },
                    )
                    .0
            }
            None => {
                vec![line.ty.strip_suffix("[]").unwrap_or(OBJECT).to_owned(); line.inputs.len() + 1]
            }
        }
    }

    /// Gives a call another argument, or an array another item, one more or one less.
    fn change_input(&mut self) -> Option<()> {
        let at = self.line_with(|it| {
            matches!(it.op, Op::Array) || it.callable().is_some() && !it.inputs.is_empty()
        })?;
        let (types, line) = (self.input_types(&self.draft.lines[at]), &self.draft.lines[at]);
        let (position, is_array) = (self.rng.usize(..types.len()), matches!(line.op, Op::Array));
        let is_receiver = position == 0 && line.callable().is_some_and(Callable::has_receiver);
        let (at, value) = self.insert(at, |it| {
            Some(if is_receiver {
                it.new_value(&types[0], 0)
            } else {
                it.value(&types[position], 0)
            })
        })?;
        let inputs = &mut self.draft.lines[at].inputs;
        match self.rng.u8(..3) {
            way if is_array && (way == 0 || position == inputs.len()) => {
                inputs.insert(position, value)
            }
            1 if is_array => _ = inputs.remove(position),
            _ => inputs[position] = value,
        }
        self.draft = self.draft.retaining(|_| true);
        Some(())
    }

    /// Gives the last call's values to a sibling.
    fn change_callee(&mut self, near: &[&'a Callable]) -> Option<()> {
        let last = self.draft.lines.last()?.clone();
        let siblings = self
            .api
            .members(&last.callable()?.owner)
            .iter()
            .filter(|it| it.is_free && !it.is_field);
        let pool: Vec<_> = if self.rng.bool() { near.to_vec() } else { siblings.collect() };
        let callable = self.rng.choice(pool)?;
        self.draft.lines.pop();
        let (types, ty) = self
            .api
            .signature(callable, last.inputs.first().map_or("", |it| &self.draft.lines[*it].ty));
        let (mut spare, mut inputs) = (last.inputs, Vec::new());
        for ty in &types {
            let fitting = spare.iter().position(|it| self.api.fits(&self.draft.lines[*it].ty, ty));
            inputs.push(fitting.map(|it| spare.remove(it)).unwrap_or_else(|| self.value(ty, 0)));
        }
        self.draft.push(Line { op: Op::Use(callable), inputs, ty });
        self.draft = Draft::retaining(&self.draft, |_| true);
        Some(())
    }
}
