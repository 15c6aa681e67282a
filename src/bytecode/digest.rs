//! Hashes of what a class declares and of what its methods do. Constants count by their values and
//! not by their places in the pool, so an edit to one method changes no other's hash.

use super::{Attribute, Body, Class, Member, Reader};

/// Constants refer to each other no deeper than this, unless the file is damaged.
const MAX_NESTING: usize = 16;

/// They follow from the code, or only say where it stands.
const IGNORED: [&[u8]; 7] = [
    b"LineNumberTable",
    b"StackMapTable",
    b"LocalVariableTypeTable",
    b"SourceFile",
    b"NestMembers",
    b"BootstrapMethods",
    b"InnerClasses",
];

pub struct Digest<'a> {
    pub hash: blake3::Hash,
    /// The names and descriptors in it, among which are the classes that it refers to.
    pub texts: Vec<&'a [u8]>,
}

struct Digester<'a, 'c> {
    class: &'c Class<'a>,
    /// Where each entry of `BootstrapMethods` starts.
    bootstraps: Vec<&'a [u8]>,
    bytes: Vec<u8>,
    texts: Vec<&'a [u8]>,
    depth: usize,
}

impl<'a> Class<'a> {
    /// All but the methods' code: what other classes are compiled against, and reflection sees.
    pub fn shape(&self) -> Digest<'a> {
        self.digest(|it| {
            it.bytes.extend(&self.bytes[4..8]);
            it.follow(b"ncc[c]", &mut Reader { bytes: self.bytes, at: self.pool_end })?;
            it.attributes(&self.attributes)?;
            if let Some(mut nested) = self.attribute(b"InnerClasses") {
                for entry in (0..nested.u16()?).filter_map(|_| nested.take(8)) {
                    if entry[..2] == self.this.to_be_bytes() {
                        it.follow(b"cccn", &mut Reader::new(entry))?;
                    }
                }
            }
            self.fields.iter().try_for_each(|field| it.declaration(field))?;
            it.texts.extend(self.fields.iter().map(|field| field.descriptor));
            let mut written = self.methods.iter().filter(|it| !it.name.starts_with(b"lambda$"));
            written.try_for_each(|method| it.declaration(method))
        })
    }

    pub(super) fn behaviour(&self, methods: &[&Member<'a>]) -> Digest<'a> {
        self.digest(|it| {
            methods.iter().try_for_each(|method| {
                it.declaration(method)?;
                it.texts.push(method.descriptor);
                method.code().map_or(Some(()), |code| it.code(&Body::parse(self, code)?))
            })
        })
    }

    /// Where a part is not understood, the whole file stands for it.
    fn digest(&self, read: impl FnOnce(&mut Digester<'a, '_>) -> Option<()>) -> Digest<'a> {
        let mut bootstraps = Vec::new();
        if let Some(mut table) = self.attribute(b"BootstrapMethods") {
            bootstraps.extend((0..table.u16().unwrap_or(0)).map_while(|_| {
                let (entry, _, arguments) = (&table.bytes[table.at..], table.u16()?, table.u16()?);
                table.take(2 * usize::from(arguments)).and(Some(entry))
            }));
        }
        let mut it =
            Digester { class: self, bootstraps, bytes: Vec::new(), texts: Vec::new(), depth: 0 };
        match read(&mut it) {
            Some(()) => Digest { hash: blake3::hash(&it.bytes), texts: it.texts },
            None => Digest {
                hash: blake3::hash(self.bytes),
                texts: self.pool.iter().map(|it| it.1).collect(),
            },
        }
    }
}

