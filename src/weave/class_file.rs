//! Puts a hook at both ends of each static initialiser, in the class files themselves.
//!
//! Source could not do it: interfaces take no initialiser block, and tests are not woven. The hooks
//! add no member. The numbers are those of the JVM specification, chapter 4.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::project::files_below;

const HOOK_CLASS: &str = "peaberry/runtime/Initialisers";
/// A call and a `nop`. Four bytes keep the padding of switch instructions as it is.
const SHIFT: u16 = 4;
const RETURN: u8 = 0xb1;
const INVOKE_STATIC: u8 = 0xb8;
const LOAD_CONSTANT: u8 = 0x13;
const STATIC: u16 = 0x0008;
const FINAL: u16 = 0x0010;

#[derive(Default)]
pub struct ProjectClasses {
    /// Binary names.
    pub all: Vec<String>,
    /// Classes with mutable static fields that no hook will announce.
    pub without_initialiser: Vec<String>,
}

pub fn hook_initialisers(folders: &[PathBuf]) -> Result<ProjectClasses> {
    let mut classes = ProjectClasses::default();
    for folder in folders {
        for path in files_below(folder, "class") {
            let name =
                path.strip_prefix(folder)?.with_extension("").to_string_lossy().replace('/', ".");
            let bytes = fs::read(&path)?;
            // A resource may be a class file of another name, or no class file at all.
            let Some(class) = Class::parse(&bytes)
                .filter(|it| it.name.replace('/', ".") == name && !name.contains('-'))
            else {
                continue;
            };
            match class.hooked() {
                Some(hooked) => fs::remove_file(&path)
                    .and_then(|()| fs::write(&path, hooked))
                    .with_context(|| format!("cannot write {}", path.display()))?,
                None if class.has_mutable_static && class.initialiser.is_none() => {
                    classes.without_initialiser.push(name.clone())
                }
                None => {}
            }
            classes.all.push(name);
        }
    }
    Ok(classes)
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.at += count;
        self.bytes.get(self.at - count..self.at)
    }

    fn u8(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(*self.take(2)?.first_chunk()?))
    }

    /// Bytes that follow their length.
    fn sized(&mut self) -> Option<&'a [u8]> {
        let length = u32::from_be_bytes(*self.take(4)?.first_chunk()?);
        self.take(length as usize)
    }
}

struct Class<'a> {
    bytes: &'a [u8],
    /// For each constant, its contents after the tag and any length.
    pool: Vec<&'a [u8]>,
    pool_end: usize,
    this: u16,
    name: String,
    has_mutable_static: bool,
    /// Where the length of the initialiser's `Code` attribute stands.
    initialiser: Option<usize>,
}

