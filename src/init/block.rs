//! Our lines in a CI file, between two comments. A checksum tells whether the user has changed them.

use std::ops::Range;

use anyhow::Result;

use super::Change;
use crate::fault::usage;

pub struct Block {
    start: String,
    end: String,
    /// With both comments.
    span: Option<Range<usize>>,
    is_edited: bool,
}

impl Block {
    pub fn find(change: &Change, name: &str) -> Result<Self> {
        let start = format!("# {name}: `peaberry init` updates these lines until you edit them.");
        let end = format!("# {name}: end, checksum ");
        let text = &change.new;
        let Some(from) = text.find(&start) else {
            return Ok(Self { start, end, span: None, is_edited: false });
        };
        let (body, rest) = text[from + start.len()..].split_once(&end).ok_or_else(|| {
            usage!(
                "{} has the first comment around the job {name}, and not the last. Remove that comment and the job, then try again",
                change.path.display()
            )
        })?;
        let last_line = rest.split_inclusive('\n').next().unwrap_or_default();
        let span = from..text.len() - rest.len() + last_line.len();
        Ok(Self { start, end, span: Some(span), is_edited: last_line.trim() != checksum(body) })
    }

    pub fn exists(&self) -> bool {
        self.span.is_some()
    }

    /// The rest of the file.
    pub fn around(&self, change: &Change) -> String {
        let mut text = change.new.clone();
        text.replace_range(self.span.clone().unwrap_or(0..0), "");
        text
    }

    pub fn write(self, change: &mut Change, body: &str, notes: &mut Vec<String>) {
        let lines = format!("{}\n{}\n{}{}\n", self.start, body.trim(), self.end, checksum(body));
        match self.span {
            None => change.append(&lines),
            Some(_) if self.is_edited => notes.push(
                "The job was edited, so it stays as it is. For a new one, remove it with the comments around it".into(),
            ),
            Some(span) => change.new.replace_range(span, &change.in_kind(&lines)),
        }
    }
}

fn checksum(body: &str) -> String {
    blake3::hash(body.trim().replace("\r\n", "\n").as_bytes()).to_hex()[..12].to_owned()
}
