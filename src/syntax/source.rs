//! A source file's text, and the way back to its bytes as stored.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

pub struct Source {
    pub path: PathBuf,
    /// Offsets everywhere but in reports count the bytes of this.
    pub text: String,
    line_starts: Vec<usize>,
    /// After each character that is not stored as UTF-8: the offset here, and in the file.
    shifts: Vec<(usize, usize)>,
    /// How the file stores each of its characters that is not plain ASCII.
    spellings: HashMap<char, Vec<u8>>,
}

impl Source {
    pub fn new(path: PathBuf, text: String, recoded: Vec<(usize, Vec<u8>)>) -> Self {
        let mut source = Self {
            path,
            line_starts: line_starts(&text),
            text,
            shifts: Vec::new(),
            spellings: HashMap::new(),
        };
        let wide = source.text.chars().filter(|it| !it.is_ascii());
        source.spellings = wide.map(|it| (it, it.to_string().into_bytes())).collect();
        for (offset, bytes) in recoded {
            let character =
                source.text[offset..].chars().next().expect("javac saw a character here");
            source
                .shifts
                .push((offset + character.len_utf8(), source.stored_offset(offset) + bytes.len()));
            source.spellings.insert(character, bytes);
        }
        source
    }

    /// Counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// Counted from 1, in UTF-16 units.
    pub fn column_of(&self, offset: usize) -> usize {
        self.text[self.line_span(self.line_of(offset)).start..offset].encode_utf16().count() + 1
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// With its line break.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        self.line_starts[line - 1]..self.line_starts.get(line).copied().unwrap_or(self.text.len())
    }

    pub fn stored_offset(&self, offset: usize) -> usize {
        match self.shifts[..self.shifts.partition_point(|(here, _)| *here <= offset)].last() {
            Some((here, stored)) => stored + offset - here,
            None => offset,
        }
    }

    /// Text in the file's encoding. A character that the file does not hold becomes an escape.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        for character in text.chars() {
            match self.spellings.get(&character) {
                Some(spelling) => bytes.extend(spelling),
                None if character.is_ascii() => bytes.push(character as u8),
                None => bytes.extend(
                    character
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .flat_map(|unit| format!("\\u{unit:04x}").into_bytes()),
                ),
            }
        }
        bytes
    }

    /// The whole text with one span replaced.
    pub fn edited(&self, span: &Range<usize>, replacement: &str) -> String {
        [&self.text[..span.start], replacement, &self.text[span.end..]].concat()
    }
}

/// Java ends a line with LF, CR or both.
pub(crate) fn line_starts(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let ends_line = |at: &usize| {
        bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
    };
    [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
}
