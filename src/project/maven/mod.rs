//! A Maven build. Maven compiles it and hands over its model; no POM is read here.

mod compiler;
mod model;
mod patterns;
mod providers;
mod session;
mod surefire;

use std::path::PathBuf;

use anyhow::Result;

use super::{Build, Loader, Module, Project, Tool, plugins};
use session::Session;

pub(super) fn load(build: &Build, loader: &Loader) -> Result<Project> {
    // The settings of the plug-ins up to this phase are handed over, though none runs past the compiling.
    let planned = loader
        .tests
        .as_ref()
        .map_or("test-compile", |it| if it.integration { "integration-test" } else { "test" });
    let arguments = [
        loader.build_arguments,
        &[format!("-Dpeaberry.phase={planned}"), "process-test-classes".into()],
    ]
    .concat();
    let (mut session, described) = Session::start(build, &arguments, loader.helpers)?;
    let mut modules = Vec::new();
    for (index, module) in described.iter().enumerate() {
        if loader.tests.is_some() {
            plugins::refuse_unsupported(&module.name, &module.plugins)?;
        }
        if module.executions.is_empty() {
            continue;
        }
        let mut fetch = |wanted: &[String]| session.fetch(index, wanted);
        modules.push(Module {
            name: module.name.clone(),
            directory: module.directory.clone(),
            build_directory: module.build_directory.clone(),
            main: compiler::main_sources(module, &mut fetch)?,
            other_sets: vec![compiler::test_sources(module, &mut fetch)?],
            tests: surefire::test_jvms(module, &mut fetch)?,
            pit: module.pit.as_ref().map(|it| it.without_secrets(&build.top)),
        });
    }
    let own = described.iter().find(|module| module.directory == build.root);
    let is_predictable = described.iter().all(|it| plugins::are_predictable(&it.plugins));
    let inputs = described.iter().flat_map(|it| [&it.inputs, &it.main_roots, &it.test_roots]);
    Ok(Project {
        other_inputs: is_predictable.then(|| inputs.flatten().cloned().collect()),
        ..Project::built(build, own.map(|it| it.build_directory.clone()), modules)
    })
}

/// Fetches jars for a project that has no build, through the user's own Maven settings.
pub(super) fn fetch(coordinates: &[String], loader: &Loader) -> Result<Vec<PathBuf>> {
    let folder = tempfile::tempdir_in(loader.scratch)?;
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>peaberry</groupId><artifactId>fetch</artifactId><version>1</version><packaging>pom</packaging></project>";
    std::fs::write(folder.path().join("pom.xml"), pom)?;
    let build = Build { tool: Tool::Maven, root: folder.path().into(), top: folder.path().into() };
    fetch_in(&build, coordinates, loader)
}

pub(super) fn fetch_in(
    build: &Build,
    coordinates: &[String],
    loader: &Loader,
) -> Result<Vec<PathBuf>> {
    let arguments =
        [loader.build_arguments, &["-Dpeaberry.phase=validate".into(), "validate".into()]].concat();
    Session::start(build, &arguments, loader.helpers)?.0.fetch(0, coordinates)
}
