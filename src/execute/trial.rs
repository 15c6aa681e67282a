//! One run of some tests under one condition, as plain data.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::{Account, Trace};
use crate::bytecode::MemberId;
use crate::jvm::Death;
use crate::script::Script;
use crate::weave::PointId;

/// A test or a container that failed or was aborted.
#[derive(Deserialize, Clone, Debug)]
pub struct Mishap {
    /// The JUnit Platform's unique id.
    pub id: String,
    /// The id of the test method that it is part of, or none if it happened around the methods.
    #[serde(default)]
    pub unit: Option<String>,
    pub name: String,
    pub aborted: bool,
    /// What was thrown, then its causes.
    pub causes: Vec<String>,
    /// The same in full, where the order asks for that.
    #[serde(default)]
    pub thrown: Vec<Thrown>,
}

#[derive(Deserialize, Clone, Debug)]
pub struct Thrown {
    pub class: String,
    pub message: Option<String>,
    pub frames: Vec<String>,
}

impl Mishap {
    pub fn mentions(&self, text: &str) -> bool {
        self.causes.iter().any(|cause| cause.contains(text))
    }

    pub fn is_refused_write(&self) -> bool {
        self.mentions("AccessDeniedException") || self.mentions("Permission denied")
    }
}

/// What the probe recorded in one test method, or between two.
#[derive(Deserialize)]
pub struct Span {
    /// Its id and its name.
    pub unit: Option<(String, String)>,
    pub nanos: u64,
    pub loops: u64,
    pub recursed_deeply: bool,
    /// A hash of the static state at its end.
    pub state: i64,
    /// A number for the cached Spring context that was used last.
    pub context: Option<i64>,
    /// It comes from a survey, and is of a long test.
    #[serde(skip)]
    pub is_long: bool,
    /// Each point reached: its hits outside initialisers, its infection, and the class whose
    /// initialiser reached it. That name is empty if there were several.
    pub points: Vec<(PointId, u64, u8, Option<String>)>,
}

/// The worker's account of one [`Step`].
#[derive(Deserialize)]
pub struct Ran {
    pub tests: usize,
    pub mishaps: Vec<Mishap>,
    pub spans: Vec<Span>,
    /// JUnit's annotations on the classes, when probing.
    pub annotations: Vec<String>,
    pub account: Option<Account>,
    pub trace: Option<Trace>,
    /// The members that ran outside static initialisers only, and those that ran within one.
    pub footprint: (Vec<MemberId>, Vec<MemberId>),
    pub in_force: bool,
    pub touched_state: bool,
    pub digest: i64,
    #[serde(skip)]
    pub wrote_files: bool,
}

/// One request to the JUnit Platform.
#[derive(Default)]
pub struct Step {
    pub classes: Vec<String>,
    /// Unique ids of test methods.
    pub units: Vec<String>,
    /// Played in place of tests, unless it is empty.
    pub script: Script,
    /// The class of the first test.
    pub owner: String,
    pub loop_limit: u64,
    /// After this many iterations, a test's loops are watched for a state that repeats.
    pub unwatched_loops: u64,
    /// The promise's limit.
    pub time_limit: Duration,
    /// After this long an impatient order suspects a hang.
    pub suspicion: Duration,
}

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub enum Place {
    /// The classes that the worker has long had, with their static state put back.
    #[default]
    Warm,
    /// The same, with Spring's cached contexts closed.
    NewContexts,
    /// Newly loaded classes, in the worker's JVM.
    NewLoader,
    NewJvm,
}

/// How a mutant is put in force.
#[derive(Clone, Debug, Default)]
pub enum Armed {
    #[default]
    Nothing,
    Switch {
        site: PointId,
        point: PointId,
    },
    /// A folder with the overrides of each source set.
    Classes(PathBuf),
}

pub struct Observing {
    /// The site around which the ends of methods are followed.
    pub site: Option<PointId>,
    /// The keys of the values that are wanted in full.
    pub wanted: Vec<String>,
}

