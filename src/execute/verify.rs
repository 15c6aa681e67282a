//! Judges mutants the slow way: the edit, a full compile, the whole suite and a new JVM.
//!
//! It uses nothing that makes `run` fast: no weaving, probe, selection, loop count or worker.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::RwLock;
use std::time::Duration;

use anyhow::Result;

use super::launch::Launch;
use super::plain::{BASELINE_LIMIT, Ending, PlainRun};
use super::trial::Mishap;
use super::{Context, Verdict, time_limit};
use crate::fault::project_fault;
use crate::mutant::Mutant;
use crate::parallel::{Queue, on_threads};
use crate::project::SourceSet;
use crate::syntax::{Contents, Diagnostic, Job};
use crate::workspace::Sandbox;

pub struct Replay {
    pub verdict: Verdict,
    pub evidence: String,
}

/// One module's tests, and how they go without any mutant.
struct Reference<'a> {
    launch: Launch<'a>,
    usual: Duration,
    aborted: HashSet<String>,
}

/// Replays each of the chosen mutants, which come with the verdicts that they were given.
pub fn replay(
    context: &Context,
    chosen: &[(&Mutant, Verdict)],
    left_out: &[String],
) -> Result<Vec<Replay>> {
    context.progress.phase("Running the tests without mutants");
    let master = context.copy_project()?;
    let mut sandbox = Sandbox::new(&master, context.scratch)?;
    let errors = compile_all(context, &sandbox, None)?;
    anyhow::ensure!(
        errors.is_empty(),
        "the unchanged project does not compile with the build's options:\n{}",
        Diagnostic::summary(&errors)
    );
    let mut references = Vec::new();
    for jvm in context
        .project
        .test_jvms()
        .filter(|jvm| chosen.iter().map(|it| it.0).any(context.sight_of(jvm)))
    {
        let launch = Launch::new(context, jvm)?;
        let plain = PlainRun { left_out, limit: BASELINE_LIMIT, stops_at: &|it| !it.aborted };
        match plain.run(&launch, &sandbox)? {
            (Ending::Finished(usual), aborted) => references.push(Reference {
                launch,
                usual,
                aborted: aborted.into_iter().map(|it| it.id).collect(),
            }),
            ended => {
                return Err(project_fault!(
                    "the tests do not pass with no mutant: {}. Fix them, then try again",
                    describe(ended).evidence
                ));
            }
        }
    }
    sandbox.wipe()?;

    context.progress.count("Replaying mutants", chosen.len());
    let sandboxes = (1..context.settings.jobs.min(chosen.len()))
        .map(|_| Sandbox::new(&master, context.scratch))
        .chain([Ok(sandbox)]);
    let (queue, turn) = (Queue::new(chosen), RwLock::new(()));
    on_threads(sandboxes.collect::<Result<_>>()?, |mut sandbox| {
        queue.serve(|(mutant, claimed)| {
            let mut replay = turn
                .read()
                .map(|_turn| replay_one(context, &mut sandbox, mutant, &references, left_out))
                .expect("no holder panics")?;
            // Two suites at once may collide, so a disagreement has to show with nothing else running.
            if replay.verdict.is_detected() != claimed.is_detected()
                || context.settings.jobs > 1 && replay.evidence.contains("BindException")
            {
                replay = turn
                    .write()
                    .map(|_turn| replay_one(context, &mut sandbox, mutant, &references, left_out))
                    .expect("no holder panics")?;
            }
            context.progress.step();
            Ok(replay)
        })
    })?;
    Ok(queue.into_results())
}

fn replay_one(
    context: &Context,
    sandbox: &mut Sandbox,
    mutant: &Mutant,
    references: &[Reference],
    left_out: &[String],
) -> Result<Replay> {
    sandbox.wipe()?;
    if let Some(error) = compile_all(context, sandbox, Some(mutant))?.first() {
        return Ok(Replay {
            verdict: Verdict::Error,
            evidence: format!("it does not compile: {error}"),
        });
    }
    for reference in references.iter().filter(|it| context.sight_of(it.launch.jvm)(mutant)) {
        let kills = |it: &Mishap| !it.aborted && !reference.aborted.contains(&it.id);
        let plain = PlainRun { left_out, limit: time_limit(reference.usual), stops_at: &kills };
        let replay = describe(plain.run(&reference.launch, sandbox)?);
        if replay.verdict != Verdict::Survived {
            return Ok(replay);
        }
    }
    Ok(Replay { verdict: Verdict::Survived, evidence: "all tests passed".into() })
}

fn describe((ending, mishaps): (Ending, Vec<Mishap>)) -> Replay {
    let (verdict, evidence) = match (ending, mishaps.last()) {
        (Ending::Stopped, Some(it)) => {
            (Verdict::Killed, format!("{} failed with {}", it.name, it.causes.join(", caused by ")))
        }
        (Ending::TimedOut, _) => (Verdict::Timeout, "the tests ran out of time".into()),
        (Ending::Died(death), _) if death.came_from_outside() => {
            (Verdict::Error, format!("the JVM was killed\n{death}"))
        }
        (Ending::Died(death), _) => (Verdict::Killed, format!("the JVM ended\n{death}")),
        _ => (Verdict::Survived, String::new()),
    };
    Replay { verdict, evidence }
}

/// Makes the edit in a copy of the file, and compiles every source that could depend on it.
fn compile_all(
    context: &Context,
    sandbox: &Sandbox,
    mutant: Option<&Mutant>,
) -> Result<Vec<Diagnostic>> {
    let copy = tempfile::NamedTempFile::new_in(context.scratch.path())?;
    let mut edited = None;
    if let Some(mutant) = mutant {
        let (source, span) = (&context.mutants.files[mutant.file].tree.source, &mutant.edit.span);
        let mut bytes = std::fs::read(&source.path)?;
        bytes.splice(
            source.stored_offset(span.start)..source.stored_offset(span.end),
            source.encode(&mutant.edit.text),
        );

        std::fs::write(&copy, bytes)?;
        edited = Some(&source.path);
    }
    let mut compiled: Vec<&PathBuf> = Vec::new();
    for set in context.project.source_sets() {
        let is_affected = edited.is_none_or(|file| {
            set.files.contains(file) || set.class_path.iter().any(|it| compiled.contains(&it))
        });
        if !is_affected {
            continue;
        }
        compiled.push(&set.classes);
        let class_path = set.class_path.iter().map(|it| sandbox.path_of(it)).collect();
        let in_copy = SourceSet { class_path, ..set.clone() };
        let mut job = Job::of_files(&in_copy, &set.files);
        if let Some(file) = edited {
            job = job.with_edit(file, Contents::StoredAt(copy.path()));
        }
        let errors = context.compilers.compile(&job, &sandbox.path_of(&set.classes))?;
        if !errors.is_empty() {
            return Ok(errors);
        }
    }
    Ok(Vec::new())
}
