//! One JVM that runs tests against woven classes: the other end of `peaberry.worker.Worker`.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::launch::Launch;
use super::starvation::{Deadline, is_computing};
use super::trace::Trace;
use super::trial::{Armed, Incident, Order, Place, Ran, Step, Trial, Trouble};
use crate::jvm::{Process, Request, Silence};
use crate::weave::{Layout, ProjectClasses};
use crate::workspace::Sandbox;

/// For starting, and for tidying up after a trial. Neither counts against a mutant.
const HOUSEKEEPING: Duration = Duration::from_secs(120);

/// Time for a test to unwind once its loops have been stopped, before its JVM is given up.
const UNWINDING: Duration = Duration::from_secs(2);

/// More time for a suspect that is still computing: its loop budget is cheaper than a new JVM.
const COMPUTING: Duration = Duration::from_secs(5);

/// Libraries keep hold of old class loaders, so a JVM is replaced after this many.
const MAX_LOADERS: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    Ready,
    Started(String),
    /// A test has made more iterations than it does with no mutant.
    Looping,
    Runaway,
    Ran(Box<Ran>),
    Ended {
        spoiled: bool,
        littered: bool,
        networked: bool,
    },
}

/// What each worker of one build and module is started with.
pub struct Blueprint<'a> {
    pub launch: Launch<'a>,
    pub layout: &'a Layout,
    pub classes: &'a ProjectClasses,
    /// How many members have a number for footprints.
    pub members: usize,
    pub class_folders: &'a [PathBuf],
}

#[derive(PartialEq, Clone, Copy)]
pub enum Health {
    Sound,
    /// Its warm classes hold something of a mutant, so it needs new ones.
    Spoiled,
    Finished,
}

pub struct Worker {
    pub process: Process,
    pub health: Health,
    /// The test class that it ran last.
    pub last_class: Option<String>,
    /// Whether Spring's cached contexts may hold a mutant's work, or classes that are gone.
    pub has_stale_contexts: bool,
    /// The test classes that its warm classes have run whole with no mutant.
    pub met: HashSet<String>,
    is_ready: bool,
    loaders: usize,
}

impl Worker {
    /// Returns at once, while the JVM starts.
    pub fn start(
        blueprint: &Blueprint,
        sandbox: &Sandbox,
        overrides: Option<&Path>,
        optimising: bool,
    ) -> Result<Self> {
        let (mut process, settings) = blueprint.launch.worker(sandbox, overrides, optimising)?;
        let characters = |of: fn(&crate::weave::Point) -> u16| {
            blueprint
                .layout
                .points
                .iter()
                .filter_map(|it| char::from_u32(of(it).into()))
                .collect::<String>()
        };
        let request = settings
            .paths(blueprint.class_folders.iter().map(|folder| sandbox.path_of(folder)))
            .list(&blueprint.classes.all)
            .list(&blueprint.classes.without_initialiser)
            .list(&blueprint.layout.predictable_classes)
            .word(characters(|point| point.code))
            .word(characters(|point| point.width))
            .word(blueprint.members);
        process.send(&request);
        Ok(Self {
            process,
            health: Health::Sound,
            last_class: None,
            has_stale_contexts: false,
            met: HashSet::new(),
            is_ready: false,
            loaders: 0,
        })
    }

    /// Waits until the JVM can take a trial. It is an error unless something else killed it.
    pub fn await_ready(&mut self) -> Result<bool> {
        if !self.is_ready
            && let Err(silence) = self.process.receive::<Event>(Instant::now() + HOUSEKEEPING)?
        {
            let was_killed = silence == Silence::Ended;
            let death = self.process.autopsy(silence);
            anyhow::ensure!(
                was_killed && death.came_from_outside(),
                "a test JVM did not start\n{death}"
            );
            return Ok(false);
        }
        self.is_ready = true;
        Ok(self.process.is_alive())
    }