#[derive(Default)]
pub struct Order {
    pub place: Place,
    pub armed: Armed,
    pub steps: Vec<Step>,
    pub left_out: Vec<String>,
    /// A probe records, and goes on past failures.
    pub probing: bool,
    /// Whether its classes have to have run before in the same JVM.
    pub is_second_run: bool,
    /// Whether it computes for long, so that a JVM that is started for it has to optimise.
    pub is_heavy: bool,
    /// A probe that gives up the hottest sites for good, so that long tests run at full speed.
    pub is_survey: bool,
    pub wants_digest: bool,
    /// Whether failures come with their stack traces.
    pub wants_details: bool,
    pub is_traced: bool,
    pub observing: Option<Observing>,
    /// Whether running out of time is believed, rather than merely suspected.
    pub is_patient: bool,
}

impl Order {
    /// The heading under which a trial's time is counted.
    pub fn kind_of_work(&self, trial: &Trial, in_new_jvm: bool) -> &'static str {
        let is_armed = !matches!(self.armed, Armed::Nothing);
        match (trial.incidents.first().map(|it| &it.trouble), self.place) {
            _ if self.observing.is_some() => "observing",
            _ if self.probing => "probing",
            (Some(Trouble::Runaway), _) => "mutants that ran out of iterations",
            (Some(Trouble::Hung | Trouble::Overrun), _) => "mutants that ran out of time",
            (Some(Trouble::Failed(it)), _) if it.mentions("OutOfMemoryError") => {
                "mutants that ran out of memory"
            }
            (_, Place::Warm) if in_new_jvm => "first trials of replaced workers",
            _ if !is_armed => "controls, with no mutant",
            (_, Place::Warm) => "mutants in a warm worker",
            (_, Place::NewContexts) => "mutants in new Spring contexts",
            (_, Place::NewLoader) => "mutants in a new class loader",
            (_, Place::NewJvm) => "mutants in a new JVM",
        }
    }
}

#[derive(Debug)]
pub enum Trouble {
    Failed(Mishap),
    Runaway,
    /// It ran out of time while looping more than it usually does, which no state of the JVM explains.
    Overrun,
    Hung,
    Died(Death),
}

impl Trouble {
    /// The worker ends such a loop, and lives on.
    pub fn is_endless_loop(&self) -> bool {
        matches!(self, Self::Runaway | Self::Overrun)
    }
}

#[derive(Debug)]
pub struct Incident {
    pub step: usize,
    /// The unique id of the test method that was running.
    pub unit: Option<String>,
    pub trouble: Trouble,
}

#[derive(Default)]
pub struct Trial {
    pub ran: Vec<Ran>,
    /// Empty if all tests passed.
    pub incidents: Vec<Incident>,
    /// A hash of the files that the tests left changed, or zero.
    pub files: u64,
    /// It left a mark that restoring cannot remove, which other tests might have noticed.
    pub left_mark: bool,
    pub networked: bool,
    /// The JVM was lost during a step.
    pub is_cut_short: bool,
    /// Without the start of its JVM.
    pub took: Duration,
}

impl Trial {
    /// Adds a later trial of the same order.
    pub fn extend(&mut self, later: Self) {
        self.ran.extend(later.ran);
        self.incidents.extend(later.incidents);
        self.files ^= later.files;
        self.left_mark |= later.left_mark;
        self.took += later.took;
        self.networked |= later.networked;
        self.is_cut_short |= later.is_cut_short;
    }

    pub fn passed(&self) -> bool {
        self.incidents.is_empty()
    }
}

/// The project's code that some trials ran.
#[derive(Default)]
pub struct Footprint {
    pub entered: HashSet<MemberId>,
    /// What static initialisers ran lasts, and later trials in that JVM depend on it too.
    pub lasting: HashSet<MemberId>,
    /// A JVM was lost before it could tell, or some classes had no hooks.
    pub has_gaps: bool,
    pub left_warm_worker: bool,
}

impl Footprint {
    pub fn add(&mut self, order: &Order, trial: &Trial) {
        for (entered, lasting) in trial.ran.iter().map(|it| &it.footprint) {
            self.entered.extend(entered);
            self.lasting.extend(lasting);
        }
        self.has_gaps |= trial.is_cut_short || matches!(order.armed, Armed::Classes(_));
        self.left_warm_worker |= order.place != Place::Warm;
    }
}
