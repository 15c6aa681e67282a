//! Finds where each mutant stopped on its way from being reached to being revealed, or that it is equivalent.

mod argument;
mod compare;
mod conditions;
mod explanation;
mod replay;
mod secrets;
mod solving;
mod specification;
mod study;

use std::collections::BTreeMap;

use anyhow::Result;

use crate::execute::{self, Context, Stage};
use crate::jvm::{SolverCommand, SolverProcess};
use crate::solve::{Goal, Program};
pub use argument::of as argument;
pub use secrets::Secrets;
pub use solving::{Question, Solution, solve};

pub use explanation::{Contrast, Difference, Explanation, Loss, Row};
pub use specification::{Specification, Values};

pub enum Diagnosis {
    /// With the argument.
    Equivalent(String),
    Open {
        /// None if it was detected.
        stage: Option<Stage>,
        specification: Box<Specification>,
        explanation: Box<Explanation>,
    },
}

/// Mutants go by their index, and each survivor comes with the stage that the run gave it.
pub fn explain(
    context: &Context,
    solver: &Result<SolverCommand>,
    chosen: &BTreeMap<usize, Option<Stage>>,
) -> Result<BTreeMap<usize, Diagnosis>> {
    let ask = |(mutant, stage): (&usize, &Option<Stage>)| Question {
        mutant: *mutant,
        wants_proof: stage.is_some(),
        goal: Some(Goal::Specification),
        may_use_solver: true,
        deadline: None,
    };
    let (mut diagnoses, mut open) = (BTreeMap::new(), BTreeMap::new());
    for (index, solution) in answers(context, solver, &chosen.iter().map(ask).collect::<Vec<_>>())?
    {
        match solution {
            Solution::Proved(proof) => {
                _ = diagnoses.insert(
                    index,
                    Diagnosis::Equivalent(argument::of(context.mutants, index, &proof)),
                )
            }
            Solution::Open(derived) => _ = open.insert(index, derived),
        }
    }
    if open.is_empty() {
        return Ok(diagnoses);
    }
    context.progress.phase("Putting observers in the tests");
    let (tests, secrets) = (context.builder().observed_tests()?, Secrets::of(context.project));
    let mut seen: BTreeMap<usize, (Explanation, replay::Confirmed)> = BTreeMap::new();
    let look = |lab: &mut execute::Lab| {
        Ok((study::study(lab, &tests)?, replay::replay(lab, &open[&lab.mutant])?))
    };
    for (index, (found, confirmed)) in
        execute::observe(context, open.keys().copied().collect(), &tests, look)?
    {
        let (explanation, all) = seen.entry(index).or_default();
        explanation.merge(found);
        all.weak |= confirmed.weak;
        all.strong = all.strong.take().or(confirmed.strong);
    }
    for (index, derived) in open {
        let (mut explanation, mut confirmed) = seen.remove(&index).unwrap_or_default();
        let contrasts = explanation
            .difference
            .iter_mut()
            .map(|it| &mut it.contrast)
            .chain(&mut confirmed.strong);
        contrasts.for_each(|it| secrets.fit_for_a_report(it));
        let stage = chosen[&index].map(|stage| explanation.refine(stage));
        let mutant = &context.mutants.all[index];
        let specification =
            Specification::new(context.mutants.node(mutant), &mutant.edit, *derived, confirmed);
        diagnoses.insert(
            index,
            Diagnosis::Open {
                stage,
                specification: specification.into(),
                explanation: explanation.into(),
            },
        );
    }
    Ok(diagnoses)
}

/// The arguments for those that it proves equivalent. Each mutant comes with whether the solver may help.
pub fn prove(
    context: &Context,
    solver: SolverCommand,
    chosen: &[(usize, bool)],
) -> Result<BTreeMap<usize, String>> {
    let ask = |&(mutant, may_use_solver): &(usize, bool)| Question {
        mutant,
        wants_proof: true,
        goal: None,
        may_use_solver,
        deadline: None,
    };
    // A solver that does not start would pass any check.
    SolverProcess::start(&solver)?;
    let solutions = answers(context, &Ok(solver), &chosen.iter().map(ask).collect::<Vec<_>>())?;
    let argument = |(index, solution)| match solution {
        Solution::Proved(proof) => Some((index, argument::of(context.mutants, index, &proof))),
        Solution::Open(_) => None,
    };
    Ok(solutions.into_iter().filter_map(argument).collect())
}

fn answers(
    context: &Context,
    solver: &Result<SolverCommand>,
    questions: &[Question],
) -> Result<BTreeMap<usize, Solution>> {
    let neighbours = solving::neighbours(context)?;
    let program = Program::new(context.mutants.files.iter().map(|it| &it.tree).chain(&neighbours));
    solving::solve(context, &program, solver, questions)
}
