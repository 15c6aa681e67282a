//! Mutation testing for Java. `docs/architecture.md` is the map of these modules.

pub mod cli;
pub mod operators;
pub mod report;

mod bytecode;
mod cache;
mod changes;
mod diagnose;
mod execute;
mod fault;
mod init;
mod inject;
mod jvm;
mod mutant;
mod parallel;
mod progress;
mod project;
mod script;
mod solve;
mod suggest;
mod syntax;
mod system;
mod weave;
mod workspace;
