//! Runs the unmutated suite twice with the probes on. No mutant runs unless the first run passes.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};

use super::contexts::Contexts;
use super::knowledge::{Knowledge, Standing};
use super::plain::{BASELINE_LIMIT, Ending, PlainRun};
use super::station::Station;
use super::suite::{Suite, UnitId};
use super::survey::{HEAVY_TEST, Survey};
use super::trial::{Incident, Mishap, Order, Place, Step, Trial, Trouble};
use super::{Context, time_limit};
use crate::fault::project_fault;
use crate::workspace::Sandbox;

/// How often a failing class is run again, to tell a flaky test from a broken one.
const RETRIES: usize = 20;
const RETRY_FOR: std::time::Duration = std::time::Duration::from_secs(3);

pub struct Baseline {
    pub suite: Suite,
    pub knowledge: Knowledge,
    /// Classes that failed the second time.
    pub doubtful: Vec<UnitId>,
}

pub fn establish(context: &Context, station: &mut Station) -> Result<Baseline> {
    let floor = station.floor;
    let names = floor.blueprint.launch.classes.clone();
    let mut knowledge = Knowledge::default();
    let (mut outside_deaths, mut survey) = (0, None);
    let mut first = loop {
        let mut order = probe(&names, &knowledge, |_| BASELINE_LIMIT);
        match &survey {
            None => order.steps.iter_mut().for_each(|it| it.loop_limit = HEAVY_TEST),
            Some(survey) => order.left_out.extend(Survey::long_tests(survey)),
        }
        let first = station.run(&order)?;
        if first.passed() {
            break first;
        }
        if survey.is_none()
            && first.incidents.iter().any(|it| matches!(it.trouble, Trouble::Runaway))
        {
            station.retire();
            let mut trial =
                station.run(&Survey::order(probe(&names, &knowledge, |_| BASELINE_LIMIT)))?;
            // Other failures will show again, but nobody should wait for this one twice.
            trial.incidents.retain(|it| matches!(it.trouble, Trouble::Hung));
            failures(trial.incidents, &names)?;
            survey = Some(Survey::new(trial.ran, floor));
            continue;
        }
        let was_killed = first
            .incidents
            .iter()
            .any(|it| matches!(&it.trouble, Trouble::Died(death) if death.came_from_outside()));
        outside_deaths += usize::from(was_killed);
        let known = knowledge.left_out().len();
        if !was_killed || outside_deaths > 2 {
            sort_out_failures(context, station, &names, first, &mut knowledge)?;
            anyhow::ensure!(
                knowledge.left_out().len() > known,
                "a test fails although it has been left out"
            );
        }
        // What the failed run initialised would not be seen again.
        station.retire();
    };
    let aborted = first.ran.iter().flat_map(|it| &it.mishaps).map(|it| it.id.clone());
    floor.excused.get_or_init(|| aborted.collect());

    let usual = |index: usize| {
        std::time::Duration::from_nanos(first.ran[index].spans.iter().map(|it| it.nanos).sum())
    };
    let mut again = probe(&names, &knowledge, |index| time_limit(usual(index)));
    again.is_second_run = true;
    if let Some(survey) = survey {
        again.left_out.extend(survey.long_tests());
        survey.add_to(&mut first.ran);
    }
    let second = station.run(&again)?;
    let mut suite = Suite::new(&names, &first.ran, &second.ran, floor.blueprint.layout);
    if Contexts::were_used(&first.ran) && !floor.isolates_classes() {
        let third = station.run(&Order { place: Place::NewContexts, ..again })?;
        let renewed = Suite::new(&names, &first.ran, &third.ran, floor.blueprint.layout);
        if third.passed() && !third.left_mark && renewed.is_numbered_as(&suite) {
            suite.contexts = Contexts::new(&first.ran, renewed);
        } else {
            station.retire();
        }
    }
    let mut doubtful: Vec<_> =
        second.incidents.iter().filter_map(|it| suite.named(&names[it.step])).collect();
    doubtful.dedup();
    // Of the classes after one that took the JVM with it, nothing is known.
    for class in names.iter().skip(second.ran.len()).filter_map(|name| suite.named(name)) {
        knowledge.demote(class, Standing::FreshOnly);
    }
    let shares_instances = floor
        .blueprint
        .launch
        .jvm
        .platform
        .parameters
        .keys()
        .any(|key| key.contains("testinstance") || key.contains("order"));
    // TestNG's methods share one instance, and may depend on each other.
    let is_testng =
        |class: &UnitId| suite.methods(*class).any(|it| suite.units[it].id.contains("testng]"));
    suite
        .classes
        .iter()
        .filter(|class| shares_instances || is_testng(class))
        .for_each(|class| knowledge.demote(*class, Standing::Whole));
    Ok(Baseline { suite, knowledge, doubtful })
}

pub fn probe(
    names: &[String],
    knowledge: &Knowledge,
    limit: impl Fn(usize) -> std::time::Duration,
) -> Order {
    let step = |(index, name): (usize, &String)| Step {
        classes: vec![name.clone()],
        owner: name.clone(),
        loop_limit: i64::MAX as u64,
        unwatched_loops: i64::MAX as u64,
        time_limit: limit(index),
        ..Step::default()
    };
    Order {
        steps: names.iter().enumerate().map(step).collect(),
        left_out: knowledge.left_out(),
        probing: true,
        is_patient: true,
        ..Order::default()
    }
}

