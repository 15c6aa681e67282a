//! A draft as Java statements.

use std::collections::HashSet;

use super::imports::Imports;
use crate::script::Register;
use crate::suggest::api::{Api, Callable};
use crate::suggest::draft::{Draft, Line, Op};
use crate::suggest::types::{NULL, OBJECT, arguments, erased};
use crate::syntax::{Primitive, primitive_literal, simple_name, string_literal};

/// A longer expression gets a variable.
const LONGEST_INLINE: usize = 50;

const RESERVED: [&str; 18] = [
    "class",
    "enum",
    "package",
    "boolean",
    "byte",
    "short",
    "char",
    "int",
    "long",
    "float",
    "double",
    "default",
    "case",
    "void",
    "interface",
    "record",
    "thrown",
    "expected",
];

/// The declared type for what is made as a container.
const INTERFACES: [(&str, &str); 3] = [
    ("java.util.ArrayList", "java.util.List"),
    ("java.util.LinkedHashSet", "java.util.Set"),
    ("java.util.LinkedHashMap", "java.util.Map"),
];

pub struct Body {
    pub statements: Vec<String>,
    /// The last line, which the assertion is about.
    pub actual: String,
    /// What stands for each of its inputs.
    pub inputs: Vec<String>,
}

struct Speller<'s, 'a> {
    api: &'a Api,
    lines: &'s [Line<'a>],
    imports: &'s mut Imports,
    /// What stands for each register so far.
    codes: Vec<String>,
    /// The calls that no statement holds yet, since their one use may. They have to run in this order.
    waiting: Vec<Register>,
    names: HashSet<String>,
    statements: Vec<String>,
}

/// With `keeps_last_alone`, the last line makes no other call, and all objects that it takes have names.
pub fn body(draft: &Draft, api: &Api, imports: &mut Imports, keeps_last_alone: bool) -> Body {
    let lines = &draft.lines;
    let mut speller = Speller {
        api,
        lines,
        imports,
        codes: Vec::new(),
        waiting: Vec::new(),
        names: HashSet::new(),
        statements: Vec::new(),
    };
    for (register, line) in lines.iter().enumerate() {
        let is_last = register + 1 == lines.len();
        if !line.is_literal() {
            speller.make_ready(line, is_last && keeps_last_alone);
        }
        let code = speller.expression(line);
        speller.codes.push(code);
        let uses = lines.iter().flat_map(|it| &it.inputs).filter(|it| **it == register).count();
        if is_last || line.is_literal() {
            continue;
        } else if uses == 1 {
            speller.waiting.push(register);
            continue;
        }
        speller.flush();
        match line.callable() {
            Some(callable) if uses == 0 && !callable.is_field => {
                speller.statements.push(format!("{};", speller.codes[register]))
            }
            _ => speller.declare(register),
        }
    }
    speller.flush();
    let inputs = lines
        .last()
        .into_iter()
        .flat_map(|it| &it.inputs)
        .map(|it| speller.codes[*it].clone())
        .collect();
    Body { inputs, actual: speller.codes.pop().unwrap_or_default(), statements: speller.statements }
}

