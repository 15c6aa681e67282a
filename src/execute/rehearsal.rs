//! Plays scripts in the workers, with mutants and without: the other end of `peaberry.worker.Rehearsal`.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Context;
use super::case::Case;
use super::engine::{Errand, for_each_suite};
use super::judge::Judge;
use super::pool::{Pool, Work};
use super::trial::{Armed, Place};
use crate::jvm::Request;
use crate::project::TestJvm;
use crate::script::Script;
use crate::weave::{Infection, Placement, Point, PointId};

/// Loops have a budget of their own, so this is for a script that blocks, or computes in the JDK.
const PATIENCE: Duration = Duration::from_secs(3);
const PATIENCE_FOR_CLASSES: Duration = Duration::from_secs(300);

/// What one assertion can say of a value. Types go by their binary names.
#[derive(Deserialize, Clone, PartialEq, Debug)]
#[serde(rename_all = "lowercase")]
pub enum Sight {
    Null,
    Text(Vec<u16>),
    /// The class of a box, and its bits.
    Boxed(String, i64),
    /// A `BigInteger` or a `BigDecimal`.
    Number(String, String),
    Enum(String, String),
    Class(String),
    List(Vec<Sight>),
    Array(String, Vec<Sight>),
    /// The very object that the call was given at this position, where a receiver comes first.
    Input(usize),
    /// Its class, if that has a name.
    Object(String),
    /// Its classes, its message, and whether the project's own code threw it.
    Thrown(Vec<String>, Box<Sight>, bool),
}

/// One run of a script.
#[derive(Deserialize)]
pub struct Take {
    pub ran_away: bool,
    pub threw: bool,
    /// How many instructions ran, counting one that threw. Fewer than all show a value that did not fit.
    pub length: usize,
    /// Hashes of the sights, and of all that the values hold.
    pub visible: i64,
    pub state: i64,
    pub leaves_static_state: bool,
    /// These two are only there with [`Depth::Detailed`].
    pub sights: Vec<Sight>,
    pub depends_on_hash_order: Vec<bool>,
}

#[derive(Deserialize)]
pub struct Performance {
    /// Without a mutant, and then with each of the cue's.
    pub takes: Vec<Take>,
    /// Each point reached, with its hits and its infection.
    pub points: Vec<(PointId, u64, u8, Option<String>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Hashes,
    Probed,
    Detailed,
}

pub struct Cue {
    pub script: Script,
    pub depth: Depth,
    /// All are warm.
    pub mutants: Vec<Role>,
}

/// How a mutant takes part.
#[derive(Clone, Copy)]
pub struct Role {
    pub mutant: usize,
    placement: Placement,
    /// Whether a switch puts it in force. The others need newly loaded classes.
    pub is_warm: bool,
}

impl Role {
    /// The point that tells of it, and what reaching that shows by itself.
    pub fn point(self) -> (Option<PointId>, Infection) {
        self.placement.point()
    }
}

/// The workers of one build and one module's tests.
pub struct Troupe<'p, 'a> {
    pool: &'p mut Pool<'a>,
    pub roles: BTreeMap<usize, Role>,
    cases: Mutex<HashMap<usize, Arc<Case>>>,
}

pub struct Actor<'j, 'a, 'p> {
    judge: &'j mut Judge<'a, 'p>,
    cases: &'j Mutex<HashMap<usize, Arc<Case>>>,
}

impl<'a> Troupe<'_, 'a> {
    pub fn jvm(&self) -> &'a TestJvm {
        self.pool.floor.blueprint.launch.jvm
    }

    /// Whether the build runs a test, given as `Class#method`.
    pub fn runs(&self, test: &str) -> bool {
        self.pool.suite.named(test).is_some()
    }

    pub fn points(&self) -> &'a [Point] {
        &self.pool.floor.blueprint.layout.points
    }

    /// The results come in the items' order.
    pub fn map<I: Sync, T: Send>(
        &mut self,
        items: &[I],
        job: impl Fn(&mut Actor, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let cases = &self.cases;
        self.pool.map(items, |judge, item| job(&mut Actor { judge, cases }, item))
    }
}

