//! `peaberry run`

use std::io::Write;

use anyhow::Result;

use crate::cli::display::{self, BOLD, printable};
use crate::cli::options::Options;
use crate::cli::session::{Session, wanted};
use crate::cli::summary::{gate, print_location, print_summary};
use crate::cli::survivors::print_survivors;
use crate::execute::{self, Findings, Verdict};
use crate::fault::OUR_FAULT;
use crate::mutant::Mutants;
use crate::report::{Report, explain, matrix, publish, sources};

const IDLE_TESTS_SHOWN: usize = 10;

pub fn run(options: Options) -> Result<u8> {
    let options = options.resolve()?;
    let wanted = wanted(&options)?;
    let session = Session::open(&options, true)?;
    let mutants = session.mutants(&wanted)?;
    let (report, findings) = test_and_save(&session, &options, &mutants)?;
    session.display.clear();

    let out = &mut anstream::stdout().lock();
    print_survivors(out, &report, &mutants)?;
    session.display.print_timings(out, options.timings)?;
    if options.matrix {
        let idle = matrix::tests_that_kill_nothing(&findings);
        writeln!(
            out,
            "{} of {} tests kill none of these mutants; matrix.json lists them.",
            idle.len(),
            findings.tests.len()
        )?;
        idle.iter()
            .take(IDLE_TESTS_SHOWN)
            .try_for_each(|test| writeln!(out, "  {}", printable(test)))?;
    }
    print_summary(out, &report)?;
    print_location(
        out,
        &format!("{BOLD}Report{BOLD:#}     "),
        &session.out.join("report.json"),
        &session.display,
    )?;
    let having = |verdict| report.mutants.iter().filter(move |it| it.verdict == Some(verdict));
    if having(Verdict::Survived).next().is_some() {
        writeln!(
            out,
            "\nNext: `peaberry explain` says why each survivor lived, and `peaberry show ID` prints one as a diff.\nWrite a test that fails on it, or accept it with a comment: // peaberry ignore OPERATOR: reason"
        )?;
    }
    for entry in having(Verdict::Error) {
        display::error(&format!(
            "mutant {} at {}:{} has no verdict: {}",
            entry.id,
            entry.file,
            entry.line,
            entry.reason.as_deref().unwrap_or_default()
        ));
    }
    Ok(if having(Verdict::Error).next().is_some() { OUR_FAULT } else { gate(&report, &options) })
}

pub fn test_and_save(
    session: &Session,
    options: &Options,
    mutants: &Mutants,
) -> Result<(Report, Findings)> {
    let mut settings = session.settings(options);
    if !options.no_cache {
        let entries =
            Report::load(&session.out).unwrap_or_default().unwrap_or_default().mutants.into_iter();
        settings.past_killers =
            entries.filter_map(|it| Some((it.id, it.killed_by?.pop()?))).collect();
    }
    let mut report = Report::listing(mutants, options.recorded());
    report.fingerprint = session.project.fingerprint();
    let findings = execute::run(&session.context(mutants, &settings))?;
    report.add_findings(&findings);
    publish(&session.out, &report, &sources::of(mutants))?;
    // An earlier write-up would not match the new report.
    let _ = std::fs::remove_file(session.out.join(explain::NAME));
    if options.matrix {
        matrix::save(&session.out, &report, &findings)?;
    } else {
        matrix::remove(&session.out);
    }
    Ok((report, findings))
}