/// The failed tests by the id that leaves each out.
fn failures(
    incidents: Vec<Incident>,
    names: &[String],
) -> Result<BTreeMap<String, (usize, Mishap)>> {
    let failure = |incident: Incident| {
        let test = incident.unit.as_deref().unwrap_or(&names[incident.step]);
        match incident.trouble {
            Trouble::Failed(mishap) if mishap.id.is_empty() => Err(project_fault!(
                "JUnit cannot run {test}: {}",
                mishap.causes.join("\n  caused by ")
            )),
            Trouble::Failed(mishap) => {
                Ok((mishap.unit.clone().unwrap_or(mishap.id.clone()), (incident.step, mishap)))
            }
            Trouble::Died(death) if death.came_from_outside() => Err(anyhow!(
                "a test JVM keeps being killed; the machine may be out of memory\n{death}"
            )),
            Trouble::Died(death) => Err(project_fault!(
                "the JVM ends during {test}, with no mutant in it. Fix that test, or have the build leave it out\n{death}"
            )),
            Trouble::Hung | Trouble::Overrun | Trouble::Runaway => Err(project_fault!(
                "{test} does not end, with no mutant in it. Fix that test, or have the build leave it out"
            )),
        }
    };
    incidents.into_iter().map(failure).collect()
}

/// Leaves out the failed tests that may be left out, or says whose fault they are.
fn sort_out_failures(
    context: &Context,
    station: &mut Station,
    names: &[String],
    first: Trial,
    knowledge: &mut Knowledge,
) -> Result<()> {
    let mut failed = failures(first.incidents, names)?;
    let started = std::time::Instant::now();
    for round in 0..RETRIES {
        if failed.is_empty() || round >= 2 && started.elapsed() > RETRY_FOR {
            break;
        }
        // The classes before them run too, or a test that they break would seem flaky.
        let last = failed.values().map(|it| it.0).max().unwrap_or(0);
        let again = failures(
            station.run(&probe(&names[..=last], knowledge, |_| BASELINE_LIMIT))?.incidents,
            names,
        )?;
        let recovered = failed.extract_if(.., |id, _| !again.contains_key(id));
        knowledge.flaky.extend(recovered.map(|(id, (_, mishap))| (id, mishap.name)));
    }
    if failed.is_empty() {
        return Ok(());
    }

    station.retire();
    let master = context.copy_project()?;
    let unwoven =
        PlainRun { left_out: &knowledge.left_out(), limit: BASELINE_LIMIT, stops_at: &|_| false };
    let (ending, mishaps) =
        unwoven.run(&station.floor.blueprint.launch, &Sandbox::new(&master, context.scratch)?)?;
    let fails_unwoven = |id: &String| {
        !matches!(ending, Ending::Finished(_))
            || mishaps.iter().any(|it| !it.aborted && it.id.starts_with(id))
    };
    let list = |tests: &mut dyn Iterator<Item = &Mishap>| {
        tests
            .take(20)
            .map(|it| format!("\n  {}: {}", it.name, it.causes.join("\n    caused by ")))
            .collect::<String>()
    };
    let jvm = station.floor.blueprint.launch.jvm;
    let ours = list(&mut failed.iter().filter(|(id, _)| !fails_unwoven(id)).map(|(_, it)| &it.1));
    if !ours.is_empty() && !context.settings.skip_failing_tests {
        return Err(anyhow!(
            "these tests pass on the project's own classes and fail on Peaberry's woven ones, so the fault is Peaberry's:{ours}\nPlease report this. --skip-failing-tests goes on without them"
        ));
    }
    if !context.settings.skip_failing_tests && !jvm.tolerates_failures {
        let refused = failed
            .values()
            .map(|it| &it.1)
            .filter(|it| it.is_refused_write())
            .find_map(folder_of_refusal);
        let advice = match refused {
            Some(folder) => format!("Tests may write only in their copy of the project and their temporary folder. To let them write elsewhere, add --allow-write {folder}"),
            None => "They fail on the project's own classes too, so the fault is the project's. Fix them, or go on without them with --skip-failing-tests. If they write outside the project, name the folder with --allow-write".into(),
        };
        return Err(project_fault!(
            "{} of the tests of {} fail with no mutant:{}\n{advice}",
            failed.len(),
            jvm.name,
            list(&mut failed.values().map(|it| &it.1))
        ));
    }
    knowledge.failing.extend(failed.into_iter().map(|(id, (_, mishap))| (id, mishap.name)));
    Ok(())
}

/// The nearest existing folder around the path that an exception names.
fn folder_of_refusal(mishap: &Mishap) -> Option<String> {
    let path = regex::Regex::new(
        r"(?:Exception: )(/.*?)(?: \(Permission denied\)|: Permission denied| -> .*)?$",
    )
    .ok()?;
    let path = mishap.causes.iter().rev().find_map(|cause| path.captures(cause))?;
    let folder = std::path::Path::new(&path[1]).ancestors().skip(1).find(|it| it.is_dir())?;
    Some(shlex::try_quote(folder.to_str()?).ok()?.into_owned())
}
