//! Mutation testing for Java. `docs/architecture.md` is the map of these modules.

pub mod cli;
pub mod operators;
pub mod report;

mod diagnose;
mod execute;
mod fault;
mod jvm;
mod mutant;
mod progress;
mod project;
mod script;
mod solve;
mod suggest;
mod syntax;
mod weave;
mod workspace;
