//! One thread's sandbox and JVM. It replaces the JVM when needed, and takes turns with the others.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, RwLock, RwLockWriteGuard};

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;

use super::trial::{Armed, Footprint, Order, Place, Trial};
use super::worker::{Blueprint, Health, Worker};
use crate::jvm::{Group, Request};
use crate::progress::Progress;
use crate::workspace::Sandbox;

/// What the stations of one build and module have in common.
pub struct Floor<'a> {
    pub blueprint: Blueprint<'a>,
    progress: &'a dyn Progress,
    /// Whether tests could meet outside their sandboxes: on a port, or in a folder that all may write.
    pub can_collide: AtomicBool,
    /// Whether they seem to have done so.
    has_collided: AtomicBool,
    /// Whether tests compute for long enough that the optimising compiler pays.
    pub optimising: AtomicBool,
    /// Whether newly loaded classes have been shown to start as fresh as those of a new JVM.
    pub can_reload: OnceLock<bool>,
    /// Held while that is being found out.
    pub reload_check: Mutex<()>,
    /// Tests that were aborted without any mutant. They never pass, so they kill nothing.
    pub excused: OnceLock<HashSet<String>>,
    turn: RwLock<()>,
    jvms: Mutex<HashMap<PathBuf, Group>>,
}

impl<'a> Floor<'a> {
    pub fn new(blueprint: Blueprint<'a>, progress: &'a dyn Progress, can_collide: bool) -> Self {
        // A new loader would have no modules, and would leave what isolation is there to remove.
        let jvm = blueprint.launch.jvm;
        let can_reload = if jvm.module_root.is_some() || jvm.isolates_classes {
            false.into()
        } else {
            OnceLock::new()
        };
        Self {
            blueprint,
            progress,
            can_collide: can_collide.into(),
            has_collided: false.into(),
            optimising: false.into(),
            can_reload,
            reload_check: Mutex::default(),
            excused: OnceLock::new(),
            turn: RwLock::default(),
            jvms: Mutex::default(),
        }
    }

    pub fn isolates_classes(&self) -> bool {
        self.blueprint.launch.jvm.isolates_classes
    }

    pub fn can_collide(&self) -> bool {
        self.can_collide.load(Ordering::Relaxed)
    }
}

pub struct Station<'a> {
    // First, so that the JVM ends before its folder goes.
    worker: Option<Worker>,
    pub sandbox: Sandbox<'a>,
    pub floor: &'a Floor<'a>,
    /// Of the trials since it was last taken.
    pub footprint: Footprint,
    sole_turn: Option<RwLockWriteGuard<'a, ()>>,
}

/// A station that is between turns, and so can move to another thread.
pub struct Parked<'a>(Option<Worker>, Sandbox<'a>, &'a Floor<'a>, Footprint);

impl<'a> Parked<'a> {
    pub fn new(floor: &'a Floor<'a>, sandbox: Sandbox<'a>) -> Result<Self> {
        let mut station = Self(None, sandbox, floor, Footprint::default()).resume();
        station.worker = Some(station.start(None, false)?);
        Ok(station.park())
    }

    pub fn resume(self) -> Station<'a> {
        Station {
            worker: self.0,
            sandbox: self.1,
            floor: self.2,
            footprint: self.3,
            sole_turn: None,
        }
    }
}

