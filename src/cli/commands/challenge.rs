//! `peaberry verify --proofs`

use std::io::Write;

use anyhow::Result;

use super::last_run::LastRun;
use crate::cli::display::printable;
use crate::cli::options::Options;
use crate::diagnose;
use crate::execute::Verdict;
use crate::fault::OUR_FAULT;
use crate::mutant::rank;
use crate::operators::Change;
use crate::syntax::BinaryOp;

/// Of the sample, this many in four are the hardest to tell from the original, while those last.
const BOUNDARIES: usize = 3;

/// Aims the prover at the mutants that tests have detected. Any proof is a false one.
pub fn challenge(mut given: Options) -> Result<u8> {
    let (sample, seed) =
        (given.sample.take().map_or(usize::MAX, usize::from), given.seed.take().unwrap_or(0));
    let LastRun { session, options, mutants, report } = LastRun::open(&given)?;
    let mut detected: Vec<_> = (0..mutants.all.len())
        .filter(|it| report.mutants[*it].verdict.is_some_and(Verdict::is_detected))
        .collect();
    detected.sort_by_cached_key(|it| rank(&mutants.all[*it].id, seed));
    let moves_boundary = |index: &&usize| {
        let mutant = &mutants.all[**index];
        let side = |op| match op {
            BinaryOp::Lt | BinaryOp::Le => Some(true),
            BinaryOp::Gt | BinaryOp::Ge => Some(false),
            _ => None,
        };
        let old = mutants.node(mutant).binary_op().filter(|it| it.is_comparison());
        matches!((old, mutant.edit.change), (Some(old), Change::Operator(new)) if side(old).zip(side(new)).map_or(side(old).or(side(new)).is_some(), |(a, b)| a == b))
    };
    let mut drawn: Vec<_> =
        detected.iter().filter(moves_boundary).take(sample / 4 * BOUNDARIES).copied().collect();
    let boundaries = drawn.len();
    let rest: Vec<_> = detected
        .iter()
        .filter(|it| !drawn.contains(it))
        .take(sample - boundaries)
        .copied()
        .collect();
    drawn.extend(rest);
    drawn.sort_unstable();
    detected.sort_unstable();
    let chosen: Vec<_> = detected.iter().map(|it| (*it, drawn.binary_search(it).is_ok())).collect();

    let (settings, solver) = (session.settings(&options), session.solver(&options)??);
    let attempts = diagnose::prove(&session.context(&mutants, &settings), solver, &chosen)?;
    session.display.clear();
    let out = &mut std::io::stdout().lock();
    for (index, argument) in &attempts {
        writeln!(
            out,
            "{}\n  is detected, but was proved equivalent: {}",
            super::list::line(&report.mutants[*index]),
            printable(argument)
        )?;
    }
    session.display.print_timings(out, options.timings)?;
    writeln!(
        out,
        "Tried to prove {} detected mutants equivalent, {} of them with the solver ({boundaries} boundary changes): {} false proofs.",
        chosen.len(),
        drawn.len(),
        attempts.len()
    )?;
    Ok(if attempts.is_empty() { 0 } else { OUR_FAULT })
}