    /// A failure of a test in `excused` is no incident.
    pub fn run(
        &mut self,
        (order, steps): (&Order, Range<usize>),
        excused: &HashSet<String>,
        sandbox: &mut Sandbox,
    ) -> Result<Trial> {
        self.begin(order)?;
        let mut trial = Trial::default();
        for (index, step) in steps.map(|index| (index, &order.steps[index])) {
            self.last_class = Some(step.owner.clone());
            let Some(mut ran) = self.run_step(order, (index, step), &mut trial)? else {
                self.health = Health::Finished;
                return Ok(Trial { is_cut_short: true, ..trial });
            };
            if order.place == Place::Warm && matches!(order.armed, Armed::Nothing) {
                self.met.extend(step.classes.iter().cloned());
            }
            ran.wrote_files = order.probing && sandbox.was_written();
            // Once a test has run away, those after it fail for that reason alone.
            let ran_away = trial.incidents.iter().any(|it| it.trouble.is_endless_loop());
            if !ran_away {
                let failures =
                    ran.mishaps.iter().filter(|it| !it.aborted && !excused.contains(&it.id));
                trial.incidents.extend(failures.map(|it| Incident {
                    step: index,
                    unit: it.unit.clone(),
                    trouble: Trouble::Failed(it.clone()),
                }));
            }
            trial.ran.push(ran);
            if ran_away || !trial.passed() && !order.probing {
                break;
            }
        }
        self.finish(&mut trial)?;
        Ok(trial)
    }

    fn begin(&mut self, order: &Order) -> Result<()> {
        let place = order.place;
        let state = match place {
            Place::NewLoader => "fresh",
            _ if self.health == Health::Spoiled => "renewed",
            _ => "warm",
        };
        if state == "renewed" {
            self.health = Health::Sound;
            self.met.clear();
        }
        let has_new_loader = matches!(state, "fresh" | "renewed");
        self.loaders += usize::from(has_new_loader);
        let closes_contexts =
            self.has_stale_contexts || has_new_loader || place == Place::NewContexts;
        self.has_stale_contexts = place == Place::NewLoader;
        let (site, point, ahead) = match &order.armed {
            Armed::Switch { site, point } => (*site as i64, *point as i64, Vec::new()),
            Armed::Classes(folder) => {
                (-1, -1, Vec::from_iter(std::fs::read_dir(folder)?.flatten().map(|it| it.path())))
            }
            Armed::Nothing => (-1, -1, Vec::new()),
        };
        let request = Request::default().word(state).paths(ahead).word(closes_contexts);
        let request = request.word(site).word(point).word(order.probing);
        self.process.send(&request.word(place == Place::NewJvm).word(order.is_survey));
        Ok(())
    }

    /// A trial of requests that each have one reply. The replies end where the JVM was lost.
    pub fn converse<T: DeserializeOwned>(
        &mut self,
        (place, armed): (Place, &Armed),
        requests: &[Request],
        patience: Duration,
    ) -> Result<Vec<T>> {
        self.begin(&Order { place, armed: armed.clone(), ..Order::default() })?;
        let mut replies = Vec::new();
        for request in requests {
            self.process.send(request);
            let Ok(reply) = self.process.receive(Instant::now() + patience)? else {
                self.health = Health::Finished;
                return Ok(replies);
            };
            replies.push(reply);
        }
        self.finish(&mut Trial::default())?;
        Ok(replies)
    }

