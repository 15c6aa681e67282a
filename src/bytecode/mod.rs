//! Class files: their parts, what their code means, and how to add to it. The numbers are those of the JVM
//! specification, chapter 4.

mod body;
mod digest;
mod index;
mod pool;
mod rewrite;

use std::ops::Range;

pub use body::{Body, Instruction};
pub use index::{Code, MemberId};
pub use pool::Pool;
pub use rewrite::Insertions;

pub const STATIC: u16 = 0x0008;
pub const FINAL: u16 = 0x0010;
const SYNTHETIC: u16 = 0x1000;

pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.at = self.at.checked_add(count)?;
        self.bytes.get(self.at - count..self.at)
    }

    pub fn u8(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    pub fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(*self.take(2)?.first_chunk()?))
    }

    pub fn i32(&mut self) -> Option<i32> {
        Some(i32::from_be_bytes(*self.take(4)?.first_chunk()?))
    }

    /// Bytes that follow their length.
    pub fn sized(&mut self) -> Option<&'a [u8]> {
        let length = self.i32()?.try_into().ok()?;
        self.take(length)
    }
}

struct Attribute<'a> {
    name_index: u16,
    name: &'a [u8],
    contents: &'a [u8],
    /// Where the contents stand, with their length.
    span: Range<usize>,
}

pub struct Member<'a> {
    pub flags: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    attributes: Vec<Attribute<'a>>,
}

impl<'a> Member<'a> {
    fn code(&self) -> Option<&Attribute<'a>> {
        self.attributes.iter().find(|it| it.name == b"Code")
    }

    /// Whether it is the compiler's work, with no source of its own.
    pub fn is_generated(&self) -> bool {
        self.flags & SYNTHETIC != 0 && !self.name.starts_with(b"lambda$")
    }

    /// The name of the method in whose source it is written. javac numbers lambdas through the
    /// class, and overloads are one.
    pub fn source_name(&self) -> String {
        let name = String::from_utf8_lossy(self.name);
        match name.strip_prefix("lambda$").and_then(|it| it.split('$').next()) {
            Some("new") => "<init>".into(),
            Some("static") => "<clinit>".into(),
            Some(method) => method.into(),
            None if name.starts_with("access$") => "access$".into(),
            None => name.into_owned(),
        }
    }
}

pub struct Class<'a> {
    bytes: &'a [u8],
    /// For each constant, its tag, and its contents after any length.
    pool: Vec<(u8, &'a [u8])>,
    pool_end: usize,
    pub this: u16,
    /// The binary name.
    pub name: String,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    attributes: Vec<Attribute<'a>>,
}

impl<'a> Class<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut reader =
            Reader { bytes: bytes.starts_with(&[0xca, 0xfe, 0xba, 0xbe]).then_some(bytes)?, at: 8 };
        let mut pool: Vec<(u8, &[u8])> = vec![(0, &[])];
        let count = reader.u16()?;
        while pool.len() < count.into() {
            let tag = reader.u8()?;
            let size = match tag {
                1 => reader.u16()?.into(),
                7 | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                5 | 6 => 8,
                _ => 4,
            };
            pool.push((tag, reader.take(size)?));
            pool.extend(matches!(tag, 5 | 6).then_some((0, &[][..])));
        }
        let pool_end = reader.at;
        let (_, this, _, interfaces) = (reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?);
        reader.take(2 * usize::from(interfaces))?;
        let (fields, methods, attributes) = Default::default();
        let mut class =
            Self { bytes, pool, pool_end, this, name: String::new(), fields, methods, attributes };
        let name = class.constant(Reader::new(class.constant(this)?).u16()?)?;
        class.name = String::from_utf8_lossy(name).replace('/', ".");
        class.fields = class.read_members(&mut reader)?;
        class.methods = class.read_members(&mut reader)?;
        class.attributes = class.read_attributes(&mut reader)?;
        Some(class)
    }

    pub fn constant(&self, index: u16) -> Option<&'a [u8]> {
        Some(self.pool.get(usize::from(index))?.1)
    }

    pub fn is_generated(&self) -> bool {
        Reader { bytes: self.bytes, at: self.pool_end }.u16().is_some_and(|it| it & SYNTHETIC != 0)
    }

    /// The name and the descriptor of the field or method that a constant refers to.
    pub fn signature(&self, index: u16) -> Option<[&'a [u8]; 2]> {
        let second = |index| Reader { bytes: self.constant(index)?, at: 2 }.u16();
        let name = Reader::new(self.constant(second(index)?)?).u16()?;
        Some([self.constant(name)?, self.constant(second(second(index)?)?)?])
    }

    fn attribute(&self, name: &[u8]) -> Option<Reader<'a>> {
        self.attributes.iter().find(|it| it.name == name).map(|it| Reader::new(it.contents))
    }

    /// The name of the file that it was compiled from, where it says.
    pub fn source_file(&self) -> Option<&'a [u8]> {
        self.constant(self.attribute(b"SourceFile")?.u16()?)
    }

    fn read_members(&self, reader: &mut Reader<'a>) -> Option<Vec<Member<'a>>> {
        (0..reader.u16()?)
            .map(|_| {
                Some(Member {
                    flags: reader.u16()?,
                    name: self.constant(reader.u16()?)?,
                    descriptor: self.constant(reader.u16()?)?,
                    attributes: self.read_attributes(reader)?,
                })
            })
            .collect()
    }

    fn read_attributes(&self, reader: &mut Reader<'a>) -> Option<Vec<Attribute<'a>>> {
        (0..reader.u16()?)
            .map(|_| {
                let (name_index, start) = (reader.u16()?, reader.at);
                let name = self.constant(name_index)?;
                Some(Attribute {
                    name_index,
                    name,
                    contents: reader.sized()?,
                    span: start..reader.at,
                })
            })
            .collect()
    }
}
