//! What a run leaves behind. `report.json` is the record, and every other form is made from it.

pub mod explain;
mod json;
pub mod matrix;
pub mod page;
pub mod patch;
mod score;
pub mod sources;
pub mod wording;

use std::io::{BufWriter, Write};

use std::path::Path;

use anyhow::{Context, Result};

pub use json::{Entry, Report, Sample};
pub use score::Summary;
pub use sources::Sources;

/// Writes the record and every form of it.
pub fn publish(folder: &Path, report: &Report, sources: &Sources) -> Result<()> {
    sources::save(folder, sources)?;
    report.save(folder)?;
    page::save(folder, report, sources)
}

/// A reader sees the old file or the new one, never a part, whatever stops the writing.
fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let replace = || -> Result<()> {
        let mut file = crate::workspace::draft_of(path)?;
        let mut buffered = BufWriter::new(&mut file);
        write(&mut buffered)?;
        buffered.into_inner().map_err(|error| error.into_error())?.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    replace().with_context(|| format!("cannot write {}; the last report is untouched. Make room there, or choose another folder with --out", path.display()))
}
