//! Inserts instructions into methods, and moves all that points into their code.
//!
//! What is inserted has no jump, and leaves the stack and the variables as it found them. So the
//! stack map's frames stay true, and only move.

use std::collections::BTreeMap;

use super::{Body, Class, Member, Pool, Reader};

/// No insertion needs more of the operand stack.
const EXTRA_STACK: u16 = 6;

#[derive(Default)]
pub struct Insertions {
    /// Runs once, even where a loop starts at the first instruction.
    pub on_entry: Vec<u8>,
    /// By the instruction's offset. Jumps to it run this too.
    before: BTreeMap<usize, Vec<u8>>,
    after: BTreeMap<usize, Vec<u8>>,
}

impl Insertions {
    pub fn before(&mut self, at: usize, parts: &[&[u8]]) {
        self.before.entry(at).or_default().extend(parts.concat());
    }

    pub fn after(&mut self, at: usize, parts: &[&[u8]]) {
        self.after.entry(at).or_default().extend(parts.concat());
    }

    fn is_empty(&self) -> bool {
        self.on_entry.is_empty() && self.before.is_empty() && self.after.is_empty()
    }
}

impl<'a> Class<'a> {
    /// The new class file, and the methods that had no room for their insertions and stay as they are.
    pub fn rewritten(
        &self,
        mut insert: impl FnMut(&Member<'a>, &Body<'a>, &mut Pool) -> Option<Insertions>,
    ) -> (Vec<u8>, Vec<&Member<'a>>) {
        let mut pool = Pool::after(self.pool.len() as u16);
        let (mut rest, mut done, mut too_large) = (Vec::new(), self.pool_end, Vec::new());
        for (method, code) in self.methods.iter().filter_map(|it| Some((it, it.code()?))) {
            let new = Body::parse(self, code).and_then(|body| {
                let insertions = insert(method, &body, &mut pool)?;
                if insertions.is_empty() {
                    Some(code.contents.to_vec())
                } else {
                    assemble(&body, &insertions)
                }
            });
            match new {
                Some(new) => {
                    rest.extend([&self.bytes[done..code.span.start], &sized(&new)].concat());
                    done = code.span.end;
                }
                None => too_large.push(method),
            }
        }
        let (bytes, count) = (self.bytes, pool.count.to_be_bytes());
        let parts =
            [&bytes[..8], &count, &bytes[10..self.pool_end], &pool.added, &rest, &bytes[done..]];
        (parts.concat(), too_large)
    }
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// For each old offset, where what comes before its instruction now starts, and where that itself does.
struct Moves(Vec<[usize; 2]>);

impl Moves {
    fn of(body: &Body, insertions: &Insertions) -> Self {
        let (mut moves, mut next) = (vec![[0; 2]; body.length + 1], insertions.on_entry.len());
        for it in &body.instructions {
            let length = |side: &BTreeMap<usize, Vec<u8>>| side.get(&it.at).map_or(0, Vec::len);
            let at = next + length(&insertions.before);
            moves[it.at] = [next, at];
            next = at + 1 + it.operands.len() + length(&insertions.after);
            if it.is_switch() {
                next = next + padding(at) - padding(it.at);
            }
        }
        moves[body.length] = [next; 2];
        Self(moves)
    }

    fn target(&self, old: u16) -> Option<u16> {
        self.0.get(usize::from(old))?[0].try_into().ok()
    }

    /// What is inserted on entry belongs to the first line, and to the parameters' scope.
    fn start(&self, old: u16) -> Option<u16> {
        if old == 0 { Some(0) } else { self.target(old) }
    }

