//! Hands mutants to the solver, on as many threads as there are workers.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use std::time::Instant;

use anyhow::{Result, anyhow};

use crate::execute::Context;
use crate::jvm::{SolverCommand, SolverProcess};
use crate::mutant::Mutant;
use crate::parallel::{Queue, on_threads};
use crate::solve::{self, Derived, Goal, Oracle, Program, Proof, Prover, Site};
use crate::syntax::{Contents, Job, Node, Tree, outermost};
use crate::weave::is_weavable;

/// Neighbours share their loops' invariants, but one hard method must not keep the other threads waiting.
const LONGEST_SHIFT: usize = 12;

/// What is asked about one mutant.
#[derive(Clone, Copy)]
pub struct Question {
    pub mutant: usize,
    pub wants_proof: bool,
    pub goal: Option<Goal>,
    pub may_use_solver: bool,
    /// After this, the question gets no answer.
    pub deadline: Option<Instant>,
}

pub enum Solution {
    Proved(Proof),
    Open(Box<Derived>),
}

fn stopped(why: &str) -> Solution {
    Solution::Open(Box::new(Derived { obstacle: Some(why.to_owned()), ..Derived::default() }))
}

/// The trees of the files that the mutated ones use, directly or not, and that have no mutants.
pub fn neighbours(context: &Context) -> Result<Vec<Tree>> {
    let mut trees: Vec<Tree> = Vec::new();
    let mut seen: HashSet<_> =
        context.mutants.files.iter().map(|it| &it.tree.source.path).collect();
    let file_name =
        |node: Node| Some(format!("{}.java", outermost(node.symbol()?.class.rsplit('.').next()?)));
    let mut wanted: HashSet<_> =
        context.mutants.files.iter().flat_map(|it| it.tree.nodes()).filter_map(file_name).collect();
    while !wanted.is_empty() {
        let known = trees.len();
        for set in context.project.modules.iter().map(|it| &it.main) {
            let files = set.files.iter().filter(|it| {
                it.file_name().and_then(|it| it.to_str()).is_some_and(|it| wanted.contains(it))
                    && seen.insert(it)
            });
            trees.extend(context.compilers.analyse(&Job::of_files(set, files))?);
        }
        wanted = trees[known..].iter().flat_map(Tree::nodes).filter_map(file_name).collect();
    }
    Ok(trees)
}

/// With no solver, it finds the proofs that need none.
pub fn solve(
    context: &Context,
    program: &Program,
    solver: &Result<SolverCommand>,
    questions: &[Question],
) -> Result<BTreeMap<usize, Solution>> {
    context.progress.count("Solving", questions.len());
    let member = |it: &Question| {
        let mutant = &context.mutants.all[it.mutant];
        (mutant.file, context.mutants.node(mutant).member().id)
    };
    let queue = Queue::new(
        questions.chunk_by(|a, b| member(a) == member(b)).flat_map(|it| it.chunks(LONGEST_SHIFT)),
    );
    let has_warned = AtomicBool::new(false);
    let warn = |error: &anyhow::Error| {
        if !has_warned.swap(true, Ordering::Relaxed) {
            context.progress.warn(&format!("some inputs, conditions and proofs will be missing. Name another solver with --solver, such as `z3 -in`. The cause: {error:#}"));
        }
    };
    let start = || SolverProcess::start(solver.as_ref().map_err(|error| anyhow!("{error:#}"))?);
    on_threads(vec![(); context.settings.jobs.min(questions.len())], |()| {
        let (mut prover, mut process, mut can_start) = (Prover::new(program), None, true);
        let mut solve_one = |question: &Question| {
            if question.may_use_solver && process.is_none() && can_start {
                process = start().inspect_err(warn).ok();
                can_start = process.is_some();
            }
            let started = Instant::now();
            let mut ask = process
                .as_mut()
                .filter(|_| question.may_use_solver)
                .map(|it: &mut SolverProcess| |commands: &str| it.ask(commands));
            let oracle = &mut Oracle::new(ask.as_mut().map(|it| it as _));
            let solution = answer(context, (program, &mut prover), *question, oracle)
                .inspect_err(warn)
                .unwrap_or_else(|_| {
                    process = None;
                    stopped("it crashed")
                });
            context.progress.spent("solving", started.elapsed());
            context.progress.step();
            (question.mutant, solution)
        };
        let is_in_time = |it: &&Question| it.deadline.is_none_or(|it| it >= Instant::now());
        queue.serve(|shift| Ok(Vec::from_iter(shift.iter().filter(is_in_time).map(&mut solve_one))))
    })?;
    Ok(queue.into_results().into_iter().flatten().collect())
}

fn answer(
    context: &Context,
    (program, prover): (&Program, &mut Prover),
    question: Question,
    oracle: &mut Oracle,
) -> Result<Solution> {
    let mutant = &context.mutants.all[question.mutant];
    let node = context.mutants.node(mutant);
    let direct = Site::of_change(node, &mutant.edit).filter(|_| is_weavable(node, &mutant.edit));
    let edited = direct.is_none().then(|| edited_tree(context, mutant)).flatten();
    let Some(site) = direct.or_else(|| Site::of_trees(node.tree, edited.as_ref()?)) else {
        return Ok(stopped("the change is not within one piece of code that is executed"));
    };
    if question.wants_proof
        && let Some(proof) = prover.prove(&site, oracle)?
    {
        return Ok(Solution::Proved(proof));
    }
    Ok(match question.goal.filter(|_| oracle.has_solver()) {
        Some(goal) => Solution::Open(Box::new(solve::derive(program, &site, goal, oracle)?)),
        None => stopped("it is not available"),
    })
}

fn edited_tree(context: &Context, mutant: &Mutant) -> Option<Tree> {
    let file = &context.mutants.files[mutant.file];
    let (source, set) = (&file.tree.source, &context.project.modules[file.module].main);
    let text = source.edited(&mutant.edit.span, &mutant.edit.text);
    let job = Job::of_files(set, [&source.path]).with_edit(&source.path, Contents::Text(&text));
    context.compilers.analyse(&job).ok()?.pop()
}
