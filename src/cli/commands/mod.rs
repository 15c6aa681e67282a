//! One file for each command.

mod challenge;
mod completions;
mod explain;
mod init;
mod inject;
mod last_run;
mod list;
mod man;
mod merge;
mod operators;
mod run;
mod show;
mod suggest;
mod verify;

pub(super) use challenge::challenge;
pub(super) use completions::completions;
pub(super) use explain::explain;
pub(super) use init::init;
pub(super) use inject::{checkout, inject};
pub(super) use list::list;
pub(super) use man::man;
pub(super) use merge::merge;
pub(super) use operators::operators;
pub(super) use run::run;
pub(super) use show::show;
pub(super) use suggest::suggest;
pub(super) use verify::verify;
