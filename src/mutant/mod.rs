//! From a project to its list of mutants: where to look, which edits compile, and their ids.

mod accept;
mod check;
mod collect;
mod dependents;
mod doubt;
mod handwritten;
mod id;
mod noise;
mod scope;
mod target;

use anyhow::Result;

use crate::fault::{did_you_mean, usage};
use crate::operators::Edit;
use crate::syntax::{Node, Tree};

pub use collect::{Wanted, collect, rank};
pub use dependents::compile_alone;
pub use scope::NotMutated;
pub use target::Patterns;

/// The name that hand-written mutants have in place of an operator's.
pub const HANDWRITTEN: &str = "hand-written";

pub struct File {
    pub module: usize,
    pub module_name: String,
    /// Relative to the project.
    pub name: String,
    pub tree: Tree,
}

pub struct Mutant {
    pub id: String,
    pub file: usize,
    pub edit: Edit,
    pub operators: Vec<&'static str>,
    pub strong: bool,
    /// Why it is not to be tested.
    pub ignored: Option<String>,
}

pub struct Mutants {
    pub files: Vec<File>,
    /// In the order of the source.
    pub all: Vec<Mutant>,
    /// How many mutants these were drawn from, if they are a sample.
    pub population: Option<usize>,
    /// Whether they are a shard or those of a change, and so may well be none.
    pub is_a_part: bool,
    pub not_mutated: Vec<NotMutated>,
}

impl Mutants {
    /// Keeps those whose index `is_kept` accepts.
    pub fn narrow(&mut self, is_kept: impl Fn(usize) -> bool) {
        let all = std::mem::take(&mut self.all).into_iter().enumerate();
        self.all = all.filter(|it| is_kept(it.0)).map(|it| it.1).collect();
        self.is_a_part = true;
    }

    pub fn node(&self, mutant: &Mutant) -> Node<'_> {
        self.files[mutant.file].tree.node(mutant.edit.node)
    }
}

/// The one id that starts with a prefix.
pub fn find_id<'a>(
    prefix: &str,
    ids: impl Iterator<Item = &'a str> + Clone,
) -> Result<Option<&'a str>> {
    let found: Vec<_> = ids.filter(|id| id.starts_with(&prefix.to_lowercase())).take(6).collect();
    match found[..] {
        [] => Ok(None),
        [id] => Ok(Some(id)),
        _ => Err(usage!(
            "more than one id starts with `{prefix}`, such as {}. Give more of it",
            found.join(", ")
        )),
    }
}

pub fn unknown_id<'a>(prefix: &str, ids: impl Iterator<Item = &'a str>) -> anyhow::Error {
    usage!(
        "no mutant has an id that starts with `{prefix}`.{} `peaberry list` shows the ids",
        did_you_mean(prefix, ids)
    )
}
