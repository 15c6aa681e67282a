//! Has the right tool build and describe a project, and does what is the same for all tools.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::libraries::remembered;
use super::test_classes::class_files;
use super::{Build, Filter, Project, Tool, gradle, in_build_order, maven, plain};
use crate::fault::usage;
use crate::jvm::Helpers;

/// A first build downloads everything that it needs.
pub(super) const BUILD_DEADLINE: Duration = Duration::from_secs(2 * 60 * 60);

pub struct Loader<'a> {
    pub helpers: &'a Helpers,
    /// For files that hold the build's settings, which may be secret.
    pub scratch: &'a Path,
    /// The libraries of a plain folder.
    pub class_path: &'a [PathBuf],
    pub encoding: Option<&'a str>,
    pub build_arguments: &'a [String],
    /// None if no test is to run. Then no launcher is fetched.
    pub tests: Option<TestChoice<'a>>,
}

pub struct TestChoice<'a> {
    /// Adds Failsafe's executions, or all of Gradle's test tasks.
    pub integration: bool,
    /// Gradle's test tasks, in place of `test`.
    pub tasks: &'a [String],
    pub filter: Filter,
    /// For the tests' JVMs, after the build's own.
    pub flags: &'a [String],
}

impl Loader<'_> {
    pub fn load(&self, build: &Build) -> Result<Project> {
        self.refuse_misplaced_options(build.tool)?;
        let load = match build.tool {
            Tool::Maven => maven::load,
            Tool::Gradle => gradle::load,
            Tool::None => plain::load,
        };
        let mut project = load(build, self)?;
        if build.top != build.root && !project.modules.iter().any(|it| project.is_in_scope(it)) {
            project =
                load(&Build { top: build.root.clone(), root: build.root.clone(), ..*build }, self)?;
        }
        project.modules = in_build_order(project.modules, |module| &module.main);
        look_into_own_jars(&mut project);
        for jvm in project.modules.iter_mut().flat_map(|module| &mut module.tests) {
            jvm.platform.filters.extend(self.tests.iter().map(|it| it.filter.clone()));
            jvm.flags.extend(self.tests.iter().flat_map(|it| it.flags).cloned());
        }
        Ok(project)
    }

    /// Fetches jars for Peaberry's own use through the project's build tool, so that its mirrors apply.
    pub fn fetch(&self, build: &Build, coordinates: &[String]) -> Result<Vec<PathBuf>> {
        remembered(coordinates, self.helpers, &mut |wanted| match build.tool {
            Tool::Maven => maven::fetch_in(build, wanted, self),
            Tool::Gradle => gradle::fetch(build, wanted, self),
            Tool::None => maven::fetch(wanted, self),
        })
    }

    fn refuse_misplaced_options(&self, tool: Tool) -> Result<()> {
        if tool != Tool::None && (!self.class_path.is_empty() || self.encoding.is_some()) {
            Err(usage!(
                "`classpath` and `encoding` are for a folder with no build file; here the build decides both"
            ))
        } else if tool == Tool::None && !self.build_arguments.is_empty() {
            Err(usage!("`build-arg` is for Maven and Gradle, and this folder has no build file"))
        } else if tool != Tool::Gradle && self.tests.as_ref().is_some_and(|it| !it.tasks.is_empty())
        {
            Err(usage!(
                "`test-task` is for Gradle. With Maven, --integration-tests adds Failsafe's tests"
            ))
        } else {
            Ok(())
        }
    }
}

/// The project's wrapper script, or else the installed tool.
pub(super) fn launcher(build: &Build, wrapper: &str, tool: &str) -> Option<Command> {
    let installed = || which::which(tool).ok().map(Command::new);
    let mut command = crate::system::wrapper(&build.top, wrapper).or_else(installed)?;
    command.current_dir(&build.top);
    Some(command)
}

/// A jar that the build made of a module's classes would hide their mutants, so they go before it.
fn look_into_own_jars(project: &mut Project) {
    let outputs: Vec<_> = project.source_sets().map(|it| it.classes.clone()).collect();
    let own: Vec<_> = project.modules.iter().map(|it| it.build_directory.clone()).collect();
    for jvm in project.modules.iter_mut().flat_map(|module| &mut module.tests) {
        let mut class_path = Vec::new();
        for entry in std::mem::take(&mut jvm.class_path) {
            if entry.is_file() && own.iter().any(|it| entry.starts_with(it)) {
                let classes = class_files(&entry);
                let is_packed =
                    |folder: &&PathBuf| classes.iter().any(|it| folder.join(it).is_file());
                class_path.extend(outputs.iter().filter(is_packed).cloned());
            }
            class_path.push(entry);
        }
        let mut seen = std::collections::HashSet::new();
        class_path.retain(|it| seen.insert(it.clone()));
        jvm.class_path = class_path;
    }
}
