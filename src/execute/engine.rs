//! Takes all mutants through their builds and each module's tests, on a pool of workers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::baseline::{self, Baseline};
use super::judge::Judge;
use super::knowledge::{Knowledge, Standing};
use super::launch::Launch;
use super::station::{Floor, Parked};
use super::suite::Suite;
use super::worker::Blueprint;
use super::{Context, LeftOut, Outcome, Verdict, on_threads};
use crate::fault::project_fault;
use crate::jvm::confinement_is_enforced;
use crate::project::files_below;
use crate::weave::{Build, Builder, Placement, hook_initialisers};
use crate::workspace::{Master, Sandbox};

/// Past this many loop iterations in the suite, the optimising compiler repays its cost.
const HEAVY_WORK: u64 = 200_000_000;

/// Short enough that the workers finish together.
const LONGEST_SHIFT: usize = 8;

pub struct Findings {
    /// By the mutant's index.
    pub outcomes: Vec<Outcome>,
    pub tests: BTreeSet<String>,
    pub flaky: BTreeSet<LeftOut>,
    pub failing: BTreeSet<LeftOut>,
    /// Test classes that had to run while no other did.
    pub serial: BTreeSet<String>,
}

pub fn run(context: &Context) -> Result<Findings> {
    let Context { project, mutants, compilers, helpers, scratch, progress, .. } = *context;
    let start = |ignored: &Option<String>| {
        Outcome::of(
            if ignored.is_some() { Verdict::Ignored } else { Verdict::Survived },
            ignored.clone(),
        )
    };
    let outcomes = mutants.all.iter().map(|mutant| start(&mutant.ignored)).collect();
    let mut findings = Findings {
        outcomes,
        tests: BTreeSet::new(),
        flaky: BTreeSet::new(),
        failing: BTreeSet::new(),
        serial: BTreeSet::new(),
    };
    let mut pending: Vec<_> =
        (0..mutants.all.len()).filter(|index| mutants.all[*index].ignored.is_none()).collect();
    let class_folders: Vec<PathBuf> =
        project.source_sets().flat_map(|set| set.outputs().cloned()).collect();
    loop {
        progress.phase("Weaving");
        let build =
            Builder { project, mutants, compilers, helpers, scratch }.build(&mut pending)?;
        if !build.layout.placements.values().any(|it| matches!(it, Placement::Alone { .. }))
            && pending.is_empty()
        {
            compilers.stop();
        }
        let master = context.copy_project()?;
        install(context, &build, &master)?;
        let placed = || build.layout.placements.keys().map(|it| &mutants.all[*it]);
        let is_any_seen = project.test_jvms().any(|jvm| placed().any(context.sight_of(jvm)));
        for jvm in project.test_jvms() {
            let can_see = context.sight_of(jvm);
            let is_open = |mutant: &usize| {
                can_see(&mutants.all[*mutant])
                    && (context.settings.matrix
                        || !findings.outcomes[*mutant].verdict.is_detected())
            };
            let mut work = Vec::from_iter(build.layout.placements.clone());
            work.retain(|(mutant, _)| is_open(mutant));
            // Even with nothing to judge, a project without passing tests is an error.
            if work.is_empty() && (is_any_seen || !findings.tests.is_empty()) {
                continue;
            }
            // In the order of the class path, which decides between classes of one name.
            let folders: Vec<_> =
                jvm.class_path.iter().filter(|it| class_folders.contains(it)).cloned().collect();
            let classes = hook_initialisers(
                &folders.iter().map(|it| master.path_of(it)).collect::<Vec<_>>(),
            )?;
            let blueprint = Blueprint {
                launch: Launch::new(context, jvm)?,
                layout: &build.layout,
                classes: &classes,
                class_folders: &folders,
            };
            let floor = Floor::new(
                blueprint,
                progress,
                !context.settings.writable.is_empty() || !confinement_is_enforced(),
            );
            run_suite(context, &floor, &master, work, &mut findings)?;
        }
        if findings.tests.is_empty() {
            let names = findings.flaky.iter().chain(&findings.failing);
            let left_out: String =
                names.map(|it| format!("\n  left out as flaky or failing: {}", it.name)).collect();
            return Err(project_fault!(
                "no test ran and passed, so no mutant can be judged. Add tests, or check that the build runs them{left_out}"
            ));
        }
        if pending.is_empty() {
            return Ok(findings);
        }
    }
}

