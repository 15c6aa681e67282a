//! `peaberry verify`

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;

use super::last_run::LastRun;
use crate::cli::display::printable;
use crate::cli::options::Options;

use crate::execute::{self, Verdict};
use crate::fault::OUR_FAULT;
use crate::mutant::rank;

use crate::report::{Entry, Report};

pub fn verify(mut given: Options, ids: &[String]) -> Result<u8> {
    // Here these two choose among the run's verdicts, not among the mutants of a run.
    let (sample, seed) = (given.sample.take(), given.seed.take().unwrap_or(0));
    let LastRun { session, options, mutants, report } = LastRun::open(&given)?;
    let entries = choose(&report, ids, sample.map(usize::from), seed)?;
    let by_id: HashMap<_, _> = mutants.all.iter().map(|it| (&it.id, it)).collect();
    let chosen: Vec<_> =
        entries.iter().map(|it| (by_id[&it.id], it.verdict.unwrap_or(Verdict::Error))).collect();

    let replays = execute::replay(
        &session.context(&mutants, &session.settings(&options)),
        &chosen,
        &report.left_out(),
    )?;
    session.display.clear();

    let out = &mut std::io::stdout().lock();
    let mut disagreements = 0;
    for ((entry, (_, verdict)), replay) in entries.iter().zip(&chosen).zip(replays) {
        if replay.verdict == Verdict::Error || replay.verdict.is_detected() != verdict.is_detected()
        {
            disagreements += 1;
            writeln!(
                out,
                "{}\n  run:    {}\n  verify: {}, as {}",
                super::list::line(entry),
                verdict.name(),
                replay.verdict.name(),
                printable(&replay.evidence)
            )?;
        }
    }
    let count = |verdict| chosen.iter().filter(|it| it.1 == verdict).count();
    let (killed, timeouts) = (count(Verdict::Killed), count(Verdict::Timeout));
    let undetected = chosen.len() - killed - timeouts;
    writeln!(
        out,
        "Replayed {} verdicts ({undetected} undetected, {killed} killed, {timeouts} timed out): {} agree, {disagreements} disagree.",
        chosen.len(),
        chosen.len() - disagreements
    )?;
    Ok(if disagreements > 0 { OUR_FAULT } else { 0 })
}

/// A sample takes undetected, killed and timed-out mutants as 4 to 3 to 1, while each kind lasts.
fn choose<'a>(
    report: &'a Report,
    ids: &[String],
    sample: Option<usize>,
    seed: u64,
) -> Result<Vec<&'a Entry>> {
    let weight = |entry: &Entry| match entry.verdict {
        Some(Verdict::Survived | Verdict::Equivalent) => Some(4),
        Some(Verdict::Killed) => Some(3),
        Some(Verdict::Timeout) => Some(1),
        _ => None,
    };
    let named = report.ids_starting_with(ids)?;
    let mut entries: Vec<_> = report
        .mutants
        .iter()
        .filter(|it| weight(it).is_some() && (ids.is_empty() || named.contains(&it.id)))
        .collect();
    entries.sort_by_cached_key(|it| rank(&it.id, seed));
    let mut drawn = HashMap::new();
    entries.sort_by_cached_key(|it| {
        let weight = weight(it).unwrap_or(1);
        *drawn.entry(weight).and_modify(|count| *count += 1).or_insert(1) * 12 / weight
    });
    entries.truncate(sample.unwrap_or(usize::MAX));
    Ok(entries)
}