impl<'a> Class<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut reader =
            Reader { bytes: bytes.starts_with(&[0xca, 0xfe, 0xba, 0xbe]).then_some(bytes)?, at: 8 };
        let mut pool: Vec<&[u8]> = vec![&[]];
        let count = reader.u16()?;
        while pool.len() < count.into() {
            let size = match reader.u8()? {
                1 => reader.u16()?.into(),
                7 | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                5 | 6 => {
                    pool.push(&[]);
                    8
                }
                _ => 4,
            };
            pool.push(reader.take(size)?);
        }
        let pool_end = reader.at;
        let (_, this, _, interfaces) = (reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?);
        reader.take(2 * usize::from(interfaces))?;
        let constant = |index: u16| pool.get(usize::from(index)).copied();
        let name =
            String::from_utf8_lossy(constant(u16::from_be_bytes(*constant(this)?.first_chunk()?))?)
                .into_owned();
        let (mut has_mutable_static, mut initialiser) = (false, None);
        for is_field in [true, false] {
            for _ in 0..reader.u16()? {
                let (flags, member, _) = (reader.u16()?, constant(reader.u16()?)?, reader.u16()?);
                has_mutable_static |= is_field && flags & (STATIC | FINAL) == STATIC;
                for _ in 0..reader.u16()? {
                    if constant(reader.u16()?)? == b"Code" && member == b"<clinit>" {
                        initialiser = Some(reader.at);
                    }
                    reader.sized()?;
                }
            }
        }
        Some(Self { bytes, pool, pool_end, this, name, has_mutable_static, initialiser })
    }

    /// None where there is no initialiser, no room for the hooks, or they are there already.
    fn hooked(&self) -> Option<Vec<u8>> {
        if self.pool.contains(&HOOK_CLASS.as_bytes()) {
            return None;
        }
        let first = u16::try_from(self.pool.len()).ok()?;
        let mut added = Vec::new();
        for text in [HOOK_CLASS, "begin", "()V", "end", "(Ljava/lang/Class;)V"] {
            added.extend([&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat());
        }
        let count = first.checked_add(10)?;
        // The class, two names with types, and two methods, each by the places of its parts.
        for (tag, parts) in
            [(7, &[0][..]), (12, &[1, 2]), (12, &[3, 4]), (10, &[5, 6]), (10, &[5, 7])]
        {
            added.push(tag);
            added.extend(parts.iter().flat_map(|part| (first + part).to_be_bytes()));
        }
        let start = self.initialiser?;
        let mut reader = Reader { bytes: self.bytes, at: start };
        let code = self.hooked_code(reader.sized()?, first + 8, first + 9)?;
        let bytes = self.bytes;
        Some(
            [
                &bytes[..8],
                &count.to_be_bytes(),
                &bytes[10..self.pool_end],
                &added,
                &bytes[self.pool_end..start],
                &sized(&code),
                &bytes[reader.at..],
            ]
            .concat(),
        )
    }

    fn hooked_code(&self, attribute: &[u8], begin: u16, end: u16) -> Option<Vec<u8>> {
        let mut reader = Reader { bytes: attribute, at: 0 };
        let (stack, locals) = (reader.u16()?.checked_add(1)?, reader.u16()?);
        // javac ends an initialiser with its only `return`, so all jumps to the end meet the hook.
        let body = reader.sized()?.strip_suffix(&[RETURN])?;
        let call = |opcode: u8, index: u16| [&[opcode], &index.to_be_bytes()[..]].concat();
        let code = [
            &call(INVOKE_STATIC, begin)[..],
            &[0],
            body,
            &call(LOAD_CONSTANT, self.this),
            &call(INVOKE_STATIC, end),
            &[RETURN],
        ]
        .concat();
        u16::try_from(code.len()).ok()?;
        let mut out = [&stack.to_be_bytes()[..], &locals.to_be_bytes(), &sized(&code)].concat();
        shift_table(&mut reader, &[true, true, true, false], &mut out)?;
        let attributes = reader.u16()?;
        out.extend(attributes.to_be_bytes());
        for _ in 0..attributes {
            let name = reader.u16()?;
            let mut inner = Reader { bytes: reader.sized()?, at: 0 };
            let mut shifted = Vec::new();
            match *self.pool.get(usize::from(name))? {
                b"LineNumberTable" => shift_table(&mut inner, &[true, false], &mut shifted)?,
                b"LocalVariableTable" | b"LocalVariableTypeTable" => {
                    shift_table(&mut inner, &[true, false, false, false, false], &mut shifted)?
                }
                b"StackMapTable" => shift_frames(&mut inner, &mut shifted)?,
                _ => shifted.extend(inner.bytes),
            }
            out.extend([&name.to_be_bytes()[..], &sized(&shifted)].concat());
        }
        Some(out)
    }
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn copy_u16(reader: &mut Reader, shift: u16, out: &mut Vec<u8>) -> Option<u16> {
    let value = reader.u16()?.checked_add(shift)?;
    out.extend(value.to_be_bytes());
    Some(value)
}

/// Copies a counted table. `is_offset` marks the columns that point into the code.
fn shift_table(reader: &mut Reader, is_offset: &[bool], out: &mut Vec<u8>) -> Option<()> {
    for _ in 0..copy_u16(reader, 0, out)? {
        for is_offset in is_offset {
            copy_u16(reader, SHIFT * u16::from(*is_offset), out)?;
        }
    }
    Some(())
}

/// Frames count from each other, so only the first moves. Short forms are written out in full.
fn shift_frames(reader: &mut Reader, out: &mut Vec<u8>) -> Option<()> {
    for index in 0..copy_u16(reader, 0, out)? {
        let (form, delta) = match reader.u8()? {
            short @ 0..64 => (251, short.into()),
            short @ 64..128 => (247, u16::from(short) - 64),
            form => (form, reader.u16()?),
        };
        out.push(form);
        out.extend((delta + if index == 0 { SHIFT } else { 0 }).to_be_bytes());
        match form {
            247 => shift_types(reader, 1, out)?,
            252..=254 => shift_types(reader, u16::from(form) - 251, out)?,
            255 => (0..2).try_for_each(|_| {
                copy_u16(reader, 0, out).and_then(|count| shift_types(reader, count, out))
            })?,
            _ => {}
        }
    }
    Some(())
}

/// An object that is not yet constructed is known by the offset of its `new`.
fn shift_types(reader: &mut Reader, count: u16, out: &mut Vec<u8>) -> Option<()> {
    for _ in 0..count {
        let tag = reader.u8()?;
        out.push(tag);
        if tag >= 7 {
            copy_u16(reader, if tag == 8 { SHIFT } else { 0 }, out)?;
        }
    }
    Some(())
}
