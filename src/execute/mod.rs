//! Runs tests against mutants: the baseline, the workers, and the verdicts.

mod aftermath;
mod audition;
mod baseline;
mod case;
mod contexts;
mod engine;
mod findings;
mod fresh;
mod hearing;
mod judge;
mod knowledge;
mod launch;
mod module_path;
mod observe;
mod plain;
mod plan;
mod player;
mod pool;
mod reach;
mod record;
mod rehearsal;
mod reuse;
mod starvation;
mod station;
mod suite;
mod survey;
mod trace;
mod trial;
mod verdict;
mod verify;
mod warm;
mod worker;

use std::path::PathBuf;
use std::time::Duration;

use crate::jvm::Helpers;
use crate::mutant::{Mutant, Mutants};
use crate::progress::Progress;
use crate::project::{Project, TestJvm};
use crate::syntax::Compilers;
use crate::weave::Builder;
use crate::workspace::{Master, Scratch};

pub use audition::Audition;
pub use findings::{Findings, Tests, run, tests};
pub use observe::{Account, Detail, Exit, Lab, Test, observe};
pub use reach::reached_by;
pub use record::{Ending, Failure, Record, Recording};
pub use rehearsal::{Actor, Cue, Depth, Performance, Role, Sight, Take, Troupe, rehearse};
pub use trace::{Trace, TracePair, trace};
pub use verdict::{LeftOut, Outcome, Stage, Verdict};
pub use verify::replay;

/// All that a run works with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub project: &'a Project,
    pub mutants: &'a Mutants,
    pub compilers: &'a Compilers,
    pub helpers: &'a Helpers,
    pub scratch: &'a Scratch,
    pub progress: &'a dyn Progress,
    pub settings: &'a Settings,
}

#[derive(Default, Clone)]
pub struct Settings {
    pub jobs: usize,
    pub matrix: bool,
    pub skip_failing_tests: bool,
    /// Folders outside their own that tests may write to.
    pub writable: Vec<PathBuf>,
    /// Peaberry's own folders, which are no part of the project.
    pub own_folders: Vec<PathBuf>,
    /// A seed for the order of mutants, on which no verdict may depend.
    pub shuffle: Option<u64>,
    /// For a mutant's id, the test that killed it last time. It is only tried first.
    pub past_killers: std::collections::HashMap<String, String>,
}

impl Context<'_> {
    /// Tells whether the tests could notice a mutant.
    fn sight_of(&self, jvm: &TestJvm) -> impl Fn(&Mutant) -> bool {
        let seen = self.project.modules_seen_by(jvm);
        move |mutant| seen[self.mutants.files[mutant.file].module]
    }

    pub fn builder(&self) -> Builder<'_> {
        let Self { project, mutants, compilers, helpers, scratch, .. } = *self;
        Builder { project, mutants, compilers, helpers, scratch }
    }

    fn copy_project(&self) -> anyhow::Result<Master> {
        Master::copy(self.project, self.scratch, &self.settings.own_folders)
    }
}

/// The promise's definition of a timeout.
fn time_limit(usual: Duration) -> Duration {
    10 * usual + Duration::from_secs(5)
}
