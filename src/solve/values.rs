//! Turns the solver's values into Java code for the reader, and a script for the JVM.

use std::collections::{BTreeMap, HashMap};

use super::Program;
use super::java::spell_known;
use super::machine::Bench;
use super::smt::Model;
use super::term::{Function, Known, Op, Slot, Term};
use crate::script::{Instruction, Member, Register, Script};
use crate::syntax::{Primitive, primitive_literal, simple_name, string_literal};

/// Types of the JDK that an input may hold, with the class that stands in for each.
const EMPTY: [(&str, &str); 11] = [
    ("java.util.List", "java.util.ArrayList"),
    ("java.util.ArrayList", "java.util.ArrayList"),
    ("java.util.Collection", "java.util.ArrayList"),
    ("java.lang.Iterable", "java.util.ArrayList"),
    ("java.util.Set", "java.util.HashSet"),
    ("java.util.Map", "java.util.HashMap"),
    ("java.lang.StringBuilder", "java.lang.StringBuilder"),
    ("java.lang.StringBuffer", "java.lang.StringBuffer"),
    ("java.lang.Appendable", "java.lang.StringBuilder"),
    ("java.io.Writer", "java.io.StringWriter"),
    ("java.lang.Object", "java.lang.Object"),
];

#[derive(Clone)]
pub struct Input {
    /// Parameters and fields, each with a Java expression.
    pub values: BTreeMap<String, String>,
    /// It ends with the call of the method.
    pub script: Script,
    /// What the reader calls the objects.
    pub names: HashMap<Register, String>,
}

