//! Joins the data sets of shards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::checkout::inside;
use super::dataset::{self, Dataset};
use super::folder::{Claim, Folder};
use crate::report::in_order;
use crate::workspace::install_file;

pub fn is_dataset(folder: &Path) -> bool {
    folder.join(dataset::NAME).exists()
}

/// Keeps the bugs that the seed draws first, as a run in one piece does.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Dataset> {
    let parts = folders.iter().map(|it| Ok((&**it, Dataset::load(it)?))).collect::<Result<_>>()?;
    let (mut bugs, mut whole) = (BTreeMap::new(), None::<Dataset>);
    for (folder, mut part) in in_order(parts, |it: &Dataset| it.shard.as_ref())? {
        let shard = part.shard.take().expect("they are all shards");
        bugs.extend(shard.places.into_iter().zip(part.bugs.drain(..).map(|it| (folder, it))));
        match &mut whole {
            None => whole = Some(Dataset { run: shard.run, ..part }),
            Some(whole) => {
                part.rejected
                    .into_iter()
                    .for_each(|(why, count)| *whole.rejected.entry(why).or_default() += count);
                crate::report::unite(&mut whole.left_out_tests, part.left_out_tests);
            }
        }
    }
    let mut whole = whole.context("there is no shard")?;
    whole.options.as_object_mut().map(|it| it.remove("shard"));
    let target = match Folder::claim(out, &whole.run)? {
        Claim::Open(folder) => folder,
        Claim::Done(dataset) => return Ok(*dataset),
    };
    let copy = |folder: &Path, name: &str| {
        let (from, to) = (folder.join(inside(name)?), out.join(inside(name)?));
        install_file(&from, &to).with_context(|| format!("cannot copy {}", from.display()))
    };
    let unusable =
        |error| crate::fault::usage!("{error:#}. Keep the whole of each shard's --out folder");
    copy(&folders[0], &whole.project.snapshot).map_err(unusable)?;
    for (folder, bug) in bugs.into_values().take(whole.requested) {
        let spectra = super::spectra::FILES.map(|it| format!("{}/{it}", bug.spectra));
        let traces = bug.traces.iter().flat_map(|it| [&it.fixed, &it.buggy]);
        spectra
            .iter()
            .chain([&bug.patch])
            .chain(traces)
            .try_for_each(|it| copy(folder, it))
            .map_err(unusable)?;
        whole.bugs.push(bug);
    }
    target.finish(&whole)?;
    Ok(whole)
}
