//! Mutation operators: a node goes in, edits come out. Each has a file, which also documents it.

mod default;
mod edit;
mod faults;
mod pit;
mod rewrite;
mod selection;
mod textbook;

use crate::syntax::Node;

pub use edit::{Alternative, Change, Edit, Function, Side};
pub use selection::{Selection, Set};

pub struct Operator {
    pub name: &'static str,
    pub sets: &'static [Set],
    /// Whether, as one of `faults`, it may cut a data dependency.
    pub strong: bool,
    pub summary: &'static str,
    /// Statements of a method with the signature [`EXAMPLE_METHOD`].
    pub example: &'static str,
    /// All that it makes of the example.
    pub mutants: &'static [&'static str],
    mutate: fn(Node) -> Option<Vec<Edit>>,
}

pub const EXAMPLE_METHOD: &str =
    "int f(int a, int b, double x, boolean p, boolean q, StringBuilder text)";

impl Operator {
    pub fn edits(&self, node: Node) -> Vec<Edit> {
        (self.mutate)(node).unwrap_or_default()
    }
}

pub fn all() -> impl Iterator<Item = &'static Operator> {
    [textbook::OPERATORS, faults::OPERATORS, pit::OPERATORS, default::OPERATORS]
        .into_iter()
        .flatten()
        .copied()
}
