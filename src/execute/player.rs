//! Scripts as `peaberry.worker.Player` reads them.

use crate::jvm::Request;
use crate::script::{Instruction, Member, Register, Script};

impl Script {
    pub(super) fn encode(&self, request: Request) -> Request {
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
