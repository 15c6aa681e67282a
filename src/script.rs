//! A few statements that call the project's code, as plain data. Types go by their binary names.

use crate::jvm::Request;
use crate::syntax::Primitive;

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
    pub fn new(class: &str, name: &str) -> Self {
        Self { class: class.into(), name: name.into(), parameters: Vec::new() }
    }
}

impl Script {
    pub fn push(&mut self, instruction: Instruction) -> Register {
        self.0.push(instruction);
        self.0.len() - 1
    }

    /// What `peaberry.worker.Player` reads.
    pub fn encode(&self, request: Request) -> Request {
        let member = |request: Request, it: &Member, object: &Option<Register>| {
            request.word(&it.class).word(&it.name).list(&it.parameters).list(object)
        };
        self.0.iter().fold(request.word(self.0.len()), |request, instruction| match instruction {
            Instruction::Null => request.word("null"),
            Instruction::Primitive(ty, bits) => request.word(ty.name()).word(bits),
            Instruction::Text(units) => request
                .word("text")
                .word(units.iter().map(|it| format!("{it:04x}")).collect::<String>()),
            Instruction::Length(array) => request.word("length").word(array),
            Instruction::Element(array, index) => request.word("element").word(array).word(index),
            Instruction::Class(class) => request.word("class").word(class),
            Instruction::Array { element, items } => {
                request.word("array").word(element).list(items)
            }
            Instruction::Blank(class) => request.word("blank").word(class),
            Instruction::Get { field, object } => member(request.word("get"), field, object),
            Instruction::Set { field, object, value } => {
                member(request.word("set"), field, object).list([value])
            }
            Instruction::Call { method, receiver, arguments } => {
                member(request.word("call"), method, receiver).list(arguments)
            }
        })
    }
}