/// Puts the woven classes in place of the project's own, in the copy.
fn install(context: &Context, build: &Build, master: &Master) -> Result<()> {
    for (module, woven) in context.project.modules.iter().zip(&build.classes) {
        for class in files_below(woven.path(), "class") {
            let target =
                master.path_of(&module.main.classes).join(class.strip_prefix(woven.path())?);
            std::fs::create_dir_all(target.parent().expect("it is in a folder"))?;
            std::fs::rename(class, target)?;
        }
    }
    Ok(())
}

fn run_suite<'a>(
    context: &'a Context,
    floor: &'a Floor<'a>,
    master: &'a Master,
    mut work: Vec<(usize, Placement)>,
    findings: &mut Findings,
) -> Result<()> {
    context.progress.phase(&labelled(context, floor, "Running the tests without mutants"));
    let open_station = || Parked::new(floor, Sandbox::new(master, context.scratch)?);
    let mut station = open_station()?.resume();
    let others = (1..context.settings.jobs.min(work.len()))
        .map(|_| open_station())
        .collect::<Result<Vec<_>>>()?;
    let Baseline { suite, knowledge, doubtful } = baseline::establish(context, &mut station)?;
    let knowledge = Mutex::new(knowledge);
    let mut judge = Judge { context, suite: &suite, knowledge: &knowledge, station };
    for class in doubtful {
        if judge.always_fails(class)? || judge.knowledge().flaky.is_empty() {
            judge.knowledge().demote(class, Standing::FreshOnly);
        }
    }
    let mut stations: Vec<_> = [judge.station.park()].into_iter().chain(others).collect();
    if suite.work > HEAVY_WORK {
        floor.optimising.store(true, Ordering::Relaxed);
        stations = stations.into_iter().map(|_| open_station()).collect::<Result<_>>()?;
    }
    if let Some(seed) = context.settings.shuffle {
        fastrand::Rng::with_seed(seed).shuffle(&mut work);
    }

    let mut outcomes = BTreeMap::new();
    while !work.is_empty() {
        context.progress.count(&labelled(context, floor, "Testing mutants"), work.len());
        outcomes.extend(judge_all(context, (&suite, &knowledge), stations, &work)?);
        // A test may turn out to be flaky only after it has been credited with kills.
        let knowledge = knowledge.lock().expect("no holder panics");
        work.retain(|(mutant, _)| {
            outcomes[mutant].killed_by.iter().any(|killer| {
                knowledge.flaky.iter().any(|(id, name)| {
                    name == killer && !findings.flaky.iter().any(|it| it.id == *id)
                })
            })
        });
        findings.flaky.extend(left_out(&knowledge.flaky));
        stations = work
            .iter()
            .take(context.settings.jobs)
            .map(|_| open_station())
            .collect::<Result<_>>()?;
    }
    outcomes.into_iter().for_each(|(mutant, outcome)| findings.outcomes[mutant].merge(outcome));

    let knowledge = knowledge.lock().expect("no holder panics");
    findings.flaky.extend(left_out(&knowledge.flaky));
    findings.failing.extend(left_out(&knowledge.failing));
    findings.serial.extend(knowledge.serial.iter().map(|class| suite.units[*class].name.clone()));
    findings.tests.extend(
        suite
            .units
            .iter()
            .filter(|it| !it.id.is_empty() && !knowledge.is_left_out(&it.id))
            .map(|it| it.name.clone()),
    );
    Ok(())
}

fn labelled(context: &Context, floor: &Floor, phase: &str) -> String {
    match context.project.test_jvms().nth(1) {
        Some(_) => format!("{phase}: {}", floor.blueprint.launch.jvm.name),
        None => phase.to_owned(),
    }
}

fn left_out(tests: &BTreeMap<String, String>) -> impl Iterator<Item = LeftOut> {
    tests.iter().map(|(id, name)| LeftOut { name: name.clone(), id: id.clone() })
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

fn judge_all(
    context: &Context,
    (suite, knowledge): (&Suite, &Mutex<Knowledge>),
    stations: Vec<Parked>,
    work: &[(usize, Placement)],
) -> Result<Vec<(usize, Outcome)>> {
    let queue = Mutex::new(shifts(context, work).into_iter());
    let queue = || queue.lock().expect("no holder panics");
    let outcomes = Mutex::new(Vec::new());
    on_threads(stations, |station| {
        let mut judge = Judge { context, suite, knowledge, station: station.resume() };
        for (mutant, placement) in std::iter::from_fn(|| queue().next()).flatten() {
            let outcome = judge
                .judge(*mutant, *placement)
                .inspect_err(|_| queue().by_ref().for_each(drop))?;
            outcomes.lock().expect("no holder panics").push((*mutant, outcome));
            context.progress.step();
        }
        Ok(())
    })?;
    Ok(outcomes.into_inner().expect("no holder panics"))
}
