//! `peaberry show`

use std::io::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;

use crate::cli::choice::Choice;
use crate::cli::display::{BOLD, printable};
use crate::cli::options::Options;
use crate::cli::session::{Session, report_before_build};
use crate::mutant::{find_id, unknown_id};
use crate::operators::Set;
use crate::report::patch::patch;
use crate::report::{Entry, Report};

pub fn show(options: Options, prefix: &str, as_patch: bool) -> Result<()> {
    let options = options.resolve()?;
    let last = report_before_build(&options).unwrap_or_default().unwrap_or_default();
    // A mutant of the last run needs no javac, as long as its file has not changed.
    let is_current = |entry: &Entry| {
        entry.replacement.is_ascii()
            && std::fs::read(options.root().join(&entry.file))
                .is_ok_and(|it| last.files.get(&entry.file) == Some(&Report::hash(&it)))
    };
    let (entry, replacement) = match take(&last, prefix)?.filter(|it| is_current(it)) {
        Some(entry) => (entry.clone(), entry.replacement.clone().into_bytes()),
        None => find(&options, &last, prefix)?,
    };
    let patch = patch(options.root(), &entry, &replacement)?;
    if as_patch {
        return Ok(std::io::stdout().write_all(&patch)?);
    }

    let out = &mut anstream::stdout().lock();
    writeln!(out, "{BOLD}{}{BOLD:#}", super::list::line(&entry))?;
    if let Some(verdict) = entry.verdict {
        let details = entry
            .stage
            .map(|it| it.name())
            .into_iter()
            .chain(entry.reason)
            .chain(entry.killed_by.into_iter().flatten());
        writeln!(
            out,
            "{}: {}",
            verdict.name(),
            printable(&details.collect::<Vec<_>>().join(", "))
        )?;
    }
    for line in printable(&String::from_utf8_lossy(&patch)).lines().skip(2) {
        let colours = [('-', AnsiColor::Red), ('+', AnsiColor::Green), ('@', AnsiColor::Cyan)];
        let style = colours
            .iter()
            .find(|(mark, _)| line.starts_with(*mark))
            .map_or(Style::new(), |it| it.1.on_default());
        writeln!(out, "{style}{line}{style:#}")?;
    }
    Ok(())
}

fn take<'a>(report: &'a Report, prefix: &str) -> Result<Option<&'a Entry>> {
    let id = find_id(prefix, report.mutants.iter().map(|it| &*it.id))?;
    Ok(report.mutants.iter().find(|it| Some(&*it.id) == id))
}

/// Looks among the mutants of all operators, and the last run's hand-written ones.
fn find(options: &Options, last: &Report, prefix: &str) -> Result<(Entry, Vec<u8>)> {
    let mut options = options.continuing(&last.options, options)?;
    options.target = take(last, prefix)?.map(|it| globset::escape(&it.file)).into_iter().collect();
    let options = Options {
        operators: vec![Set::All.name().into()],
        sample: None,
        since: None,
        shard: None,
        exclude: Vec::new(),
        no_strong: false,
        ..options
    };
    let (mutants, listed) = Choice::of(&options)?.make(&Session::open(&options, false)?)?;
    let entry = take(&listed, prefix)?
        .ok_or_else(|| unknown_id(prefix, mutants.all.iter().map(|it| &*it.id)))?;
    let file =
        mutants.files.iter().find(|it| it.name == entry.file).expect("the mutant came from it");
    Ok((entry.clone(), file.tree.source.encode(&entry.replacement)))
}
