//! The workers of one build and one module's tests, and how mutants are shared among them.

use std::collections::{BTreeSet, VecDeque};
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use anyhow::Result;

use super::Context;
use super::baseline::{self, Baseline};
use super::judge::Judge;
use super::knowledge::{Knowledge, Standing};
use super::station::{Floor, Parked};
use super::suite::Suite;
use crate::parallel::{Queue, on_threads};
use crate::weave::Placement;
use crate::workspace::{Master, Sandbox};

/// Short enough that the workers finish together.
const LONGEST_SHIFT: usize = 8;

const IDLE: &str = "idle workers";

/// Mutants by their index.
pub type Work = Vec<(usize, Placement)>;

/// A job's result, or what is left of the job for when all others have had their first turn.
pub enum Turn<T, L> {
    Done(T),
    Later(L),
}

pub struct Pool<'a> {
    pub context: &'a Context<'a>,
    pub floor: &'a Floor<'a>,
    pub master: &'a Master,
    pub suite: Suite,
    /// The project's files that the unmutated tests opened.
    pub opened: BTreeSet<PathBuf>,
    knowledge: Mutex<Knowledge>,
    stations: Vec<Parked<'a>>,
}

impl<'a> Pool<'a> {
    /// Runs the tests with no mutant, while the other workers start.
    pub fn open(
        context: &'a Context<'a>,
        floor: &'a Floor<'a>,
        master: &'a Master,
        mutants: usize,
    ) -> Result<Self> {
        let mut pool = Self {
            context,
            floor,
            master,
            suite: Suite::default(),
            opened: BTreeSet::new(),
            knowledge: Mutex::default(),
            stations: Vec::new(),
        };
        context.progress.phase(&pool.labelled("Running the tests without mutants"));
        pool.staff(mutants.max(1))?;
        let (mut station, started) = (pool.stations.remove(0).resume(), Instant::now());
        let Baseline { suite, knowledge, doubtful } = baseline::establish(context, &mut station)?;
        (pool.suite, pool.knowledge) = (suite, Mutex::new(knowledge));
        let mut judge = Judge { context, suite: &pool.suite, knowledge: &pool.knowledge, station };
        for class in doubtful {
            if judge.always_fails(class)? || judge.knowledge().flaky.is_empty() {
                judge.knowledge().demote(class, Standing::FreshOnly);
            }
        }
        context.progress.cannot_spare(pool.suite.time);
        context.progress.spent(IDLE, started.elapsed() * (context.settings.jobs as u32 - 1));
        pool.opened = judge.station.sandbox.take_opened();
        judge.station.footprint = Default::default();
        let first = judge.station.park();
        pool.stations.insert(0, first);
        if floor.optimising.load(Ordering::Relaxed) {
            // The others were started before that was known.
            pool.stations.truncate(1);
        } else if pool.suite.is_heavy() {
            floor.optimising.store(true, Ordering::Relaxed);
            pool.stations.clear();
        }
        Ok(pool)
    }

    pub fn knowledge(&self) -> MutexGuard<'_, Knowledge> {
        self.knowledge.lock().expect("no holder panics")
    }

    fn staff(&mut self, mutants: usize) -> Result<()> {
        while self.stations.len() < self.context.settings.jobs.min(mutants) {
            self.stations
                .push(Parked::new(self.floor, Sandbox::new(self.master, self.context.scratch)?)?);
        }
        Ok(())
    }

    pub fn count(&self, phase: &str, total: usize) {
        self.context.progress.count(&self.labelled(phase), total);
    }

    fn labelled(&self, phase: &str) -> String {
        match self.context.project.test_jvms().nth(1) {
            Some(_) => format!("{phase}: {}", self.floor.blueprint.launch.jvm.name),
            None => phase.to_owned(),
        }
    }

    /// Does one job for each mutant. The workers end with the last.
    pub fn share<T: Send>(
        &mut self,
        phase: &str,
        work: &[(usize, Placement)],
        job: impl Fn(&mut Judge, usize, Placement) -> Result<T> + Sync,
    ) -> Result<Vec<(usize, T)>> {
        let first = |judge: &mut Judge, mutant, placement| {
            job(judge, mutant, placement).map(Turn::<T, Infallible>::Done)
        };
        self.share_in_turns(phase, work, first, |_, never| match never {})
    }

    /// The same for jobs that may have a dear part, which would hold up the quick parts of others.
    pub fn share_in_turns<T: Send, L: Send>(
        &mut self,
        phase: &str,
        work: &[(usize, Placement)],
        first: impl Fn(&mut Judge, usize, Placement) -> Result<Turn<T, L>> + Sync,
        later: impl Fn(&mut Judge, L) -> Result<T> + Sync,
    ) -> Result<Vec<(usize, T)>> {
        let context = self.context;
        self.count(phase, work.len());
        let (shifts, begun) = (shifts(context, work), AtomicUsize::new(0));
        let waiting = Mutex::new(VecDeque::new());
        let waiting = || waiting.lock().expect("no holder panics");
        let results = self.map(&shifts, |judge, shift| {
            begun.fetch_add(1, Ordering::SeqCst);
            let mut results = Vec::new();
            let mut finish = |mutant, result| {
                context.progress.step();
                results.push((mutant, result));
            };
            for (mutant, placement) in shift.iter().copied() {
                match first(judge, mutant, placement)? {
                    Turn::Done(result) => finish(mutant, result),
                    Turn::Later(rest) => waiting().push_back((mutant, rest)),
                }
            }
            if begun.load(Ordering::SeqCst) == shifts.len() {
                for (mutant, rest) in std::iter::from_fn(|| waiting().pop_front()) {
                    finish(mutant, later(judge, rest).inspect_err(|_| waiting().clear())?);
                }
            }
            Ok(results)
        })?;
        self.stations.clear();
        Ok(results.into_iter().flatten().collect())
    }

    /// Does one job for each item, and gives the results in the items' order.
    pub fn map<I: Sync, T: Send>(
        &mut self,
        items: &[I],
        job: impl Fn(&mut Judge, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.staff(items.len())?;
        let (queue, parked) = (Queue::new(items), Mutex::new(Vec::new()));
        let (context, suite, knowledge) = (self.context, &self.suite, &self.knowledge);
        on_threads(std::mem::take(&mut self.stations), |station| {
            let mut judge = Judge { context, suite, knowledge, station: station.resume() };
            queue.serve(|item| job(&mut judge, item))?;
            parked.lock().expect("no holder panics").push((judge.station.park(), Instant::now()));
            Ok(())
        })?;
        for (station, since) in parked.into_inner().expect("no holder panics") {
            context.progress.spent(IDLE, since.elapsed());
            self.stations.push(station);
        }
        Ok(queue.into_results())
    }
}

/// Runs of neighbours, which teach each other their killers. Mutants near loops come first: they
/// are the ones that run away, and one of those at the end would keep the other workers waiting.
fn shifts<'w>(context: &Context, work: &'w [(usize, Placement)]) -> Vec<&'w [(usize, Placement)]> {
    let member = |mutant: usize| {
        let mutant = &context.mutants.all[mutant];
        (mutant.file, context.mutants.node(mutant).member())
    };
    let members = work.chunk_by(|a, b| member(a.0) == member(b.0));
    let mut members: Vec<_> = members.collect();
    if context.settings.shuffle.is_none() {
        members.sort_by_cached_key(|it| {
            !member(it[0].0).1.subtree().any(|node| node.kind().is_loop())
        });
    }
    members.into_iter().flat_map(|it| it.chunks(LONGEST_SHIFT)).collect()
}
