//! A few statements that call the project's code, as plain data. Types go by their binary names.

use crate::syntax::{Primitive, Symbol, Tree};

/// The index of the instruction that gives a value.
pub type Register = usize;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Member {
    pub class: String,
    /// `<init>` for a constructor.
    pub name: String,
    pub parameters: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Instruction {
    Null,
    Primitive(Primitive, i64),
    Text(Vec<u16>),
    Class(String),
    Array {
        element: String,
        items: Vec<Register>,
    },
    Length(Register),
    Element(Register, usize),
    /// What the constructor with no parameters makes, or else an object whose fields are all zero.
    Blank(String),
    Get {
        field: Member,
        object: Option<Register>,
    },
    Set {
        field: Member,
        object: Option<Register>,
        value: Register,
    },
    Call {
        method: Member,
        receiver: Option<Register>,
        arguments: Vec<Register>,
    },
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Script(pub Vec<Instruction>);

impl Member {
    pub fn of(tree: &Tree, method: &Symbol) -> Self {
        let parameters = tree.parameters_of(method).map(|it| it.binary.clone()).collect();
        Self { parameters, ..Self::new(&method.class, &method.name) }
    }

    pub fn new(class: &str, name: &str) -> Self {
        Self { class: class.into(), name: name.into(), parameters: Vec::new() }
    }
}

impl Script {
    pub fn push(&mut self, instruction: Instruction) -> Register {
        self.0.push(instruction);
        self.0.len() - 1
    }
}
