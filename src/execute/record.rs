//! Runs the whole suite against real edits, and records each failure and the lines that each test runs.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::engine::Premises;
use super::judge::Judge;
use super::suite::UnitId;
use super::trial::{Armed, Mishap, Order, Place, Ran, Trouble};
use super::{Context, LeftOut};
use crate::project::SourceSet;
use crate::weave::{Layout, Line, Placement, PointId, probe_lines};
use crate::workspace::{Master, Sandbox};

/// An edit's classes may have this many more lines than the whole project.
const SPARE_LINES: usize = 10_000;

/// How often a JVM may be killed from outside under one mutant.
const ATTEMPTS: usize = 4;

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// It threw, as a failed assertion does.
    Exception,
    Timeout,
    OutOfMemory,
    /// It ended the JVM.
    Exit,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Failure {
    /// `Class#method`, or a class whose set-up or tear-down failed.
    pub name: String,
    /// The JUnit Platform's unique id, which tells a parameterised test's cases apart.
    pub id: String,
    pub ending: Ending,
    /// The class of what was thrown.
    pub exception: Option<String>,
    pub message: Option<String>,
    /// As Java prints it, with its causes, down to the last frame of the project's own.
    pub stack_trace: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct TestRun {
    pub name: String,
    pub nanos: u64,
    /// Its first one, by its place in the record.
    pub failure: Option<usize>,
    /// Places among the project's lines, and then among the edit's.
    pub lines: BTreeSet<PointId>,
}

/// What one module's tests do with one edit.
#[derive(Serialize, Deserialize, Default)]
pub struct Record {
    pub tests: Vec<TestRun>,
    pub failures: Vec<Failure>,
    /// The lines of the classes that the edit changes.
    pub edited_lines: Vec<Line>,
}

/// A copy of the project in which every line of the main code is a point.
pub struct Recording<'a> {
    context: &'a Context<'a>,
    master: Master,
    layout: Layout,
    pub lines: Vec<Line>,
    /// Whether to go on past a test that does not end with an exception.
    is_thorough: bool,
}

impl<'a> Recording<'a> {
    /// A recording serves for one call of [`Self::record`].
    pub fn new(context: &'a Context<'a>, is_thorough: bool) -> Result<Self> {
        let (master, mut lines) = (context.copy_project()?, Vec::new());
        for module in &context.project.modules {
            lines.extend(probe_lines(&master.path_of(&module.main.classes), lines.len())?);
        }
        let layout = Layout::of_markers(2 * lines.len() + SPARE_LINES);
        Ok(Self { context, master, layout, lines, is_thorough })
    }

    /// Records the mutants that `is_wanted` accepts with the number of a JVM whose tests can see them.
    pub fn record(
        &self,
        mutants: &[usize],
        left_out: &[LeftOut],
        is_wanted: impl Fn(usize, usize) -> bool,
        keep: impl Fn(usize, usize, Record) -> Result<()> + Sync,
    ) -> Result<()> {
        let context = self.context;
        let mut premises = Premises::new(context, &self.master, &self.layout);
        for (number, jvm) in context.project.test_jvms().enumerate() {
            let can_see = context.sight_of(jvm);
            let mut work = mutants.to_vec();
            work.retain(|it| can_see(&context.mutants.all[*it]) && is_wanted(*it, number));
            if work.is_empty() {
                continue;
            }
            let classes = premises.hook(jvm, None)?;
            premises.open(jvm, &classes, work.len(), |pool| {
                pool.knowledge()
                    .failing
                    .extend(left_out.iter().map(|it| (it.id.clone(), it.name.clone())));
                pool.count("Recording bugs", work.len());
                pool.map(&work, |judge, mutant| {
                    keep(*mutant, number, self.record_one(judge, *mutant)?)?;
                    context.progress.step();
                    Ok(())
                })
            })?;
        }
        Ok(())
    }

    fn record_one(&self, judge: &mut Judge, mutant: usize) -> Result<Record> {
        let (case, folder) = judge.compile_for_real(mutant)?;
        let mut edited_lines = Vec::new();
        for module in &self.context.project.modules {
            let classes = SourceSet::overrides(&module.main.classes, &folder);
            edited_lines.extend(probe_lines(&classes, self.lines.len() + edited_lines.len())?);
        }
        ensure!(
            self.lines.len() + edited_lines.len() <= self.layout.points.len(),
            "an edit adds more than {SPARE_LINES} lines"
        );
        let place = judge.fresh_place()?;
        let mut record = judge.alone(|judge| self.run_suite(judge, &case, place))?;
        // A test that fails without running edited code may be the victim of an earlier mutant.
        let is_bystander = |it: &TestRun| {
            it.failure.is_some() && it.lines.last().is_none_or(|it| *it < self.lines.len())
        };
        let is_kept =
            self.is_thorough || record.failures.iter().all(|it| it.ending == Ending::Exception);
        if place != Place::NewJvm && is_kept && record.tests.iter().any(is_bystander) {
            record = judge.alone(|judge| self.run_suite(judge, &case, Place::NewJvm))?;
        }
        Ok(Record { edited_lines, ..record })
    }

