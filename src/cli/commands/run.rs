//! `peaberry run`

use std::io::Write;

use anyhow::Result;

use crate::cli::choice::Choice;
use crate::cli::display::{BOLD, printable};
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::cli::summary::{conclude, print_location, print_summary};
use crate::cli::survivors::print_survivors;
use crate::diagnose::Diagnosis;
use crate::execute::{self, Verdict};
use crate::mutant::Mutants;
use crate::report::{Matrix, Report, publish_run, sources};

const IDLE_TESTS_SHOWN: usize = 10;

pub fn run(options: Options) -> Result<u8> {
    let configuration = super::init::configuration_file(&options);
    let options = options.resolve()?;
    let choice = Choice::of(&options)?;
    let session = Session::open(&options, true)?;
    super::init::point_out_pit(&session, &configuration);
    let (mutants, listing) = choice.make(&session)?;
    let (report, reused, matrix) = test_and_save(&session, &options, &mutants, listing)?;
    session.display.clear();

    let out = &mut anstream::stdout().lock();
    print_survivors(out, &report, &mutants)?;
    session.display.print_timings(out, options.timings)?;
    if let Some(matrix) = matrix {
        let idle = matrix.tests_that_kill_nothing();
        writeln!(
            out,
            "{} of {} tests kill none of these mutants; matrix.json lists them.",
            idle.len(),
            matrix.tests.len()
        )?;
        idle.iter()
            .take(IDLE_TESTS_SHOWN)
            .try_for_each(|test| writeln!(out, "  {}", printable(test)))?;
    }
    print_summary(out, &report)?;
    if reused > 0 {
        writeln!(out, "{BOLD}Cache{BOLD:#}       {reused} verdicts reused")?;
    }
    print_location(
        out,
        &format!("{BOLD}Report{BOLD:#}     "),
        &session.out.join(crate::report::page::NAME),
        &session.display,
    )?;
    if report.mutants.iter().any(|it| it.verdict == Some(Verdict::Survived)) {
        writeln!(
            out,
            "\nNext: `peaberry explain` says why each survivor lived, and `peaberry show ID` prints one as a diff.\nWrite a test that fails on it, or accept it with a comment: // peaberry ignore OPERATOR: reason"
        )?;
    }
    Ok(conclude(&report, &options))
}

/// Also says how many verdicts came from the cache.
pub fn test_and_save(
    session: &Session,
    options: &Options,
    mutants: &Mutants,
    mut report: Report,
) -> Result<(Report, usize, Option<Matrix>)> {
    let (mut settings, cache) =
        (session.settings(options), session.cache(options, (&session.project, mutants))?);
    settings.past_killers = cache.as_ref().map(|it| it.killers.clone()).unwrap_or_default();
    let findings =
        execute::run(&session.context(mutants, &settings), 0..mutants.all.len(), cache.as_ref())?;
    report.add_findings(&findings);
    for (index, entry) in report.mutants.iter_mut().enumerate() {
        let cache = cache.as_ref().filter(|_| entry.verdict == Some(Verdict::Survived));
        if let Some(argument) = cache.and_then(|it| it.proof(index)) {
            entry.record(Diagnosis::Equivalent(argument.to_owned()));
        }
    }
    report.summarise();
    let matrix = options.matrix.then(|| Matrix::of(&report, &findings));
    publish_run(&session.out, &report, &sources::of(mutants), matrix.as_ref())?;
    Ok((report, findings.reused, matrix))
}
