//! Has compiled classes tell `peaberry.runtime.Trace` of each line, and of what it reads and writes.

use std::path::Path;

use anyhow::Result;

use super::class_file::rewrite_classes;
use super::lines::count_iterations;
use crate::bytecode::{Body, Class, Insertions, Instruction, Member, Pool, Reader};

const TRACE: &str = "Trace";
const PLACE_AND_ACCESS: &str = "Ljava/lang/String;Ljava/lang/String;)V";

const POP: u8 = 0x57;
const POP2: u8 = 0x58;
const DUP: u8 = 0x59;
const DUP_X2: u8 = 0x5b;
const DUP2: u8 = 0x5c;
const DUP2_X1: u8 = 0x5d;
const DUP2_X2: u8 = 0x5e;
const WIDE: u8 = 0xc4;
const ILOAD: u8 = 0x15;
const GET_STATIC: u8 = 0xb2;

/// Gives the methods that are too large for the hooks, as `Class#method`.
pub fn trace_classes(folder: &Path) -> Result<Vec<String>> {
    let mut untraced = Vec::new();
    rewrite_classes(folder, |class| {
        let (traced, too_large) = class.rewritten(|method, body, pool| {
            let mut tracer = Tracer { class, pool, hooks: Insertions::default(), place: [0; 3] };
            if !class.is_generated()
                && (!method.is_generated() || method.name.starts_with(b"access$"))
            {
                tracer.trace(method, body)?;
            }
            Some(tracer.hooks)
        });
        untraced.extend(too_large.iter().map(|it| format!("{}#{}", class.name, it.source_name())));
        traced
    })?;
    Ok(untraced)
}

struct Tracer<'a, 'c> {
    class: &'c Class<'a>,
    pool: &'c mut Pool,
    hooks: Insertions,
    /// The instruction that loads the name of the current line.
    place: [u8; 3],
}

/// The instruction's general form, and the local variable that it is about.
fn local(it: &Instruction) -> Option<(u8, u16)> {
    Some(match it.opcode {
        WIDE => (it.operands[0], Reader::new(&it.operands[1..]).u16()?),
        0x15..=0x19 | 0x36..=0x3a | 0x84 => (it.opcode, it.operands[0].into()),
        0x1a..=0x2d => (0x15 + (it.opcode - 0x1a) / 4, ((it.opcode - 0x1a) % 4).into()),
        0x3b..=0x4e => (0x36 + (it.opcode - 0x3b) / 4, ((it.opcode - 0x3b) % 4).into()),
        _ => return None,
    })
}

