//! What a run leaves behind. `report.json` is the record, and every other form is made from it.

pub mod explain;
mod exports;
mod json;
mod markdown;
mod matrix;
pub mod page;
pub mod patch;
mod plain;
mod score;
mod shards;
pub mod sources;
pub mod table;
pub mod wording;

use std::io::{BufWriter, Write};

use std::path::Path;

use anyhow::{Context, Result};

pub use json::{Entry, Report, Sample, Shard};
pub use matrix::Matrix;
pub use score::Summary;
pub use shards::{in_order, merge, unite};
pub use sources::Sources;

/// Writes the record and every form of it.
pub fn publish(folder: &Path, report: &Report, sources: &Sources) -> Result<()> {
    sources::save(folder, sources)?;
    exports::save(folder, report, sources)?;
    page::save(folder, report, sources)?;
    report.save(folder)
}

/// A reader sees the old file or the new one, never a part, whatever stops the writing.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let replace = || -> Result<()> {
        let mut file = crate::workspace::draft_of(path)?;
        let mut buffered = BufWriter::new(&mut file);
        write(&mut buffered)?;
        buffered.into_inner().map_err(|error| error.into_error())?.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    replace().with_context(|| format!("cannot write {}; the last report is untouched. Make room there, or choose another folder with --out", path.display()))
}

/// The same for a new run, to which an earlier one's write-up and matrix do not apply.
pub fn publish_run(
    folder: &Path,
    report: &Report,
    sources: &Sources,
    matrix: Option<&Matrix>,
) -> Result<()> {
    publish(folder, report, sources)?;
    [explain::NAME, matrix::NAME].iter().for_each(|it| _ = std::fs::remove_file(folder.join(it)));
    matrix.map_or(Ok(()), |it| it.save(folder, report))
}

/// One of the files beside a shard's report.
fn read_part<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    read().map_err(|error| {
        crate::fault::usage!(
            "cannot read {}: {error}. Keep the whole of each shard's --out folder",
            path.display()
        )
    })
}
