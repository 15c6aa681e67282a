//! A mutant as a patch that `git apply` takes, in the bytes of the file as stored.

use std::path::Path;

use anyhow::Result;

use super::Entry;
use crate::syntax::Source;

/// `replacement` is the entry's, in the file's encoding.
pub fn patch(root: &Path, entry: &Entry, replacement: &[u8]) -> Result<Vec<u8>> {
    Ok(applying_to(&std::fs::read(root.join(&entry.file))?, entry, replacement))
}

/// The same for the file as it was when its mutants were found.
pub fn of_source(entry: &Entry, source: &Source) -> Vec<u8> {
    applying_to(&source.encode(&source.text), entry, &source.encode(&entry.replacement))
}

fn applying_to(original: &[u8], entry: &Entry, replacement: &[u8]) -> Vec<u8> {
    let mutated = [&original[..entry.start], replacement, &original[entry.end..]].concat();
    let hunks = hunks(original, &mutated);
    // A tab ends a name that has spaces.
    let end = if entry.file.contains(' ') { "\t" } else { "" };
    [format!("--- a/{0}{end}\n+++ b/{0}{end}\n", entry.file).as_bytes(), &hunks].concat()
}

/// Without the library's own header, which would quote the file's name.
pub fn hunks(original: &[u8], mutated: &[u8]) -> Vec<u8> {
    let patch = diffy::create_patch_bytes(original, mutated).to_bytes();
    patch.splitn(3, |byte| *byte == b'\n').last().unwrap_or_default().to_vec()
}