    fn run_suite(&self, judge: &mut Judge, case: &Case, place: Place) -> Result<Record> {
        let (suite, mut record) = (judge.suite, Record::default());
        let (mut rest, mut stoppers, mut kills) = (&suite.classes[..], Vec::new(), 0);
        while !rest.is_empty() {
            let mut order = Order {
                probing: true,
                wants_details: true,
                ..judge.order(place, &case.armed, rest, judge.reaching_time(case))
            };
            order.left_out.extend(stoppers.iter().cloned());
            let trial = judge.station.run(&order)?;
            let stop = trial.incidents.iter().find(|it| !matches!(it.trouble, Trouble::Failed(_)));
            let finished = stop.map_or(rest.len(), |it| it.step);
            let excused: HashSet<_> =
                judge.station.floor.excused.get().into_iter().flatten().collect();
            for (ran, class) in trial.ran.iter().zip(&rest[..finished]) {
                record.add(&suite.units[*class].name, ran, &excused, &judge.station.sandbox);
            }
            let Some(stop) = stop else { break };
            rest = &rest[finished..];
            let ending = match &stop.trouble {
                Trouble::Died(death) if death.came_from_outside() => {
                    kills += 1;
                    ensure!(
                        kills < ATTEMPTS,
                        "a test JVM keeps being killed; the machine may be out of memory\n{death}"
                    );
                    continue;
                }
                Trouble::Died(_) => Ending::Exit,
                _ => Ending::Timeout,
            };
            let id = stop.unit.clone().filter(|it| !stoppers.contains(it));
            let unit: UnitId = id.as_ref().and_then(|it| suite.with_id(it)).unwrap_or(rest[0]);
            record.add_stopper(
                &suite.units[unit].name,
                id.as_deref(),
                ending,
                trial.ran.get(finished),
            );
            match id {
                _ if !self.is_thorough => break,
                // The rest of its class runs again without it.
                Some(id) => stoppers.push(id),
                None => rest = &rest[1..],
            }
        }
        Ok(record)
    }
}

impl Judge<'_, '_> {
    /// Also gives the folder of the edit's classes, which lasts as long as the case.
    pub fn compile_for_real(&self, mutant: usize) -> Result<(Case, std::path::PathBuf)> {
        let placement = Placement::Alone { marker: None };
        let mut case = self.open_case(mutant, placement);
        self.arm_anyway(&mut case, mutant, placement)?;
        let Armed::Classes(folder) = case.armed.clone() else {
            anyhow::bail!("mutant {} does not compile", self.context.mutants.all[mutant].id);
        };
        Ok((case, folder))
    }
}

impl Record {
    /// What runs between a class's tests counts for each of them.
    fn add(&mut self, class: &str, ran: &Ran, excused: &HashSet<&String>, sandbox: &Sandbox) {
        let between = ran.spans.iter().filter(|it| it.unit.is_none());
        let shared: BTreeSet<_> = between.flat_map(|it| &it.points).map(|it| it.0).collect();
        let (aborted, failed): (Vec<_>, Vec<_>) =
            ran.mishaps.iter().partition(|it| it.aborted || excused.contains(&it.id));
        let first = self.failures.len();
        self.failures.extend(failed.iter().map(|it| Failure::of(it, class, sandbox)));
        let failure_in = |unit: Option<&String>| {
            Some(first + failed.iter().position(|it| it.unit.as_ref() == unit)?)
        };
        for (span, (id, name)) in ran.spans.iter().filter_map(|it| Some((it, it.unit.as_ref()?))) {
            if !aborted.iter().any(|it| it.id == *id) {
                let lines =
                    span.points.iter().map(|it| it.0).chain(shared.iter().copied()).collect();
                self.tests.push(TestRun {
                    name: name.clone(),
                    nanos: span.nanos,
                    failure: failure_in(Some(id)),
                    lines,
                });
            }
        }
        if let Some(failure) = failure_in(None) {
            let name = self.failures[failure].name.clone();
            self.tests.push(TestRun { name, nanos: 0, failure: Some(failure), lines: shared });
        }
    }

    /// Its lines are known only if its JVM lived to tell.
    fn add_stopper(&mut self, name: &str, id: Option<&str>, ending: Ending, ran: Option<&Ran>) {
        let spans = ran.iter().flat_map(|it| &it.spans);
        let own = spans.filter(|it| it.unit.as_ref().map(|it| &*it.0) == id);
        let lines = own.flat_map(|it| &it.points).map(|it| it.0).collect();
        self.tests.push(TestRun {
            name: name.into(),
            nanos: 0,
            failure: Some(self.failures.len()),
            lines,
        });
        let (exception, message, stack_trace) = Default::default();
        let (name, id) = (name.to_owned(), id.unwrap_or_default().to_owned());
        self.failures.push(Failure { name, id, ending, exception, message, stack_trace });
    }
}

impl Failure {
    fn of(mishap: &Mishap, class: &str, sandbox: &Sandbox) -> Self {
        let message =
            |it: &super::trial::Thrown| it.message.as_ref().map(|it| sandbox.anonymise(it));
        let printed = mishap.thrown.iter().map(|it| {
            let frames: String = it.frames.iter().map(|it| format!("\tat {it}\n")).collect();
            format!(
                "{}{}\n{frames}",
                it.class,
                message(it).map(|it| format!(": {it}")).unwrap_or_default()
            )
        });
        let first = mishap.thrown.first();
        Self {
            name: Some(&*mishap.name).filter(|it| !it.is_empty()).unwrap_or(class).to_owned(),
            id: mishap.id.clone(),
            ending: if mishap.mentions("OutOfMemoryError") {
                Ending::OutOfMemory
            } else {
                Ending::Exception
            },
            exception: first.map(|it| it.class.clone()),
            message: first.and_then(message),
            stack_trace: first.map(|_| printed.collect::<Vec<_>>().join("Caused by: ")),
        }
    }
}
