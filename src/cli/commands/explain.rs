//! `peaberry explain`

use std::io::Write;

use anyhow::Result;

use super::last_run::LastRun;
use crate::cli::display::{BOLD, printable};
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::cli::summary::{gate, print_location, print_summary};
use crate::cli::survivors::{SHOWN, excerpt};
use crate::diagnose;
use crate::execute::Verdict;
use crate::mutant::{HANDWRITTEN, Mutant, Mutants};
use crate::report::wording::{advice, brief_specification, finding};
use crate::report::{Entry, Report, explain, patch, publish, sources};

pub fn explain(given: Options, ids: &[String], all: bool) -> Result<u8> {
    let LastRun { session, options, mutants, mut report } = LastRun::open(&given)?;
    let named = report.ids_starting_with(ids)?;
    let is_chosen = |it: &Entry| match it.verdict {
        None | Some(Verdict::Ignored | Verdict::Error) => false,
        _ if !ids.is_empty() => named.contains(&it.id),
        verdict => {
            all || matches!(verdict, Some(Verdict::Survived | Verdict::Equivalent))
                || it.operators.iter().any(|it| it == HANDWRITTEN)
        }
    };
    let chosen: Vec<_> =
        (0..report.mutants.len()).filter(|it| is_chosen(&report.mutants[*it])).collect();
    let settings = session.settings(&options);
    let stages = chosen.iter().map(|it| (*it, report.mutants[*it].stage));
    // A proof is not looked for again.
    let open =
        stages.filter(|it| report.mutants[it.0].verdict != Some(Verdict::Equivalent)).collect();
    for (index, diagnosis) in
        diagnose::explain(&session.context(&mutants, &settings), &session.solver(&options)?, &open)?
    {
        report.mutants[index].record(diagnosis);
    }
    report.summarise();
    write_up((&session, &options), &report, &mutants, &chosen)?;
    session.display.clear();

    let out = &mut anstream::stdout().lock();
    let quote = |text: &str| format!("`{}`", printable(text));
    for index in chosen.iter().take(SHOWN) {
        let entry = &report.mutants[*index];
        let notes = [finding(entry, &quote)]
            .into_iter()
            .chain(brief_specification(entry, &quote))
            .chain(advice(entry, &quote));
        writeln!(out, "{}\n", excerpt(entry, &mutants.all[*index], &mutants, notes.collect()))?;
    }
    if chosen.len() > SHOWN {
        writeln!(out, "{} more are explained in {}.\n", chosen.len() - SHOWN, explain::NAME)?;
    }
    session.display.print_timings(out, options.timings)?;
    print_summary(out, &report)?;
    print_write_up(out, &session)?;
    Ok(gate(&report, &options))
}

pub fn print_write_up(out: &mut dyn Write, session: &Session) -> std::io::Result<()> {
    print_location(
        out,
        &format!("{BOLD}Write-up{BOLD:#}   "),
        &session.out.join(explain::NAME),
        &session.display,
    )
}

/// Also brings the other reports up to date, and keeps the proofs.
pub fn write_up(
    (session, options): (&Session, &Options),
    report: &Report,
    mutants: &Mutants,
    chosen: &[usize],
) -> Result<()> {
    let proved =
        report.mutants.iter().enumerate().filter(|it| it.1.verdict == Some(Verdict::Equivalent));
    if let Some(cache) = session.cache(options, (&session.project, mutants))? {
        cache.keep_proofs(proved.filter_map(|(index, it)| Some((index, it.reason.clone()?))));
    }
    publish(&session.out, report, &sources::of(mutants))?;
    let explained: Vec<_> =
        chosen.iter().map(|it| (&report.mutants[*it], diff(mutants, &mutants.all[*it]))).collect();
    explain::save(&session.out, report, &explained)
}

fn diff(mutants: &Mutants, mutant: &Mutant) -> String {
    let source = &mutants.files[mutant.file].tree.source;
    let hunks = patch::hunks(
        source.text.as_bytes(),
        source.edited(&mutant.edit.span, &mutant.edit.text).as_bytes(),
    );
    String::from_utf8_lossy(&hunks).lines().map(|it| format!("{it}\n")).collect()
}