/// How an object of some type is built.
pub enum Shape<'a> {
    Text,
    Boxed(Primitive),
    Array(&'a str),
    Enum(Vec<&'a str>),
    Empty(&'static str),
    Own,
    Foreign,
}

impl<'a> Shape<'a> {
    pub fn of(ty: &'a str, program: &Program<'a>) -> Self {
        let constants = program.enum_constants(ty);
        if let Some(element) = ty.strip_suffix("[]") {
            Self::Array(element)
        } else if let Some(primitive) = Primitive::boxed_in(ty) {
            Self::Boxed(primitive)
        } else if let Some((_, class)) = EMPTY.iter().find(|it| it.0 == ty) {
            Self::Empty(class)
        } else if matches!(ty, "java.lang.String" | "java.lang.CharSequence") {
            Self::Text
        } else if !constants.is_empty() {
            Self::Enum(constants)
        } else if program.class(ty).is_some() {
            Self::Own
        } else {
            Self::Foreign
        }
    }
}

struct Builder<'b, 't> {
    bench: &'b Bench<'t>,
    unknowns: &'b [Term<'t>],
    model: &'b Model<'t>,
    /// By the solver's number for each object.
    built: HashMap<i64, Register>,
    input: Input,
}

impl Input {
    pub(super) fn from_model<'t>(
        bench: &Bench<'t>,
        unknowns: &[Term<'t>],
        model: &Model<'t>,
    ) -> Option<Self> {
        let input =
            Self { values: BTreeMap::new(), script: Script::default(), names: HashMap::new() };
        let mut builder = Builder { bench, unknowns, model, built: HashMap::new(), input };
        let (unit, method) = (bench.unit, bench.unit.method()?);
        let mut receiver = None;
        if !method.is_static && !unit.is_constructor() {
            receiver = Some(builder.value(model[&bench.this()], &method.class, "this")?.0);
        }
        let mut arguments = Vec::new();
        for (name, ty) in unit.inputs()? {
            arguments.push(builder.named(
                model[&bench.input(name, &ty.binary)],
                &ty.binary,
                name,
            )?);
        }
        builder.set_fields(None, "")?;
        builder.input.script.push(Instruction::Call {
            method: Member::of(unit.body.tree, method),
            receiver,
            arguments,
        });
        Some(builder.input)
    }
}

impl<'t> Builder<'_, 't> {
    /// The value of a function that has these values for its last arguments.
    fn lookup(&self, function: &Function, at: &[i64]) -> Option<i64> {
        let is_at = |it: &Term<'t>| {
            it.args[it.args.len() - at.len()..].iter().map(|it| &self.model[it]).eq(at)
        };
        self.unknowns
            .iter()
            .find(|it| it.function() == Some(function) && is_at(it))
            .map(|it| self.model[it])
    }

    fn named(&mut self, bits: i64, ty: &str, name: &str) -> Option<Register> {
        let (register, code) = self.value(bits, ty, name)?;
        self.input.values.insert(name.to_owned(), code);
        Some(register)
    }

    fn value(&mut self, bits: i64, ty: &str, name: &str) -> Option<(Register, String)> {
        let primitive = |ty, bits| (Instruction::Primitive(ty, bits), primitive_literal(ty, bits));
        let known = self.unknowns.iter().find_map(|it| match &it.op {
            Op::Known(known) if self.model[it] == bits => Some(known.clone()),
            _ => None,
        });
        let (instruction, code) = match (Primitive::named(ty), known) {
            (Some(ty), _) => primitive(ty, bits),
            _ if bits == self.model[&self.bench.terms.null()] => (Instruction::Null, "null".into()),
            (_, Some(known)) => {
                let code = spell_known(&known);
                match known {
                    Known::Text(units) => (Instruction::Text(units), code),
                    Known::Class(class) => (Instruction::Class(class), code),
                    Known::EnumConstant { class, name } => {
                        (Instruction::Get { field: Member::new(&class, &name), object: None }, code)
                    }
                }
            }
            _ => match Shape::of(ty, self.bench.program) {
                Shape::Boxed(ty) => {
                    primitive(ty, self.lookup(&Function::Unboxed(ty), &[bits]).unwrap_or(0))
                }
                Shape::Text => {
                    let indices = 0..self.lookup(&Function::TextLength, &[bits]).unwrap_or(0);
                    let units: Vec<_> = indices
                        .map(|at| {
                            self.lookup(&Function::CharAt, &[bits, at])
                                .map_or(b'a'.into(), |it| it as u16)
                        })
                        .collect();
                    (Instruction::Text(units.clone()), string_literal(&units))
                }
                _ if self.built.contains_key(&bits) => {
                    return Some((self.built[&bits], self.input.names[&self.built[&bits]].clone()));
                }
                shape => return self.object(bits, shape, ty, name),
            },
        };
        Some((self.input.script.push(instruction), code))
    }

    fn object(
        &mut self,
        bits: i64,
        shape: Shape,
        ty: &str,
        name: &str,
    ) -> Option<(Register, String)> {
        let (instruction, code) = match shape {
            Shape::Array(element) => {
                let (slot, mut items, mut codes) = (
                    Function::Read(Slot::Element(Primitive::named(element))),
                    Vec::new(),
                    Vec::new(),
                );
                let zero = if Primitive::named(element).is_some() {
                    0
                } else {
                    self.model[&self.bench.terms.null()]
                };
                for at in 0..self.lookup(&Function::ArrayLength, &[bits]).unwrap_or(0) {
                    let (item, code) = self.value(
                        self.lookup(&slot, &[bits, at]).unwrap_or(zero),
                        element,
                        &format!("{name}[{at}]"),
                    )?;
                    items.push(item);
                    codes.push(code);
                }
                (
                    Instruction::Array { element: element.into(), items },
                    format!("new {} {{{}}}", simple_name(ty), codes.join(", ")),
                )
            }
            Shape::Empty(class) => (
                Instruction::Blank(class.into()),
                format!(
                    "new {}{}()",
                    simple_name(class),
                    if class.starts_with("java.util") { "<>" } else { "" }
                ),
            ),
            Shape::Own => (Instruction::Blank(ty.into()), format!("new {}()", simple_name(ty))),
            _ => return None,
        };
        let register = self.input.script.push(instruction);
        self.built.insert(bits, register);
        self.input.names.insert(register, name.to_owned());
        self.set_fields(Some(bits), name)?;
        Some((register, code))
    }

    /// Those of an object, or the static ones. A static final field is as its class makes it.
    fn set_fields(&mut self, object: Option<i64>, owner: &str) -> Option<()> {
        for read in self.unknowns {
            let Some(Function::Read(Slot::Field { class, name, ty, is_final })) = read.function()
            else {
                continue;
            };
            let is_own = self.bench.program.class(class).is_some();
            let path = format!(
                "{}.{name}",
                object.map_or_else(|| simple_name(class), |_| owner.to_owned())
            );
            if is_own
                && read.args.get(1).map(|it| self.model[it]) == object
                && !(*is_final && object.is_none())
                && !self.input.values.contains_key(&path)
            {
                let value = self.named(self.model[read], ty, &path)?;
                self.input.script.push(Instruction::Set {
                    field: Member::new(class, name),
                    object: object.map(|it| self.built[&it]),
                    value,
                });
            }
        }
        Some(())
    }
}
