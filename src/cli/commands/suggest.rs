//! `peaberry suggest`

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::explain::{print_write_up, write_up};
use super::last_run::LastRun;
use crate::cli::display::{BOLD, printable};
use crate::cli::options::Options;

use crate::execute::Verdict;
use crate::report::wording::percent;
use crate::report::{Entry, Report};
use crate::suggest::{self, Wishes};

const BUDGET: Duration = Duration::from_secs(10 * 60);
const FILES_SHOWN: usize = 20;

pub fn suggest(mut given: Options, ids: &[String]) -> Result<u8> {
    // Here it fixes the search, and draws no sample.
    let seed = given.seed.take_if(|_| given.sample.is_none());
    let budget = given.clone().resolve()?.budget()?.unwrap_or(BUDGET);
    let LastRun { session, options, mutants, mut report } = LastRun::open(&given)?;
    let deadline = Instant::now() + budget;
    let named = report.ids_starting_with(ids)?;
    let root = &session.project.root;
    let dest = options.dest.clone().unwrap_or_else(|| session.out.join("tests"));
    let is_there = |file: &str| {
        dunce::canonicalize(root.join(file))
            .ok()
            .filter(|it| dunce::canonicalize(&dest).is_ok_and(|dest| it.starts_with(dest)))
    };
    report
        .mutants
        .iter_mut()
        .for_each(|it| _ = it.suggestion.take_if(|it| is_there(&it.file).is_none()));
    let is_chosen = |it: &Entry| {
        it.verdict == Some(Verdict::Survived) && (ids.is_empty() || named.contains(&it.id))
    };
    let chosen: Vec<_> =
        (0..report.mutants.len()).filter(|it| is_chosen(&report.mutants[*it])).collect();
    let (before, earlier) = (report.summary.as_ref().and_then(|it| it.score), tests(&report));
    let wishes = Wishes {
        survivors: chosen
            .iter()
            .copied()
            .filter(|it| report.mutants[*it].suggestion.is_none())
            .collect(),
        known_files: report
            .mutants
            .iter()
            .filter_map(|it| is_there(&it.suggestion.as_ref()?.file))
            .collect(),
        dest: dest.clone(),
        deadline,
        seed: seed.or(options.seed).unwrap_or(0),
        solver: &session.solver(&options)?,
        left_out: report.left_out(),
    };
    suggest::suggest(
        &session.context(&mutants, &session.settings(&options)),
        &wishes,
        &mut |outcomes| {
            outcomes.into_iter().for_each(|(index, outcome)| report.mutants[index].settle(outcome));
            report.summarise();
            report.save(&session.out)
        },
    )?;
    let has_news = |it: &usize| {
        chosen.binary_search(it).is_ok()
            || report.mutants[*it].explanation.is_some()
            || report.mutants[*it].verdict == Some(Verdict::Equivalent)
    };
    write_up(
        (&session, &options),
        &report,
        &mutants,
        &Vec::from_iter((0..report.mutants.len()).filter(has_news)),
    )?;
    session.display.clear();

    let out = &mut anstream::stdout().lock();
    session.display.print_timings(out, options.timings)?;
    print_tests(out, tests(&report).difference(&earlier).filter(|it| it.2).map(|it| &*it.0))?;
    print_outcome(out, &report, &chosen, before)?;
    print_write_up(out, &session)?;
    Ok(0)
}

/// Each has its file, its name, and whether its code is known.
fn tests(report: &Report) -> BTreeSet<(String, String, bool)> {
    report
        .mutants
        .iter()
        .filter_map(|it| it.suggestion.clone())
        .map(|it| (it.file, it.test, it.code.is_some()))
        .collect()
}

fn counted<'a>(items: impl Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    let mut counts = BTreeMap::new();
    items.for_each(|it| *counts.entry(it).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().map(|(item, count)| (count, item)).collect();
    counts.sort_by_key(|it| std::cmp::Reverse(it.0));
    counts
}

fn print_tests<'a>(out: &mut dyn Write, files: impl Iterator<Item = &'a str>) -> Result<()> {
    let files = counted(files);
    if files.is_empty() {
        return Ok(writeln!(out, "No new test was written.\n")?);
    }
    writeln!(out, "{BOLD}New tests{BOLD:#}")?;
    files
        .iter()
        .take(FILES_SHOWN)
        .try_for_each(|(count, file)| writeln!(out, "{count:>7}  {}", printable(file)))?;
    if files.len() > FILES_SHOWN {
        writeln!(out, "         and {} more files", files.len() - FILES_SHOWN)?;
    }
    Ok(writeln!(
        out,
        "\nThese tests record what the code does today. Read each, and confirm that this is right.\n"
    )?)
}

fn print_outcome(
    out: &mut dyn Write,
    report: &Report,
    chosen: &[usize],
    before: Option<f64>,
) -> Result<()> {
    let entries = || chosen.iter().map(|it| &report.mutants[*it]);
    let reasons = counted(entries().filter_map(|it| it.no_test_because.as_deref()));
    if !reasons.is_empty() {
        writeln!(out, "{BOLD}No test, because{BOLD:#}")?;
        reasons.iter().try_for_each(|(count, reason)| writeln!(out, "{count:>7}  {reason}"))?;
        writeln!(out)?;
    }
    let killed = entries().filter(|it| it.suggestion.is_some()).count();
    let equivalent = entries().filter(|it| it.verdict == Some(Verdict::Equivalent)).count();
    writeln!(
        out,
        "{BOLD}Survivors{BOLD:#}   {}: {killed} have a test, {equivalent} are equivalent, {} are left",
        chosen.len(),
        chosen.len() - killed - equivalent
    )?;
    let after = report.summary.as_ref().and_then(|it| it.score_with_suggestions.or(it.score));
    Ok(writeln!(
        out,
        "{BOLD}Score{BOLD:#}       {} before, {} after",
        percent(before),
        percent(after)
    )?)
}
