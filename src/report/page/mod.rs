//! The report page: `index.html`, which holds the overview, and the data that it loads on demand.

mod file;
mod flow;
mod highlight;
mod overview;
mod store;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use askama::Template;

use super::{Entry, Report, Sources};
use overview::{Contents, FileRow, Overview};
use store::Store;

pub const NAME: &str = "index.html";

/// The old page keeps its data until the new page is in place.
pub fn save(folder: &Path, report: &Report, sources: &Sources) -> Result<()> {
    let mut by_file: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    report.mutants.iter().for_each(|it| by_file.entry(&it.file).or_default().push(it));

    let mut store = Store::new(folder);
    let (mut files, mut index) = (Vec::new(), Vec::new());
    for (name, mut entries) in by_file {
        // Of those that start together, the widest comes first.
        entries.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
        let source = sources.get(name).map_or("", String::as_str);
        index.extend(entries.iter().map(|it| file::listed(it, files.len())));
        files.push(FileRow::new(&entries, store.add(&file::File::new(source, &entries))?));
    }
    let overview = Overview::new(report, &Contents::new(report, files, store.add(&index)?))?;
    super::replace(&folder.join(NAME), |out| Ok(overview.write_into(out)?))?;
    store.remove_the_rest()
}
