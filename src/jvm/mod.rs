//! Finding, starting, confining and talking to JVMs.

mod argument_file;
mod helpers;
mod jdk;
mod process;
mod request;
mod solver;

pub use crate::system::confinement_is_enforced;
pub use helpers::{Helper, Helpers};
pub use jdk::{Jdk, QUICK_START, join_paths};
pub use process::{Death, Group, Process, Silence, stop_all_and_exit};
pub use request::Request;
pub use solver::{SolverCommand, SolverProcess, Z3};
