//! The parts of a run that several machines share, and how their reports are joined.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::matrix::Matrix;
use super::{Report, Sample, Shard, Sources, publish_run, sources};
use crate::fault::usage;
use crate::mutant::rank;

impl Shard {
    /// Whether the Kth of N shards has a mutant. By its id alone, it stays in one shard from commit
    /// to commit, as does its cache.
    pub fn holds((number, count): (usize, usize), id: &str) -> bool {
        /// Another than any sample's, or a sample would fall into the first shards.
        const SEED: u64 = u64::MAX;
        let hash = u64::from_le_bytes(*rank(id, SEED).first_chunk().expect("a hash is longer"));
        hash % count as u64 + 1 == number as u64
    }
}

/// Puts the parts in their order. Refuses them unless they are all the shards of one run, each once.
pub fn in_order<T>(
    parts: Vec<(&Path, T)>,
    shard_of: impl Fn(&T) -> Option<&Shard>,
) -> Result<Vec<(&Path, T)>> {
    let mut by_number = BTreeMap::new();
    let mut first: Option<(&Path, Shard)> = None;
    for (folder, part) in parts {
        let shard = shard_of(&part).ok_or_else(|| {
            usage!(
                "{} holds a whole run and no shard. Give only the folders of runs with --shard",
                folder.display()
            )
        })?;
        let (known, run) = first.get_or_insert_with(|| (folder, shard.clone()));
        if (&shard.run, shard.count) != (&run.run, run.count) {
            return Err(usage!(
                "{} and {} are shards of different runs. All need the same commit, options, JDK, Peaberry and N in --shard K/N",
                known.display(),
                folder.display()
            ));
        }
        let number = shard.number;
        if let Some((other, _)) = by_number.insert(number, (folder, part)) {
            return Err(usage!(
                "shard {number} is given twice, as {} and as {}. Leave one out",
                other.display(),
                folder.display()
            ));
        }
    }
    let count = first.map_or(0, |it| it.1.count);
    let missing = (1..=count).filter(|it| !by_number.contains_key(it)).take(20);
    let missing: Vec<_> = missing.map(|it| format!("{it}/{count}")).collect();
    if !missing.is_empty() {
        return Err(usage!(
            "a shard is missing: {}. Run it with --shard, and give its folder too",
            missing.join(", ")
        ));
    }
    Ok(by_number.into_values().collect())
}

/// Writes nothing unless the shards make a whole.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Report> {
    let mut parts = Vec::new();
    for folder in folders {
        let report = Report::load(folder)?.ok_or_else(|| {
            usage!("{} holds no report.json. Give each shard's --out folder", folder.display())
        })?;
        parts.push((&**folder, report));
    }
    let (mut entries, mut sources, mut matrix) = (BTreeMap::new(), Sources::new(), None::<Matrix>);
    let mut whole: Option<Report> = None;
    for (folder, mut part) in in_order(parts, |it| it.shard.as_ref())? {
        let places = part.shard.take().map(|it| it.places).unwrap_or_default();
        let own = sources::load(folder)?;
        if places.len() != part.mutants.len()
            || part.mutants.iter().any(|it| it.verdict.is_none() || !own.contains_key(&it.file))
        {
            return Err(usage!(
                "{} does not hold all of its shard's verdicts and sources. Run that shard again",
                folder.display()
            ));
        }
        entries.extend(places.into_iter().zip(std::mem::take(&mut part.mutants)));
        sources.extend(own);
        if part.options["matrix"] == true {
            matrix.get_or_insert_default().extend(Matrix::load(folder)?);
        }
        match &mut whole {
            None => whole = Some(part),
            Some(whole) => {
                unite(&mut whole.flaky_tests, part.flaky_tests);
                unite(&mut whole.failing_tests, part.failing_tests);
                unite(&mut whole.serial_tests, part.serial_tests);
            }
        }
    }
    let mut report =
        Report { mutants: entries.into_values().collect(), ..whole.unwrap_or_default() };
    report.options.as_object_mut().map(|it| it.remove("shard"));
    report.sample = report.sample.map(|it| Sample { size: report.mutants.len(), ..it });
    report.summarise();
    publish_run(out, &report, &sources, matrix.as_ref())?;
    Ok(report)
}

pub fn unite<T: Ord>(all: &mut Vec<T>, more: Vec<T>) {
    all.extend(more);
    all.sort();
    all.dedup();
}
