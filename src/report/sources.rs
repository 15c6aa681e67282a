//! `sources.json`: the text of each mutated file, so that reports can be made without the project.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::mutant::Mutants;

const NAME: &str = "sources.json";

/// By the name that the report gives each file. Only files with mutants are in it.
pub type Sources = BTreeMap<String, String>;

pub fn of(mutants: &Mutants) -> Sources {
    let files = mutants.all.chunk_by(|a, b| a.file == b.file).map(|it| &mutants.files[it[0].file]);
    files.map(|it| (it.name.clone(), it.tree.source.text.clone())).collect()
}

pub(super) fn save(folder: &Path, sources: &Sources) -> Result<()> {
    super::replace(&folder.join(NAME), |out| Ok(serde_json::to_writer(out, sources)?))
}

pub(super) fn load(folder: &Path) -> Result<Sources> {
    super::read_part(&folder.join(NAME))
}
