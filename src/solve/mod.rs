//! Java's semantics as SMT: a mutant's conditions, inputs that meet them, and proofs of equivalence.

mod floating;
mod inputs;
mod java;
mod machine;
mod oracle;
mod outside;
mod program;
mod proof;
mod search;
mod simplify;
mod site;
mod smt;
mod term;
mod unit;
mod values;

pub use oracle::Oracle;
pub use program::Program;
pub use proof::{Proof, Prover};
pub use search::{Derived, Goal, derive};
pub use site::Site;
pub use values::Input;

/// Takes SMT-LIB commands. Gives what they print, and the work that they took, in the solver's own units.
pub type Solver<'a> = dyn FnMut(&str) -> anyhow::Result<(String, u64)> + 'a;