impl<'a> Station<'a> {
    pub fn park(self) -> Parked<'a> {
        Parked(self.worker, self.sandbox, self.floor, self.footprint)
    }

    fn start(&self, ahead: Option<&Path>, is_heavy: bool) -> Result<Worker> {
        let worker = Worker::start(
            &self.floor.blueprint,
            &self.sandbox,
            ahead,
            is_heavy || self.floor.optimising.load(Ordering::Relaxed),
        )?;
        self.floor
            .jvms
            .lock()
            .expect("no holder panics")
            .insert(self.sandbox.root().to_owned(), worker.process.group());
        Ok(worker)
    }

    fn ready(
        &mut self,
        mut worker: Option<Worker>,
        ahead: Option<&Path>,
        is_heavy: bool,
    ) -> Result<Worker> {
        for _ in 0..5 {
            let mut started = match worker.take() {
                Some(worker) => worker,
                None => self.start(ahead, is_heavy)?,
            };
            if started.await_ready()? {
                return Ok(started);
            }
        }
        bail!(
            "test JVMs keep being killed as they start; the machine may be out of memory. Try fewer --jobs"
        )
    }

    /// The next trial gets a new JVM.
    pub fn retire(&mut self) {
        self.worker = None;
    }

    pub fn has_met(&self, class: &str) -> bool {
        self.worker.as_ref().is_some_and(|it| it.health == Health::Sound && it.met.contains(class))
    }

    /// The next trial gets new Spring contexts.
    pub fn distrust_contexts(&mut self) {
        self.worker.iter_mut().for_each(|it| it.has_stale_contexts = true);
    }

    /// While it is on, no other station runs tests, if tests can collide at all.
    pub fn keep_sole_turn(&mut self, on: bool) {
        if !on {
            self.sole_turn = None;
        } else if self.sole_turn.is_none() && self.floor.can_collide() {
            self.sole_turn = Some(self.floor.turn.write().expect("no holder panics"));
        }
    }

    pub fn has_sole_turn(&self) -> bool {
        self.sole_turn.is_some()
    }

    /// Ends all JVMs, with whatever they hold open. It needs the sole turn, so that all are idle.
    pub fn retire_all(&mut self) {
        self.retire();
        if self.has_sole_turn() {
            self.floor.has_collided.store(true, Ordering::Relaxed);
            self.floor
                .jvms
                .lock()
                .expect("no holder panics")
                .values()
                .for_each(|group| group.kill());
        }
    }

    pub fn run(&mut self, order: &Order) -> Result<Trial> {
        if !self.floor.isolates_classes() {
            return self.run_in_one_jvm(order, 0..order.steps.len());
        }
        let mut trial = Trial::default();
        for (index, step) in order.steps.iter().enumerate() {
            if order.place == Place::Warm {
                self.worker
                    .take_if(|it| it.last_class.as_ref().is_some_and(|it| *it != step.owner));
            }
            if order.is_second_run && self.worker.as_ref().is_none_or(|it| it.last_class.is_none())
            {
                self.run_in_one_jvm(order, index..index + 1)?;
            }
            trial.extend(self.run_in_one_jvm(order, index..index + 1)?);
            if trial.ran.len() <= index || !trial.passed() && !order.probing {
                break;
            }
        }
        Ok(trial)
    }

    /// One reply for each request, or none where the JVM died or hung on it.
    pub fn converse<T: DeserializeOwned>(
        &mut self,
        how: (Place, &Armed),
        requests: &[Request],
        patience: Duration,
    ) -> Result<Vec<Option<T>>> {
        let mut replies = Vec::new();
        while replies.len() < requests.len() {
            let kept = self.worker.take().filter(|it| it.health != Health::Finished);
            let mut worker = self.ready(kept, None, false)?;
            replies.extend(
                worker.converse(how, &requests[replies.len()..], patience)?.into_iter().map(Some),
            );
            replies.extend((replies.len() < requests.len()).then_some(None));
            self.worker = Some(worker).filter(|it| it.health != Health::Finished);
            self.reset_files()?;
        }
        Ok(replies)
    }

    /// Where a file that a test left open cannot be put right, its JVM has to go first.
    fn reset_files(&mut self) -> Result<u64> {
        match self.sandbox.reset() {
            Err(_) if !crate::system::REMOVES_OPEN_FILES && self.worker.is_some() => {
                self.retire();
                self.sandbox.reset()
            }
            outcome => outcome,
        }
    }

    fn run_in_one_jvm(&mut self, order: &Order, steps: Range<usize>) -> Result<Trial> {
        let floor = self.floor;
        let _turn = self.sole_turn.is_none().then(|| floor.turn.read().expect("no holder panics"));
        let can_renew = floor.can_reload.get() == Some(&true);
        let kept = self.worker.take().filter(|it| it.health == Health::Sound || can_renew);
        // The warm JVM waits beside a new one, unless what it holds open could get in the way.
        let (kept, waiting) = if order.place == Place::NewJvm {
            (None, kept.filter(|_| !floor.can_collide()))
        } else {
            (kept, None)
        };
        if kept.is_none() && waiting.is_none() {
            self.sandbox.wipe()?;
        }
        let ahead = if let (Place::NewJvm, Armed::Classes(folder)) = (order.place, &order.armed) {
            Some(&**folder)
        } else {
            None
        };
        let (asked, is_new) = (Instant::now(), kept.is_none());
        let mut worker = self.ready(kept, ahead, order.is_heavy)?;
        if is_new {
            floor.progress.spent("waiting for a JVM to start", asked.elapsed());
        }
        let started = Instant::now();

        let sockets = floor.can_collide().then(|| worker.open_sockets());
        let mut trial = worker.run(
            (order, steps),
            floor.excused.get().unwrap_or(&HashSet::new()),
            &mut self.sandbox,
        )?;
        self.footprint.add(order, &trial);
        floor.can_collide.fetch_or(trial.networked, Ordering::Relaxed);
        // Pools keep sockets for good reasons, so only those that could do harm cost the JVM.
        let has_collided = floor.has_collided.load(Ordering::Relaxed);
        let holds_port = (self.has_sole_turn() && has_collided || !trial.passed())
            && sockets.is_some_and(|before| worker.open_sockets() > before);
        self.worker = Some(worker)
            .filter(|it| {
                order.place != Place::NewJvm && it.health != Health::Finished && !holds_port
            })
            .or(waiting);
        trial.files = self.reset_files()?;
        trial.took = started.elapsed();
        floor.progress.spent(order.kind_of_work(&trial, is_new), trial.took);
        if !trial.passed() && matches!(order.armed, Armed::Nothing) {
            self.sandbox.ensure_room()?;
        }
        Ok(trial)
    }
}
