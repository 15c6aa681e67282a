//! Puts hooks into the class files themselves: at both ends of each static initialiser, and where
//! it is to be known what ran, at the start of each method.
//!
//! Source could not do it: interfaces take no initialiser block, and tests are not woven. The hooks
//! add no member. The numbers are those of the JVM specification, chapter 4.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::bytecode::{Class, Code, FINAL, Member, MemberId, Reader, STATIC};
use crate::project::files_below;

const INITIALISERS: &str = "peaberry/runtime/Initialisers";
const FOOTPRINT: &str = "peaberry/runtime/Footprint";
const RETURN: u8 = 0xb1;
const INVOKE_STATIC: u8 = 0xb8;
const LOAD_CONSTANT: u8 = 0x13;

#[derive(Default)]
pub struct ProjectClasses {
    /// Binary names.
    pub all: Vec<String>,
    /// Classes with mutable static fields that no hook will announce.
    pub without_initialiser: Vec<String>,
    /// How many members have a number.
    pub members: usize,
    /// Those that had no room for their hook, and so may always have run.
    pub unhooked: BTreeSet<MemberId>,
}

/// With `code`, each method tells its number when it is entered.
pub fn hook_classes(folders: &[PathBuf], code: Option<&Code>) -> Result<ProjectClasses> {
    let mut classes =
        ProjectClasses { members: code.map_or(0, Code::count), ..ProjectClasses::default() };
    for folder in folders {
        for path in files_below(folder, "class") {
            let name = crate::system::slashed(path.strip_prefix(folder)?.with_extension(""))
                .replace('/', ".");
            let bytes = fs::read(&path)?;
            // A resource may be a class file of another name, or no class file at all.
            let Some(class) =
                Class::parse(&bytes).filter(|it| it.name == name && !name.contains('-'))
            else {
                continue;
            };
            let id = |it: &Member| code?.id(&format!("{name}#{}", it.source_name()));
            // The tests of another module may have used this folder.
            let is_done = [INITIALISERS, FOOTPRINT]
                .iter()
                .any(|hook| class.pool.contains(&(1, hook.as_bytes())));
            if !is_done {
                let hooked = with_hooks(&class, &id).or_else(|| {
                    classes.unhooked.extend(class.methods.iter().filter_map(id));
                    with_hooks(&class, &|_| None)
                });
                if let Some(hooked) = hooked.filter(|it| *it != bytes) {
                    fs::remove_file(&path)
                        .and_then(|()| fs::write(&path, hooked))
                        .with_context(|| format!("cannot write {}", path.display()))?;
                }
            } else if !class.pool.contains(&(1, FOOTPRINT.as_bytes())) {
                classes.unhooked.extend(class.methods.iter().filter_map(id));
            }
            if class.fields.iter().any(|it| it.flags & (STATIC | FINAL) == STATIC)
                && !class.methods.iter().any(is_initialiser)
            {
                classes.without_initialiser.push(name.clone());
            }
            classes.all.push(name);
        }
    }
    Ok(classes)
}

fn is_initialiser(method: &Member) -> bool {
    method.name == b"<clinit>"
}

/// The constants that the hooks add.
struct Additions {
    next: u16,
    bytes: Vec<u8>,
}

impl Additions {
    fn add(&mut self, tag: u8, parts: &[&[u8]]) -> Option<[u8; 2]> {
        self.bytes.push(tag);
        self.bytes.extend(parts.concat());
        self.next = self.next.checked_add(1)?;
        Some((self.next - 1).to_be_bytes())
    }

    /// The instruction that calls a static method.
    fn call(&mut self, class: &str, name: &str, descriptor: &str) -> Option<[u8; 3]> {
        let mut text = |it: &str| self.add(1, &[&(it.len() as u16).to_be_bytes(), it.as_bytes()]);
        let (class, name, descriptor) = (text(class)?, text(name)?, text(descriptor)?);
        let (class, signature) = (self.add(7, &[&class])?, self.add(12, &[&name, &descriptor])?);
        let [high, low] = self.add(10, &[&class, &signature])?;
        Some([INVOKE_STATIC, high, low])
    }
}

/// None where there is no room for the hooks.
fn with_hooks(class: &Class, id: &dyn Fn(&Member) -> Option<MemberId>) -> Option<Vec<u8>> {
    let mut added = Additions { next: class.pool.len().try_into().ok()?, bytes: Vec::new() };
    let (mut rest, mut done, mut enter) = (Vec::new(), class.pool_end, None);
    for (method, code) in class.methods.iter().filter_map(|it| Some((it, it.code()?))) {
        let (mut first, mut last) = (Vec::new(), Vec::new());
        if is_initialiser(method) {
            first.extend(added.call(INITIALISERS, "begin", "()V")?);
            let end = added.call(INITIALISERS, "end", "(Ljava/lang/Class;)V")?;
            last = [&[LOAD_CONSTANT][..], &class.this.to_be_bytes(), &end, &[RETURN]].concat();
        }
        if let Some(id) = id(method) {
            enter = enter.or_else(|| added.call(FOOTPRINT, "enter", "(I)V"));
            first.extend(
                [&[LOAD_CONSTANT][..], &added.add(3, &[&id.to_be_bytes()])?, &enter?].concat(),
            );
        }
        if !first.is_empty() {
            // With `nop`s up to a multiple of four, the padding of switch instructions stays as it is.
            first.resize(first.len().next_multiple_of(4), 0);
            rest.extend(&class.bytes[done..code.span.start]);
            rest.extend(sized(&surrounded(class, code.contents, &first, &last)?));
            done = code.span.end;
        }
    }
    let (bytes, count) = (class.bytes, added.next.to_be_bytes());
    Some(
        [&bytes[..8], &count, &bytes[10..class.pool_end], &added.bytes, &rest, &bytes[done..]]
            .concat(),
    )
}

