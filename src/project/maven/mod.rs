//! A Maven build. Maven compiles it and hands over its model; no POM is read here.

mod compiler;
mod model;
mod session;
mod surefire;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Loader, Module, Project};
use crate::jvm::{Helpers, Jdk};
use session::Session;

pub(super) fn load(root: &Path, loader: &Loader) -> Result<Project> {
    let (mut session, described) = Session::start(root, "process-test-classes", loader.helpers)?;
    let mut modules = Vec::new();
    for (index, module) in
        described.iter().enumerate().filter(|(_, module)| !module.executions.is_empty())
    {
        let mut fetch = |wanted: &[String]| session.fetch(index, wanted);
        let jdk = Jdk::of_tool(&module.java)?;
        modules.push(Module {
            directory: module.directory.clone(),
            build_directory: module.build_directory.clone(),
            main: compiler::main_sources(module, &mut fetch)?,
            test: compiler::test_sources(module, &mut fetch)?,
            tests: if loader.needs_tests {
                surefire::test_jvm(module, &jdk, &mut fetch)?
            } else {
                None
            },
            jdk,
        });
    }
    let top = described.iter().find(|module| module.directory == root);
    let build_directory =
        top.map_or_else(|| root.join("target"), |module| module.build_directory.clone());
    Ok(Project { root: root.to_owned(), build_directory, modules, is_built: true })
}

/// Fetches jars for a project that has no build, through the user's own Maven settings.
pub(super) fn fetch(coordinates: &[String], helpers: &Helpers) -> Result<Vec<PathBuf>> {
    let folder = tempfile::tempdir()?;
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>peaberry</groupId><artifactId>fetch</artifactId><version>1</version><packaging>pom</packaging></project>";
    std::fs::write(folder.path().join("pom.xml"), pom)?;
    Session::start(folder.path(), "validate", helpers)?.0.fetch(0, coordinates)
}

/// Takes Maven coordinates, and gives their jars with all that those need.
type Fetch<'a> = &'a mut dyn FnMut(&[String]) -> Result<Vec<PathBuf>>;