impl<'a> Tracer<'a, '_> {
    fn trace(&mut self, method: &Member, body: &Body<'a>) -> Option<()> {
        let (lines, variables) = (body.lines(), body.variables(self.class));
        // An accessor does a part of its caller's step, and an empty place says so.
        let has_steps = !method.is_generated();
        self.place = self.pool.string(b"")?;
        let mut is_in_enum_switch = false;
        for it in &body.instructions {
            if let Some(line) = lines.get(&it.at).filter(|_| has_steps) {
                let head = format!("{line} {} {} ", self.class.name, method.source_name());
                let place =
                    [head.as_bytes(), self.class.source_file().unwrap_or_default()].concat();
                self.place = self.pool.string(&place)?;
                let call = self.pool.call(TRACE, "line", "(Ljava/lang/String;)V")?;
                self.hooks.before(it.at, &[&self.place, &call]);
            }
            if let Some((opcode, slot)) = local(it).filter(|_| has_steps) {
                // A variable's scope starts after its first assignment.
                let named = variables.iter().find(|known| {
                    known.slot == slot
                        && [it.at, it.end()].iter().any(|at| known.scope.contains(at))
                });
                if let Some(variable) = named.filter(|it| it.name != b"this") {
                    self.local(it.at, (opcode, slot), [variable.name, variable.descriptor])?;
                }
            }
            match it.opcode {
                0xb2..=0xb5 => {
                    let field = self.class.signature(Reader::new(it.operands).u16()?)?;
                    is_in_enum_switch |= field[0].starts_with(b"$SwitchMap");
                    self.field(it, field)?
                }
                0x2e if std::mem::take(&mut is_in_enum_switch) => {}
                0x2e..=0x35 | 0x4f..=0x56 => self.element(it)?,
                // Each iteration is a step, also of a loop on one line.
                _ if has_steps && (it.is_return() || it.jumps_back()) => {
                    self.hooks.before(it.at, &[&self.pool.call(TRACE, "leave", "()V")?])
                }
                _ => {}
            }
        }
        count_iterations(body, &mut self.hooks, self.pool)
    }

    /// Takes the value from the stack. An access is `r` for a read, `w` for a write and `p` for a
    /// write that may yet fail.
    fn tell(&mut self, access: u8, [name, descriptor]: [&[u8]; 2]) -> Option<Vec<u8>> {
        let ty = *descriptor.first()?;
        let parameter = match ty {
            b'L' | b'[' => "Ljava/lang/Object;",
            b'J' => "J",
            b'F' => "F",
            b'D' => "D",
            _ => "I",
        };
        let call = self.pool.call(TRACE, "see", &format!("({parameter}{PLACE_AND_ACCESS}"))?;
        Some([self.place, self.pool.string(&[&[access, ty], name].concat())?, call].concat())
    }

    /// The same, leaving the value where it is.
    fn show(&mut self, access: u8, variable: [&[u8]; 2]) -> Option<Vec<u8>> {
        let copy = if matches!(variable[1], b"J" | b"D") { DUP2 } else { DUP };
        Some([&[copy], &self.tell(access, variable)?[..]].concat())
    }

    fn local(&mut self, at: usize, (opcode, slot): (u8, u16), variable: [&[u8]; 2]) -> Option<()> {
        match opcode {
            0x15..=0x19 => {
                let read = self.show(b'r', variable)?;
                self.hooks.after(at, &[&read])
            }
            0x36..=0x3a => {
                let write = self.show(b'w', variable)?;
                self.hooks.before(at, &[&write])
            }
            0x84 => {
                let (load, slot) = (&[WIDE, ILOAD], &slot.to_be_bytes());
                let (read, write) = (self.tell(b'r', variable)?, self.tell(b'w', variable)?);
                self.hooks.before(at, &[load, slot, &read]);
                self.hooks.after(at, &[load, slot, &write]);
            }
            _ => {}
        }
        Some(())
    }

    fn field(&mut self, it: &Instruction, [name, descriptor]: [&[u8]; 2]) -> Option<()> {
        if name.starts_with(b"$") || name.starts_with(b"this$") {
            return Some(());
        }
        let variable = [name.strip_prefix(b"val$").unwrap_or(name), descriptor];
        let after = match it.opcode {
            0xb3 => [&[GET_STATIC][..], it.operands, &self.tell(b'w', variable)?].concat(),
            0xb5 => {
                let pending = self.show(b'p', variable)?;
                self.hooks.before(it.at, &[&pending]);
                self.pool.call(TRACE, "done", "()V")?.into()
            }
            _ => self.show(b'r', variable)?,
        };
        self.hooks.after(it.at, &[&after]);
        Some(())
    }

    /// Shows the array and the index before the access, whose value is looked up after it.
    fn element(&mut self, it: &Instruction) -> Option<()> {
        let (access, copies): (_, &[u8]) = match it.opcode {
            0x2e..=0x35 => (b"r", &[DUP2]),
            0x50 | 0x52 => (b"w", &[DUP2_X2, POP2, DUP2_X2]),
            _ => (b"w", &[DUP_X2, POP, DUP2_X1]),
        };
        let call =
            self.pool.call(TRACE, "element", &format!("(Ljava/lang/Object;I{PLACE_AND_ACCESS}"))?;
        self.hooks.before(it.at, &[copies, &self.place, &self.pool.string(access)?, &call]);
        self.hooks.after(it.at, &[&self.pool.call(TRACE, "done", "()V")?]);
        Some(())
    }
}