impl<'a> Speller<'_, 'a> {
    /// Gives variables to the waiting calls that a line cannot hold.
    fn make_ready(&mut self, line: &Line, wants_none: bool) {
        let used: Vec<_> =
            line.inputs.iter().filter(|it| self.waiting.contains(it)).copied().collect();
        let is_plain = |it: &Register| {
            matches!(self.lines[*it].op, Op::Array)
                && self.lines[*it].inputs.iter().all(|it| self.lines[*it].is_literal())
        };
        let length: usize = used.iter().map(|it| self.codes[*it].len()).sum();
        if self.waiting.ends_with(&used)
            && !wants_none
            && (used.iter().all(is_plain) || length <= LONGEST_INLINE)
        {
            self.waiting.truncate(self.waiting.len() - used.len());
        } else {
            self.flush();
        }
    }

    fn flush(&mut self) {
        std::mem::take(&mut self.waiting).into_iter().for_each(|it| self.declare(it));
    }

    fn declare(&mut self, register: Register) {
        let ty = self.declared_type(register);
        let class = simple_name(&erased(&ty));
        let simple = class.rsplit('.').next().unwrap_or_default();
        let capitals = simple.chars().take_while(|it| it.is_ascii_uppercase()).count();
        let lowered = if capitals == simple.len() {
            capitals
        } else {
            capitals.saturating_sub(1).max(capitals.min(1))
        };
        let stem =
            format!("{}{}", simple[..lowered].to_lowercase(), simple[lowered..].replace("[]", "s"));
        let stem = if RESERVED.contains(&&*stem) { "value".to_owned() } else { stem };
        let name = (1..)
            .map(|it| if it == 1 { stem.clone() } else { format!("{stem}{it}") })
            .find(|it| !self.names.contains(it))
            .unwrap_or(stem);
        let (spelt, code) = (self.imports.ty(&ty), &self.codes[register]);
        self.statements.push(format!(
            "{spelt} {name} = {};",
            code.strip_prefix(&format!("new {spelt} ")).unwrap_or(code)
        ));
        self.names.insert(name.clone());
        self.codes[register] = name;
    }

    fn declared_type(&self, register: Register) -> String {
        let ty = &self.lines[register].ty;
        let uses = || {
            self.lines.iter().filter(|it| it.inputs.contains(&register)).filter_map(Line::callable)
        };
        let face = INTERFACES.iter().find(|it| {
            it.0 == erased(ty)
                && uses().all(|call| {
                    call.erased.iter().all(|wanted| wanted != it.0 && !wanted.contains("Hash"))
                })
        });
        match face {
            Some((class, face)) => ty.replacen(class, face, 1),
            None if self.api.package_for(ty).is_none()
                && !ty.starts_with("java")
                && ty.contains('$') =>
            {
                OBJECT.into()
            }
            None => ty.clone(),
        }
    }

    fn expression(&mut self, line: &Line) -> String {
        match &line.op {
            Op::Null => NULL.into(),
            Op::Primitive(ty, bits) => primitive_literal(*ty, *bits),
            Op::Text(units) => string_literal(units),
            Op::Class(class) => format!("{}.class", self.imports.ty(class)),
            Op::Array => {
                format!("new {} {{{}}}", self.imports.ty(&line.ty), self.items(line).join(", "))
            }
            Op::Length => format!("{}.length", self.codes[line.inputs[0]]),
            Op::Element(index) => format!("{}[{index}]", self.codes[line.inputs[0]]),
            Op::Use(callable) => self.access(callable, line),
        }
    }

    fn items(&mut self, array: &Line) -> Vec<String> {
        let element = &array.ty[..array.ty.len() - "[]".len()];
        array.inputs.iter().map(|it| self.passed(*it, element, false)).collect()
    }

    fn passed(&mut self, register: Register, ty: &str, is_exact: bool) -> String {
        let (own, code, ty) = (erased(&self.lines[register].ty), &self.codes[register], erased(ty));
        if own == ty || !is_exact && self.api.fits(&own, &ty) {
            return code.clone();
        }
        let needs_parentheses = code.starts_with('-') && Primitive::named(&ty).is_none();
        format!(
            "({}) {}",
            self.imports.ty(&ty),
            if needs_parentheses { format!("({code})") } else { code.clone() }
        )
    }

    fn access(&mut self, callable: &Callable, line: &Line) -> String {
        let (receiver, given) = line.inputs.split_at(callable.has_receiver().into());
        let owner = match receiver.first() {
            Some(receiver) => {
                Some(self.passed(*receiver, &callable.owner, self.lines[*receiver].ty == NULL))
                    .map(|it| {
                        if it.starts_with('(') && it != self.codes[*receiver] {
                            format!("({it})")
                        } else {
                            it
                        }
                    })
                    .unwrap_or_default()
            }
            None => self.imports.ty(&callable.owner),
        };
        if callable.is_field {
            return format!("{owner}.{}", callable.name);
        }
        let rivals = self.rivals(callable, given);
        let mut codes = Vec::new();
        for (position, (register, ty)) in given.iter().zip(&callable.erased).enumerate() {
            let argument = &self.lines[*register];
            let is_last = callable.is_varargs && position + 1 == given.len();
            let is_lone = self
                .api
                .members(&callable.owner)
                .iter()
                .filter(|it| it.name == callable.name)
                .count()
                == 1;
            let is_inline =
                matches!(argument.op, Op::Array) && self.codes[*register].ends_with('}');
            if is_last
                && is_lone
                && is_inline
                && argument
                    .inputs
                    .iter()
                    .all(|it| self.lines[*it].is_fixed() && self.lines[*it].ty != NULL)
            {
                codes.extend(self.items(argument));
            } else {
                let is_contested = rivals.iter().any(|it| it.erased[position] != *ty);
                codes.push(self.passed(
                    *register,
                    ty,
                    is_contested || is_last && argument.ty == NULL,
                ));
            }
        }
        match callable.is_constructor() {
            true => format!(
                "new {owner}{}({})",
                if arguments(&line.ty).is_empty() { "" } else { "<>" },
                codes.join(", ")
            ),
            false => format!("{owner}.{}({})", callable.name, codes.join(", ")),
        }
    }

    /// The overloads that javac could prefer, or be in doubt about, for these arguments.
    fn rivals(&self, callable: &Callable, given: &[Register]) -> Vec<&'a Callable> {
        let takes = |it: &Callable, with_boxing: bool| {
            let fits = |(given, ty): (&Register, &String)| {
                if with_boxing {
                    self.api.fits(&erased(&self.lines[*given].ty), ty)
                } else {
                    self.api.is_subtype(&self.lines[*given].ty, ty)
                }
            };
            given.iter().zip(&it.erased).all(fits)
        };
        let is_wider = |it: &Callable| {
            callable
                .erased
                .iter()
                .zip(&it.erased)
                .all(|(own, other)| self.api.is_subtype(own, other))
        };
        let overloads = self
            .api
            .members(&callable.owner)
            .iter()
            .filter(|it| it.name == callable.name && it.erased.len() == given.len());
        overloads.filter(|it| !is_wider(it) && takes(it, !takes(callable, false))).collect()
    }
}