impl<'a> Digester<'a, '_> {
    fn text(&mut self, text: &[u8]) {
        self.bytes.extend((text.len() as u32).to_be_bytes());
        self.bytes.extend(text);
    }

    fn copy(&mut self, count: usize, reader: &mut Reader<'a>) -> Option<&'a [u8]> {
        reader.take(count).inspect(|it| self.bytes.extend(*it))
    }

    fn constant(&mut self, index: u16) -> Option<()> {
        let (tag, contents) = *self.class.pool.get(usize::from(index))?;
        let reader = &mut Reader::new(contents);
        self.bytes.push(tag);
        self.depth = Some(self.depth + 1).filter(|it| *it < MAX_NESTING)?;
        match tag {
            7 | 8 | 16 | 19 | 20 => self.follow(b"c", reader)?,
            9..=12 => self.follow(b"cc", reader)?,
            15 => self.follow(b"bc", reader)?,
            17 | 18 => {
                let bootstrap = *self.bootstraps.get(usize::from(reader.u16()?))?;
                self.follow(b"c[c]", &mut Reader::new(bootstrap))?;
                self.follow(b"c", reader)?
            }
            _ => {
                self.text(contents);
                self.texts.push(contents);
            }
        }
        self.depth -= 1;
        Some(())
    }

    /// In a layout, `b` is a byte, `n` a number, `c` a constant and `e` an annotation's value. What
    /// follows `[` repeats by a count of two bytes, and what follows `(` by one of one byte, up to the end.
    fn follow(&mut self, layout: &[u8], reader: &mut Reader<'a>) -> Option<()> {
        for (at, part) in layout.iter().enumerate() {
            match part {
                b'b' => _ = self.copy(1, reader)?,
                b'n' => _ = self.copy(2, reader)?,
                b'c' => self.constant(reader.u16()?)?,
                b'e' => {
                    let layout: &[u8] = match self.copy(1, reader)?[0] {
                        b'e' => b"cc",
                        b'@' => b"c[ce]",
                        b'[' => b"[e]",
                        _ => b"c",
                    };
                    self.follow(layout, reader)?
                }
                b'[' | b'(' => {
                    let count = if *part == b'[' { reader.u16()? } else { reader.u8()?.into() };
                    self.bytes.extend(count.to_be_bytes());
                    return (0..count).try_for_each(|_| self.follow(&layout[at + 1..], reader));
                }
                _ => {}
            }
        }
        Some(())
    }

    fn declaration(&mut self, member: &Member<'a>) -> Option<()> {
        self.bytes.extend(member.flags.to_be_bytes());
        self.text(member.name);
        self.text(member.descriptor);
        self.attributes(&member.attributes)
    }

    fn attributes(&mut self, attributes: &[Attribute<'a>]) -> Option<()> {
        for it in attributes.iter().filter(|it| it.name != b"Code" && !IGNORED.contains(&it.name)) {
            let layout: &[u8] = match it.name {
                b"Deprecated" | b"Synthetic" => b"",
                b"ConstantValue" | b"Signature" | b"NestHost" => b"c",
                b"EnclosingMethod" => b"cc",
                b"Exceptions" | b"PermittedSubclasses" => b"[c]",
                b"MethodParameters" => b"(cn)",
                b"LocalVariableTable" => b"[nnccn]",
                b"AnnotationDefault" => b"e",
                b"RuntimeVisibleAnnotations" | b"RuntimeInvisibleAnnotations" => b"[c[ce]]",
                b"RuntimeVisibleParameterAnnotations" | b"RuntimeInvisibleParameterAnnotations" => {
                    b"([c[ce]])"
                }
                _ => return None,
            };
            self.text(it.name);
            self.follow(layout, &mut Reader::new(it.contents))?;
        }
        Some(())
    }

    fn code(&mut self, body: &Body<'a>) -> Option<()> {
        self.bytes.extend(body.length.to_be_bytes());
        for it in &body.instructions {
            let operands = &mut Reader::new(it.operands);
            self.bytes.push(it.opcode);
            match it.opcode {
                0x12 => self.constant(operands.u8()?.into())?,
                0x13 | 0x14 | 0xb2..=0xbb | 0xbd | 0xc0 | 0xc1 | 0xc5 => {
                    self.follow(b"c", operands)?
                }
                _ => {}
            }
            self.bytes.extend(&it.operands[operands.at..]);
        }
        self.follow(b"[nnnc]", &mut Reader::new(body.handlers))?;
        self.attributes(&body.attributes)
    }
}
