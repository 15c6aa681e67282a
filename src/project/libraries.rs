//! Remembers where a build tool put the jars that it was asked for.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::jvm::Helpers;

/// Takes Maven coordinates, and gives their jars with all that those need.
pub type Fetch<'a> = &'a mut dyn FnMut(&[String]) -> Result<Vec<PathBuf>>;

/// Starting a build tool takes longer than a small run, so its answers are kept while their jars last.
pub fn remembered(coordinates: &[String], helpers: &Helpers, fetch: Fetch) -> Result<Vec<PathBuf>> {
    let folder = helpers.cache().join("jars");
    let note = folder.join(&blake3::hash(coordinates.join(" ").as_bytes()).to_hex()[..16]);
    let known =
        fs::read(&note).ok().and_then(|bytes| serde_json::from_slice::<Vec<PathBuf>>(&bytes).ok());
    if let Some(jars) = known.filter(|jars| jars.iter().all(|jar| jar.is_file())) {
        return Ok(jars);
    }
    let jars = fetch(coordinates)?;
    fs::create_dir_all(folder)?;
    fs::write(note, serde_json::to_vec(&jars)?)?;
    Ok(jars)
}
