//! The constants that inserted code needs, and the instructions that use them.

use std::collections::HashMap;

const LOAD_CONSTANT: u8 = 0x13;
const INVOKE_STATIC: u8 = 0xb8;

/// Each method gives None once the pool is full.
pub struct Pool {
    pub(super) count: u16,
    pub(super) added: Vec<u8>,
    known: HashMap<Vec<u8>, [u8; 2]>,
}

impl Pool {
    pub(super) fn after(count: u16) -> Self {
        Self { count, added: Vec::new(), known: HashMap::new() }
    }

    fn add(&mut self, tag: u8, parts: &[&[u8]]) -> Option<[u8; 2]> {
        let entry = [&[tag], &parts.concat()[..]].concat();
        if let Some(index) = self.known.get(&entry) {
            return Some(*index);
        }
        let index = self.count.to_be_bytes();
        self.count = self.count.checked_add(1)?;
        self.added.extend(&entry);
        self.known.insert(entry, index);
        Some(index)
    }

    fn utf8(&mut self, text: &[u8]) -> Option<[u8; 2]> {
        self.add(1, &[&u16::try_from(text.len()).ok()?.to_be_bytes(), text])
    }

    pub fn load([high, low]: [u8; 2]) -> [u8; 3] {
        [LOAD_CONSTANT, high, low]
    }

    pub fn integer(&mut self, value: u32) -> Option<[u8; 3]> {
        self.add(3, &[&value.to_be_bytes()]).map(Self::load)
    }

    /// The text is in the class file's own encoding.
    pub fn string(&mut self, text: &[u8]) -> Option<[u8; 3]> {
        let text = self.utf8(text)?;
        self.add(8, &[&text]).map(Self::load)
    }

    /// Calls a static method of a class in `peaberry.runtime`.
    pub fn call(&mut self, class: &str, name: &str, descriptor: &str) -> Option<[u8; 3]> {
        let class = self.utf8(format!("peaberry/runtime/{class}").as_bytes())?;
        let (name, descriptor) = (self.utf8(name.as_bytes())?, self.utf8(descriptor.as_bytes())?);
        let (class, signature) = (self.add(7, &[&class])?, self.add(12, &[&name, &descriptor])?);
        let [high, low] = self.add(10, &[&class, &signature])?;
        Some([INVOKE_STATIC, high, low])
    }
}
