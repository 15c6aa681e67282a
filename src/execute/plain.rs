//! The whole suite in a new JVM, with nothing woven: the other end of `peaberry.suite.PlainRun`.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Deserialize;

use super::launch::Launch;
use super::starvation::Deadline;
use super::trial::Mishap;
use crate::jvm::{Death, Silence};
use crate::workspace::Sandbox;

/// A suite with no mutant in it gets this long, since nothing is known yet of its usual time.
pub const BASELINE_LIMIT: Duration = Duration::from_secs(60 * 60);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    Started,
    Mishap(Mishap),
    Finished,
}

pub enum Ending {
    Finished(Duration),
    /// It was stopped, as asked, at a test that failed.
    Stopped,
    TimedOut,
    Died(Death),
}

pub struct PlainRun<'a> {
    pub left_out: &'a [String],
    pub limit: Duration,
    pub stops_at: &'a dyn Fn(&Mishap) -> bool,
}

impl PlainRun<'_> {
    pub fn run(&self, launch: &Launch, sandbox: &Sandbox) -> Result<(Ending, Vec<Mishap>)> {
        let per_jvm = if launch.jvm.isolates_classes { 1 } else { launch.classes.len().max(1) };
        let (mut spent, mut mishaps) = (Duration::ZERO, Vec::new());
        for classes in launch.classes.chunks(per_jvm) {
            match self.run_in_one_jvm((launch, sandbox), classes, &mut mishaps)? {
                Ending::Finished(time) => spent += time,
                ending => return Ok((ending, mishaps)),
            }
        }
        Ok((Ending::Finished(spent), mishaps))
    }

    fn run_in_one_jvm(
        &self,
        (launch, sandbox): (&Launch, &Sandbox),
        classes: &[String],
        mishaps: &mut Vec<Mishap>,
    ) -> Result<Ending> {
        let (mut process, settings) = launch.plain(sandbox)?;
        process.send(&settings.list(classes).list(self.left_out));
        if let Err(silence) = process.receive::<Event>(Instant::now() + BASELINE_LIMIT)? {
            bail!("a test JVM did not start\n{}", process.autopsy(silence));
        }
        let (started, deadline) = (Instant::now(), Deadline::fair(self.limit, &process));
        loop {
            let ending = match deadline.receive(&mut process)? {
                Ok(Event::Mishap(mishap)) => {
                    let stops = (self.stops_at)(&mishap);
                    mishaps.push(mishap);
                    if !stops {
                        continue;
                    }
                    Ending::Stopped
                }
                Ok(Event::Started | Event::Finished) => Ending::Finished(started.elapsed()),
                Err(Silence::TimedOut) => Ending::TimedOut,
                Err(silence) => Ending::Died(process.autopsy(silence)),
            };
            return Ok(ending);
        }
    }
}
