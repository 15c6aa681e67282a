//! A method's code: its instructions, lines and local variables.

use std::ops::Range;

use super::{Attribute, Class, Reader};

pub struct Instruction<'a> {
    /// Its offset in the code.
    pub at: usize,
    pub opcode: u8,
    pub operands: &'a [u8],
}

pub struct Body<'a> {
    pub(super) stack: u16,
    pub(super) locals: u16,
    pub instructions: Vec<Instruction<'a>>,
    pub(super) length: usize,
    /// The table of exception handlers, with its count.
    pub(super) handlers: &'a [u8],
    pub(super) attributes: Vec<Attribute<'a>>,
}

pub struct Variable<'a> {
    pub scope: Range<usize>,
    pub slot: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

impl Instruction<'_> {
    pub fn end(&self) -> usize {
        self.at + 1 + self.operands.len()
    }

    pub fn is_return(&self) -> bool {
        (0xac..=0xb1).contains(&self.opcode)
    }

    pub fn jumps_back(&self) -> bool {
        self.jump().is_some_and(|by| by <= 0)
    }

    /// How far it jumps, unless it is a switch.
    pub(super) fn jump(&self) -> Option<i32> {
        match self.opcode {
            0x99..=0xa8 | 0xc6 | 0xc7 => Some((Reader::new(self.operands).u16()? as i16).into()),
            0xc8 | 0xc9 => Reader::new(self.operands).i32(),
            _ => None,
        }
    }

    pub(super) fn is_switch(&self) -> bool {
        matches!(self.opcode, 0xaa | 0xab)
    }
}

impl<'a> Body<'a> {
    pub(super) fn parse(class: &Class<'a>, code: &Attribute<'a>) -> Option<Self> {
        let mut reader = Reader::new(code.contents);
        let (stack, locals, mut code) =
            (reader.u16()?, reader.u16()?, Reader::new(reader.sized()?));
        let mut instructions = Vec::new();
        while code.at < code.bytes.len() {
            let (at, opcode) = (code.at, code.u8()?);
            instructions.push(Instruction {
                at,
                opcode,
                operands: code.take(operand_bytes(opcode, &code)?)?,
            });
        }
        let count = Reader::new(&reader.bytes[reader.at..]).u16()?;
        let handlers = reader.take(2 + 8 * usize::from(count))?;
        let attributes = class.read_attributes(&mut reader)?;
        Some(Self { stack, locals, instructions, length: code.at, handlers, attributes })
    }

    fn rows<const N: usize>(&self, table: &[u8]) -> impl Iterator<Item = [u16; N]> {
        let tables = self.attributes.iter().filter(move |it| it.name == table);
        let rows =
            tables.flat_map(|it| it.contents.get(2..).unwrap_or_default().chunks_exact(2 * N));
        rows.map(|row| std::array::from_fn(|at| u16::from_be_bytes([row[2 * at], row[2 * at + 1]])))
    }

    /// The line that starts at each offset.
    pub fn lines(&self) -> std::collections::BTreeMap<usize, u16> {
        self.rows(b"LineNumberTable").map(|[at, line]| (at.into(), line)).collect()
    }

    pub fn variables(&self, class: &Class<'a>) -> Vec<Variable<'a>> {
        let variable = |[start, length, name, descriptor, slot]: [u16; 5]| {
            let scope = usize::from(start)..usize::from(start) + usize::from(length);
            Some(Variable {
                scope,
                slot,
                name: class.constant(name)?,
                descriptor: class.constant(descriptor)?,
            })
        };
        self.rows(b"LocalVariableTable").filter_map(variable).collect()
    }
}

fn operand_bytes(opcode: u8, code: &Reader) -> Option<usize> {
    Some(match opcode {
        0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => 1,
        0x11 | 0x13 | 0x14 | 0x84 | 0x99..=0xa8 | 0xb2..=0xb8 => 2,
        0xbb | 0xbd | 0xc0 | 0xc1 | 0xc6 | 0xc7 => 2,
        0xc4 if code.bytes.get(code.at) == Some(&0x84) => 5,
        0xc4 | 0xc5 => 3,
        0xb9 | 0xba | 0xc8 | 0xc9 => 4,
        0xaa | 0xab => {
            let mut table = Reader { bytes: code.bytes, at: code.at.next_multiple_of(4) + 4 };
            let first = i64::from(table.i32()?);
            let size =
                if opcode == 0xaa { 4 * (i64::from(table.i32()?) - first + 1) } else { 8 * first };
            table.at - code.at + usize::try_from(size).ok()?
        }
        _ => 0,
    })
}
