//! A mutant as a patch that `git apply` takes, in the bytes of the file as stored.

use std::path::Path;

use anyhow::Result;

use super::Entry;

/// `replacement` is the entry's, in the file's encoding.
pub fn patch(root: &Path, entry: &Entry, replacement: &[u8]) -> Result<Vec<u8>> {
    let original = std::fs::read(root.join(&entry.file))?;
    let mutated = [&original[..entry.start], replacement, &original[entry.end..]].concat();
    let hunks = diffy::create_patch_bytes(&original, &mutated).to_bytes();
    // The library's own header would quote the name. A tab ends a name that has spaces.
    let hunks = hunks.splitn(3, |byte| *byte == b'\n').last().unwrap_or_default();
    let end = if entry.file.contains(' ') { "\t" } else { "" };
    Ok([format!("--- a/{0}{end}\n+++ b/{0}{end}\n", entry.file).as_bytes(), hunks].concat())
}