    fn jump(&self, from: usize, distance: i32) -> Option<i32> {
        let to = self.0.get(from.checked_add_signed(distance as isize)?)?[0];
        Some(to as i32 - self.0[from][1] as i32)
    }
}

/// A switch's table starts at a multiple of four.
fn padding(at: usize) -> usize {
    3 - at % 4
}

/// The contents of a `Code` attribute. None if the code grows too long for the JVM or for its jumps.
fn assemble(body: &Body, insertions: &Insertions) -> Option<Vec<u8>> {
    let (moves, mut code) = (Moves::of(body, insertions), insertions.on_entry.clone());
    for it in &body.instructions {
        code.extend(insertions.before.get(&it.at).into_iter().flatten());
        code.push(it.opcode);
        match it.jump() {
            Some(distance) if it.operands.len() == 4 => {
                code.extend(moves.jump(it.at, distance)?.to_be_bytes())
            }
            Some(distance) => {
                code.extend(i16::try_from(moves.jump(it.at, distance)?).ok()?.to_be_bytes())
            }
            None if it.is_switch() => {
                code.resize(code.len().next_multiple_of(4), 0);
                let mut table = Reader::new(&it.operands[padding(it.at)..]);
                for (index, word) in std::iter::from_fn(|| table.i32()).enumerate() {
                    let is_jump = index == 0 || index > 2 && (it.opcode == 0xaa || index % 2 == 1);
                    code.extend(
                        if is_jump { moves.jump(it.at, word)? } else { word }.to_be_bytes(),
                    );
                }
            }
            None => code.extend(it.operands),
        }
        code.extend(insertions.after.get(&it.at).into_iter().flatten());
    }
    u16::try_from(code.len()).ok()?;
    let stack = body.stack.checked_add(EXTRA_STACK)?;
    let mut out = [&stack.to_be_bytes()[..], &body.locals.to_be_bytes(), &sized(&code)].concat();
    out.extend(table(body.handlers, |[from, to, handler, caught]| {
        Some([moves.target(from)?, moves.target(to)?, moves.target(handler)?, caught])
    })?);
    out.extend((body.attributes.len() as u16).to_be_bytes());
    for it in &body.attributes {
        let contents = match it.name {
            b"LineNumberTable" => table(it.contents, |[at, line]| Some([moves.start(at)?, line]))?,
            b"LocalVariableTable" | b"LocalVariableTypeTable" => {
                table(it.contents, |[at, length, name, ty, slot]| {
                    let (start, end) = (moves.start(at)?, moves.target(at.checked_add(length)?)?);
                    Some([start, end - start, name, ty, slot])
                })?
            }
            b"StackMapTable" => frames(Reader::new(it.contents), &moves)?,
            _ => it.contents.to_vec(),
        };
        out.extend([&it.name_index.to_be_bytes()[..], &sized(&contents)].concat());
    }
    Some(out)
}

/// Copies a counted table, with each row changed.
fn table<const N: usize>(
    bytes: &[u8],
    change: impl Fn([u16; N]) -> Option<[u16; N]>,
) -> Option<Vec<u8>> {
    let (mut reader, mut out) = (Reader::new(bytes), Vec::new());
    for _ in 0..copy_u16(&mut reader, &mut out)? {
        let mut row = [0; N];
        row.iter_mut().try_for_each(|it| reader.u16().map(|read| *it = read))?;
        out.extend(change(row)?.into_iter().flat_map(u16::to_be_bytes));
    }
    Some(out)
}

fn copy_u16(reader: &mut Reader, out: &mut Vec<u8>) -> Option<u16> {
    reader.u16().inspect(|it| out.extend(it.to_be_bytes()))
}

/// Each frame counts from just past the one before. Short forms are written out in full.
fn frames(mut reader: Reader, moves: &Moves) -> Option<Vec<u8>> {
    let (reader, mut out, mut old_base, mut new_base) = (&mut reader, Vec::new(), 0u16, 0);
    for _ in 0..copy_u16(reader, &mut out)? {
        let (form, delta) = match reader.u8()? {
            short @ 0..64 => (251, short.into()),
            short @ 64..128 => (247, u16::from(short) - 64),
            form => (form, reader.u16()?),
        };
        let (old, out) = (old_base.checked_add(delta)?, &mut out);
        let new = moves.target(old)?;
        out.push(form);
        out.extend(new.checked_sub(new_base)?.to_be_bytes());
        (old_base, new_base) = (old + 1, new + 1);
        match form {
            247 => types(reader, 1, moves, out)?,
            252..=254 => types(reader, u16::from(form) - 251, moves, out)?,
            255 => (0..2).try_for_each(|_| {
                copy_u16(reader, out).and_then(|count| types(reader, count, moves, out))
            })?,
            _ => {}
        }
    }
    Some(out)
}

fn types(reader: &mut Reader, count: u16, moves: &Moves, out: &mut Vec<u8>) -> Option<()> {
    for _ in 0..count {
        let tag = reader.u8()?;
        out.push(tag);
        match tag {
            7 => _ = copy_u16(reader, out)?,
            // An object that is not yet constructed is known by the offset of its `new`.
            8 => out.extend((moves.0.get(usize::from(reader.u16()?))?[1] as u16).to_be_bytes()),
            _ => {}
        }
    }
    Some(())
}
