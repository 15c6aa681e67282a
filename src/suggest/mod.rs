//! Writes tests that kill survivors.

mod api;
mod campaign;
mod carve;
mod check;
mod destination;
mod discretion;
mod draft;
mod jdk;
mod search;
mod suite;
mod types;
mod write;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::execute::{self, Context};
use crate::jvm::SolverCommand;
use crate::syntax::{Job, Tree};
use campaign::Campaign;

pub struct Wishes<'a> {
    /// By the mutant's index.
    pub survivors: BTreeSet<usize>,
    /// As the user gave it.
    pub dest: PathBuf,
    pub deadline: Instant,
    pub seed: u64,
    pub solver: &'a Result<SolverCommand>,
    /// The ids of the project's tests that judge nothing.
    pub left_out: Vec<String>,
    /// The files of earlier suggestions whose kills are known.
    pub known_files: HashSet<PathBuf>,
}

/// A test that has been seen to kill a mutant.
#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Suggestion {
    /// `Class#method`
    pub test: String,
    /// Relative to the project.
    pub file: String,
    /// Absent for a test that an earlier run wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

pub enum Outcome {
    Killed(Suggestion),
    Equivalent(String),
    /// Why it has no test, as a clause.
    Left(&'static str),
}

/// Takes what has been settled, whenever the files that go with it are written.
pub type Record<'a> = dyn FnMut(Vec<(usize, Outcome)>) -> Result<()> + 'a;

pub fn suggest(context: &Context, wishes: &Wishes, record: &mut Record) -> Result<()> {
    let Context { project, mutants, .. } = *context;
    if wishes.survivors.is_empty() {
        return Ok(());
    }
    context.progress.phase("Reading the project");
    let mutated: HashSet<_> = mutants.files.iter().map(|it| &it.tree.source.path).collect();
    let mut others: Vec<Tree> = Vec::new();
    for set in project.modules.iter().map(|it| &it.main) {
        others.extend(
            context.compilers.analyse(&Job::of_files(
                set,
                set.files.iter().filter(|it| !mutated.contains(it)),
            ))?,
        );
    }
    let mut waiting = wishes.survivors.clone();
    // The detected mutants are woven too: they show how far a draft gets.
    let woven = (0..mutants.all.len()).filter(|it| mutants.all[*it].ignored.is_none()).collect();
    execute::rehearse(context, woven, |troupe| {
        let module = project
            .modules
            .iter()
            .position(|it| it.tests.iter().any(|it| std::ptr::eq(it, troupe.jvm())));
        let belongs = |mutant: &usize| {
            let home = mutants.files[mutants.all[*mutant].file].module;
            troupe.roles.contains_key(mutant)
                && (Some(home) == module || project.modules[home].tests.is_empty())
        };
        let (all, own): (_, Vec<_>) = (waiting.len(), waiting.extract_if(.., belongs).collect());
        let Some(module) = module.filter(|_| !own.is_empty()) else {
            return Ok(());
        };
        let share = wishes
            .deadline
            .saturating_duration_since(Instant::now())
            .mul_f64(own.len() as f64 / all as f64);
        Campaign {
            context,
            wishes,
            module: &project.modules[module],
            deadline: Instant::now() + share,
            others: &others,
        }
        .run(troupe, own, record)
    })?;
    record(
        waiting.into_iter().map(|it| (it, Outcome::Left("no module's tests can see it"))).collect(),
    )
}