impl Actor<'_, '_, '_> {
    /// What `peaberry.worker.Catalogue` says of some classes.
    pub fn describe<T: DeserializeOwned>(&mut self, classes: &[&str]) -> Result<T> {
        let request = [Request::default().word("describe").list(classes)];
        let mut replies = self.judge.station.converse(
            (Place::Warm, &Armed::Nothing),
            &request,
            PATIENCE_FOR_CLASSES,
        )?;
        replies.pop().flatten().context("a test JVM stopped while it listed the project's classes")
    }

    /// None for a script that hangs or ends the JVM.
    pub fn play(&mut self, cues: &[Cue]) -> Result<Vec<Option<Performance>>> {
        self.perform((Place::Warm, &Armed::Nothing), cues)
    }

    /// Each script without one mutant and with it.
    pub fn compare(
        &mut self,
        role: Role,
        scripts: Vec<Script>,
        depth: Depth,
    ) -> Result<Vec<Option<[Take; 2]>>> {
        let cue =
            |script| Cue { script, depth, mutants: Vec::from_iter(role.is_warm.then_some(role)) };
        let cues: Vec<_> = scripts.into_iter().map(cue).collect();
        let mut performances = self.play(&cues)?;
        if !role.is_warm {
            let case = self.case(role)?;
            for (original, mutated) in
                performances.iter_mut().zip(self.perform((Place::NewLoader, &case.armed), &cues)?)
            {
                original
                    .iter_mut()
                    .zip(mutated)
                    .for_each(|(original, mutated)| original.takes.extend(mutated.takes));
            }
        }
        Ok(performances.into_iter().map(|it| it?.takes.try_into().ok()).collect())
    }

    fn case(&self, role: Role) -> Result<Arc<Case>> {
        let cases = || self.cases.lock().expect("no holder panics");
        if let Some(known) = cases().get(&role.mutant) {
            return Ok(Arc::clone(known));
        }
        let mut case = self.judge.open_case(role.mutant, role.placement);
        self.judge.arm_anyway(&mut case, role.mutant, role.placement)?;
        Ok(Arc::clone(cases().entry(role.mutant).or_insert(Arc::new(case))))
    }

    fn perform(&mut self, how: (Place, &Armed), cues: &[Cue]) -> Result<Vec<Option<Performance>>> {
        let request = |cue: &Cue| {
            let request = cue.script.encode(Request::default().word("rehearse"));
            let request = request
                .word(cue.depth == Depth::Probed)
                .word(cue.depth == Depth::Detailed)
                .word(cue.mutants.len());
            let switches = cue
                .mutants
                .iter()
                .flat_map(|it| it.placement.marker().into_iter().chain(it.point().0));
            switches.fold(request, Request::word)
        };
        self.judge.station.converse(how, &cues.iter().map(request).collect::<Vec<_>>(), PATIENCE)
    }
}

/// Weaves the mutants, and hands over the workers of each module's tests in turn.
pub fn rehearse(
    context: &Context,
    woven: Vec<usize>,
    work: impl FnMut(&mut Troupe) -> Result<()>,
) -> Result<()> {
    for_each_suite(context, woven, None, &mut Rehearsal(work))
}

struct Rehearsal<F>(F);

impl<F: FnMut(&mut Troupe) -> Result<()>> Errand for Rehearsal<F> {
    fn run(&mut self, pool: &mut Pool, work: Work) -> Result<()> {
        let role = |(mutant, placement)| {
            let is_warm =
                matches!(placement, Placement::Woven { point, .. } if !pool.suite.runs_once[point]);
            (mutant, Role { mutant, placement, is_warm })
        };
        let roles = work.into_iter().map(role).collect();
        self.0(&mut Troupe { pool, roles, cases: Mutex::default() })
    }
}