/// A `Code` attribute with instructions before its own, and in place of its closing `return`.
fn surrounded(class: &Class, attribute: &[u8], first: &[u8], last: &[u8]) -> Option<Vec<u8>> {
    let (mut reader, shift) = (Reader::new(attribute), first.len() as u16);
    let (stack, locals) = (reader.u16()?.checked_add(1)?, reader.u16()?);
    // javac ends an initialiser with its only `return`, so all jumps to the end meet the hook.
    let body = reader.sized()?.strip_suffix(if last.is_empty() { &[][..] } else { &[RETURN] })?;
    let code = [first, body, last].concat();
    u16::try_from(code.len()).ok()?;
    let mut out = [&stack.to_be_bytes()[..], &locals.to_be_bytes(), &sized(&code)].concat();
    shift_table(&mut reader, &[shift, shift, shift, 0], &mut out)?;
    for _ in 0..copy_u16(&mut reader, 0, &mut out)? {
        let name = copy_u16(&mut reader, 0, &mut out)?;
        let (mut inner, mut shifted) = (Reader::new(reader.sized()?), Vec::new());
        match class.constant(name)? {
            b"LineNumberTable" => shift_table(&mut inner, &[shift, 0], &mut shifted)?,
            b"LocalVariableTable" | b"LocalVariableTypeTable" => {
                shift_variables(&mut inner, shift, &mut shifted)?
            }
            b"StackMapTable" => shift_frames(&mut inner, shift, &mut shifted)?,
            _ => shifted.extend(inner.bytes),
        }
        out.extend(sized(&shifted));
    }
    Some(out)
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn copy_u16(reader: &mut Reader, shift: u16, out: &mut Vec<u8>) -> Option<u16> {
    let value = reader.u16()?.checked_add(shift)?;
    out.extend(value.to_be_bytes());
    Some(value)
}

/// Copies a counted table, and moves each column by its own amount.
fn shift_table(reader: &mut Reader, shifts: &[u16], out: &mut Vec<u8>) -> Option<()> {
    for _ in 0..copy_u16(reader, 0, out)? {
        shifts.iter().try_for_each(|shift| copy_u16(reader, *shift, out).map(drop))?;
    }
    Some(())
}

/// Parameters go on starting at zero, by which libraries know them.
fn shift_variables(reader: &mut Reader, shift: u16, out: &mut Vec<u8>) -> Option<()> {
    for _ in 0..copy_u16(reader, 0, out)? {
        let is_parameter = reader.bytes.get(reader.at..)?.starts_with(&[0, 0]);
        let shifts = if is_parameter { [0, shift, 0, 0, 0] } else { [shift, 0, 0, 0, 0] };
        shifts.iter().try_for_each(|shift| copy_u16(reader, *shift, out).map(drop))?;
    }
    Some(())
}

/// Frames count from each other, so only the first moves. Short forms are written out in full.
fn shift_frames(reader: &mut Reader, shift: u16, out: &mut Vec<u8>) -> Option<()> {
    for index in 0..copy_u16(reader, 0, out)? {
        let (form, delta) = match reader.u8()? {
            short @ 0..64 => (251, short.into()),
            short @ 64..128 => (247, u16::from(short) - 64),
            form => (form, reader.u16()?),
        };
        out.push(form);
        out.extend((delta + if index == 0 { shift } else { 0 }).to_be_bytes());
        match form {
            247 => shift_types(reader, shift, 1, out)?,
            252..=254 => shift_types(reader, shift, u16::from(form) - 251, out)?,
            255 => (0..2).try_for_each(|_| {
                copy_u16(reader, 0, out).and_then(|count| shift_types(reader, shift, count, out))
            })?,
            _ => {}
        }
    }
    Some(())
}

/// An object that is not yet constructed is known by the offset of its `new`.
fn shift_types(reader: &mut Reader, shift: u16, count: u16, out: &mut Vec<u8>) -> Option<()> {
    for _ in 0..count {
        let tag = reader.u8()?;
        out.push(tag);
        if tag >= 7 {
            copy_u16(reader, if tag == 8 { shift } else { 0 }, out)?;
        }
    }
    Some(())
}