    /// None if the JVM is lost.
    fn run_step(
        &mut self,
        order: &Order,
        (index, step): (usize, &Step),
        trial: &mut Trial,
    ) -> Result<Option<Ran>> {
        let request = Request::default()
            .word("run")
            .list(&step.classes)
            .list(&step.units)
            .list(&order.left_out);
        let mut deadline = if order.is_patient {
            Deadline::fair(step.time_limit, &self.process)
        } else {
            Deadline::by_the_clock(step.suspicion)
        };
        let request =
            request.word(step.loop_limit).word(step.unwatched_loops).word(order.wants_digest);
        let request = request.word(order.wants_details).word(order.is_traced);
        let limits = [Trace::MAX_STEPS, Trace::MAX_DEPTH, Trace::MAX_TEXT].into_iter();
        let request = limits.filter(|_| order.is_traced).fold(request, Request::word);
        self.process.send(&step.script.encode(match &order.observing {
            Some(it) => {
                request.word(true).list(&it.wanted).word(it.site.map_or(-1, |it| it as i64))
            }
            None => request.word(false),
        }));
        let (mut unit, mut ran_away, mut may_extend) = (None, false, !order.is_patient);
        let mut is_looping = false;
        loop {
            let trouble = match deadline.receive(&mut self.process)? {
                Ok(Event::Ran(ran)) => return Ok(Some(*ran)),
                Ok(Event::Started(id)) => {
                    (unit, is_looping) = (Some(id), false);
                    continue;
                }
                Ok(Event::Looping) => {
                    if !order.is_patient && !ran_away {
                        (is_looping, may_extend) = (true, false);
                        deadline = Deadline::fair(step.time_limit, &self.process);
                    }
                    continue;
                }
                Ok(Event::Runaway) if ran_away => continue,
                Ok(Event::Runaway) => Trouble::Runaway,
                Ok(_) => anyhow::bail!("a test JVM answered out of turn"),
                Err(_) if ran_away => return Ok(None),
                Err(Silence::TimedOut) if may_extend && is_computing(&self.process) => {
                    may_extend = false;
                    deadline = Deadline::by_the_clock(COMPUTING);
                    continue;
                }
                Err(Silence::TimedOut) if is_looping && is_computing(&self.process) => {
                    self.process.send(&Request::default().word("stop"));
                    Trouble::Overrun
                }
                Err(Silence::TimedOut) => Trouble::Hung,
                Err(silence) => Trouble::Died(self.process.autopsy(silence)),
            };
            ran_away = trouble.is_endless_loop();
            trial.incidents.push(Incident { step: index, unit: unit.clone(), trouble });
            if !ran_away {
                return Ok(None);
            }
            deadline = Deadline::by_the_clock(UNWINDING);
        }
    }

    fn finish(&mut self, trial: &mut Trial) -> Result<()> {
        self.process.send(&Request::default().word("end"));
        let (spoiled, littered) = match self.process.receive(Instant::now() + HOUSEKEEPING)? {
            Ok(Event::Ended { spoiled, littered, networked }) => {
                trial.networked = networked;
                (spoiled, littered)
            }
            _ => (true, true),
        };
        trial.left_mark = spoiled || littered;
        // After memory has run out, any class of any library may be half initialised.
        let exhausted =
            trial.ran.iter().flat_map(|it| &it.mishaps).any(|it| it.mentions("OutOfMemoryError"));
        if littered || exhausted || self.loaders >= MAX_LOADERS {
            self.health = Health::Finished;
        } else if spoiled {
            self.health = Health::Spoiled;
        }
        Ok(())
    }

    /// A socket that a test left open may hold a port that another worker needs. Only Linux tells.
    pub fn open_sockets(&self) -> usize {
        let folder = PathBuf::from(format!("/proc/{}", self.process.id()));
        // The JVM keeps some local sockets of its own, which have no port.
        let local = std::fs::read_to_string(folder.join("net/unix")).unwrap_or_default();
        let local: HashSet<_> =
            local.lines().filter_map(|it| it.split_whitespace().nth(6)).collect();
        let files = std::fs::read_dir(folder.join("fd")).into_iter().flatten().flatten();
        let has_port = |target: &PathBuf| {
            let inode =
                target.to_str().and_then(|it| it.strip_prefix("socket:[")?.strip_suffix(']'));
            inode.is_some_and(|it| !local.contains(it))
        };
        files.filter_map(|file| std::fs::read_link(file.path()).ok()).filter(has_port).count()
    }
}
