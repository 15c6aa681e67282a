//! A Gradle build. Gradle compiles it and an init script hands over its model; no script is read here.

mod model;
mod session;
mod tasks;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::libraries::remembered;
use super::{Build, Loader, Module, Project, plugins};
use crate::fault::{did_you_mean, usage};
use model::Described;
use session::Session;

pub(super) fn load(build: &Build, loader: &Loader) -> Result<Project> {
    let session = Session { build, loader };
    let described = session.describe()?;
    ensure_tasks_exist(&described, loader.tests.as_ref().map_or(&[], |it| it.tasks))?;
    // Sibling projects come as jars, and mutants can only be put into folders.
    let sets = described.iter().flat_map(|it| &it.source_sets);
    let contents: HashMap<_, _> =
        sets.filter_map(|it| Some((it.jar.as_ref()?, &it.outputs))).collect();
    let unpacked = |class_path: &[PathBuf]| -> Vec<PathBuf> {
        let entry = |it| contents.get(it).map_or(std::slice::from_ref(it), |it| it);
        class_path.iter().flat_map(entry).cloned().collect()
    };

    let mut modules = Vec::new();
    for project in &described {
        if loader.tests.is_some() {
            plugins::refuse_unsupported(&project.path, &project.plugins)?;
        }
        let (main, others): (Vec<_>, Vec<_>) =
            project.source_sets.iter().partition(|it| it.name == "main");
        let Some(main) = main.first() else {
            continue;
        };
        let mut fetch = |wanted: &[String]| {
            remembered(wanted, loader.helpers, &mut |wanted| session.fetch(&project.path, wanted))
        };
        let set = |it: &model::Compilation| tasks::source_set(it, &unpacked(&it.class_path));
        let test =
            |it: &model::TestTask| tasks::test_jvm(it, &unpacked(&it.class_path), &mut fetch);
        modules.push(Module {
            name: project.name.clone(),
            directory: project.directory.clone(),
            build_directory: project.build_directory.clone(),
            main: set(main)?,
            other_sets: others.into_iter().map(set).collect::<Result<_>>()?,
            tests: project.tests.iter().map(test).collect::<Result<_>>()?,
            pit: project.pit.as_ref().map(|it| it.without_secrets(&build.top)),
        });
    }
    let own = described.iter().find(|it| it.directory == build.root);
    Ok(Project::built(build, own.map(|it| it.build_directory.clone()), modules))
}

/// The root project may declare no repository, so the first one with tests is asked.
pub(super) fn fetch(
    build: &Build,
    coordinates: &[String],
    loader: &Loader,
) -> Result<Vec<PathBuf>> {
    let session = Session { build, loader };
    let described = session.describe()?;
    let project = described.iter().find(|it| !it.test_task_names.is_empty());
    session.fetch(project.map_or(":", |it| &it.path), coordinates)
}

fn ensure_tasks_exist(described: &[Described], wanted: &[String]) -> Result<()> {
    let known = || described.iter().flat_map(|it| &it.test_task_names).map(String::as_str);
    match wanted.iter().find(|name| !known().any(|it| it == *name)) {
        Some(name) => {
            Err(usage!("the build has no test task `{name}`.{}", did_you_mean(name, known())))
        }
        None => Ok(()),
    }
}
