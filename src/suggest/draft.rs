//! A test in the making: a script whose values have the types that its source will give them.

use super::api::Callable;
use super::types::{erased, package_of};
use crate::script::{Instruction, Register, Script};
use crate::syntax::Primitive;

#[derive(Clone)]
pub enum Op<'a> {
    Null,
    Primitive(Primitive, i64),
    Text(Vec<u16>),
    Class(String),
    Array,
    Length,
    Element(usize),
    /// A receiver is the first input.
    Use(&'a Callable),
}

#[derive(Clone)]
pub struct Line<'a> {
    pub op: Op<'a>,
    pub inputs: Vec<Register>,
    pub ty: String,
}

#[derive(Clone, Default)]
pub struct Draft<'a> {
    pub lines: Vec<Line<'a>>,
}

impl<'a> Line<'a> {
    pub fn literal(op: Op<'a>) -> Self {
        let ty = match &op {
            Op::Primitive(ty, _) => ty.name().to_owned(),
            Op::Text(_) => super::types::STRING.into(),
            Op::Class(class) => format!(
                "java.lang.Class<{}>",
                Primitive::named(class)
                    .map_or(class.clone(), |it| format!("java.lang.{}", it.box_name()))
            ),
            _ => super::types::NULL.into(),
        };
        Self { op, inputs: Vec::new(), ty }
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.op, Op::Null | Op::Primitive(..) | Op::Text(_) | Op::Class(_))
            || self.callable().is_some_and(|it| it.is_field && it.is_static)
    }

    pub fn callable(&self) -> Option<&'a Callable> {
        match self.op {
            Op::Use(callable) => Some(callable),
            _ => None,
        }
    }

    /// Whether no call can change its value.
    pub fn is_fixed(&self) -> bool {
        Primitive::named(&self.ty).or(Primitive::boxed_in(&self.ty)).is_some()
            || matches!(&*self.ty, "java.lang.String" | "null" | "void")
            || matches!(self.op, Op::Class(_))
    }
}

impl<'a> Draft<'a> {
    pub fn push(&mut self, line: Line<'a>) -> Register {
        self.lines.push(line);
        self.lines.len() - 1
    }

    /// Gives the register of the other's last line.
    pub fn append(&mut self, other: &Self) -> Register {
        let offset = self.lines.len();
        self.lines.extend(other.lines.iter().map(|it| Line {
            inputs: it.inputs.iter().map(|it| it + offset).collect(),
            ..it.clone()
        }));
        self.lines.len() - 1
    }

    /// It calls code that may reach outside the JVM, so its values have to stay as a test had them.
    pub fn is_frozen(&self) -> bool {
        self.lines.iter().filter_map(Line::callable).any(|it| it.reaches_outside)
    }

    pub fn start(&self, length: usize) -> Self {
        Self { lines: self.lines[..length].to_vec() }
    }

    /// The chosen lines, but for those that need one which is not. Literals that nothing uses go too.
    pub fn retaining(&self, mut is_chosen: impl FnMut(Register) -> bool) -> Self {
        let mut is_kept = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            is_kept.push(is_chosen(index) && line.inputs.iter().all(|it| is_kept[*it]));
        }
        let mut is_used = vec![false; is_kept.len()];
        for (index, line) in self.lines.iter().enumerate().rev() {
            let is_idle = line.is_literal() || matches!(line.op, Op::Array);
            is_kept[index] &= !is_idle || is_used[index] || index + 1 == is_used.len();
            line.inputs.iter().for_each(|it| is_used[*it] |= is_kept[index]);
        }
        let (mut kept, mut moved) = (Self::default(), Vec::new());
        for (line, is_kept) in self.lines.iter().zip(is_kept) {
            moved.push(kept.lines.len());
            if is_kept {
                kept.push(Line {
                    inputs: line.inputs.iter().map(|it| moved[*it]).collect(),
                    ..line.clone()
                });
            }
        }
        kept
    }

    /// A line, with those that give its inputs, and the calls that may have changed those.
    pub fn slice(&self, last: Register, may_change: impl Fn(Register) -> bool) -> Self {
        let mut is_needed = vec![false; self.lines.len()];
        is_needed[last] = true;
        loop {
            let known = is_needed.clone();
            for (index, line) in self.lines[..=last].iter().enumerate().rev() {
                is_needed[index] |= may_change(index)
                    && line.inputs.iter().any(|it| is_needed[*it] && !self.lines[*it].is_fixed());
                line.inputs.iter().for_each(|it| is_needed[*it] |= is_needed[index]);
            }
            if known == is_needed {
                return self.start(last + 1).retaining(|it| is_needed[it]);
            }
        }
    }

    /// The packages that its members are hidden in. A test can be in only one.
    pub fn packages(&self) -> std::collections::BTreeSet<&'a str> {
        self.lines
            .iter()
            .filter_map(Line::callable)
            .filter(|it| !it.is_public)
            .map(|it| package_of(&it.owner))
            .collect()
    }

    /// Smaller reads better.
    pub fn size(&self) -> usize {
        let size = |line: &Line| match &line.op {
            Op::Text(units) => {
                2 + units
                    .iter()
                    .map(|it| if (0x20..0x7f).contains(it) { 1 } else { 3 })
                    .sum::<usize>()
            }
            Op::Use(callable) => 8 + 2 * usize::from(callable.is_deprecated),
            _ => 2,
        };
        self.lines.iter().map(size).sum()
    }

    pub fn script(&self) -> Script {
        let instruction = |line: &Line| match &line.op {
            Op::Null => Instruction::Null,
            Op::Primitive(ty, bits) => Instruction::Primitive(*ty, *bits),
            Op::Text(units) => Instruction::Text(units.clone()),
            Op::Class(class) => Instruction::Class(class.clone()),
            Op::Array => {
                let array = erased(&line.ty);
                Instruction::Array {
                    element: array[..array.len() - "[]".len()].to_owned(),
                    items: line.inputs.clone(),
                }
            }
            Op::Length => Instruction::Length(line.inputs[0]),
            Op::Element(index) => Instruction::Element(line.inputs[0], *index),
            Op::Use(callable) => {
                let (receiver, arguments) = line.inputs.split_at(callable.has_receiver().into());
                match callable.is_field {
                    true => Instruction::Get {
                        field: callable.member(),
                        object: receiver.first().copied(),
                    },
                    false => Instruction::Call {
                        method: callable.member(),
                        receiver: receiver.first().copied(),
                        arguments: arguments.to_vec(),
                    },
                }
            }
        };
        Script(self.lines.iter().map(instruction).collect())
    }
}
