//! Takes mutants through their builds, and through the tests of each module that can see them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Context;
use super::launch::Launch;
use super::pool::{Pool, Work};
use super::station::Floor;
use super::worker::Blueprint;
use crate::bytecode::Code;
use crate::jvm::confinement_is_enforced;
use crate::project::{SourceSet, TestJvm, files_below};
use crate::weave::{Layout, ObservedTests, Placement, ProjectClasses, hook_classes};
use crate::workspace::{Master, install_file};

/// What is to be done with mutants once a module's tests have passed without them.
pub(super) trait Errand {
    fn run(&mut self, pool: &mut Pool, work: Work) -> Result<()>;

    fn is_done_with(&self, _mutant: usize) -> bool {
        false
    }

    /// The numbers of the project's methods, if it needs to know which of them run.
    fn code(&self) -> Option<&Code> {
        None
    }

    /// Whether some suite has to run even if none can see a mutant.
    fn lacks_tests(&self) -> bool {
        false
    }
}

pub(super) fn for_each_suite(
    context: &Context,
    mut pending: Vec<usize>,
    observed: Option<&ObservedTests>,
    errand: &mut dyn Errand,
) -> Result<()> {
    let Context { project, mutants, progress, .. } = *context;
    loop {
        progress.phase("Weaving");
        let build = context.builder().build(&mut pending, observed.is_some())?;
        let placements = &build.layout.placements;
        if pending.is_empty()
            && !placements.values().any(|it| matches!(it, Placement::Alone { .. }))
        {
            context.compilers.stop();
        }
        let master = context.copy_project()?;
        let woven = project.modules.iter().map(|it| &it.main.classes).zip(&build.classes);
        let tests =
            observed.iter().flat_map(|it| &it.classes).map(|(folder, woven)| (folder, woven));
        for (folder, woven) in woven.chain(tests) {
            install(woven.path(), &master.path_of(folder))?;
        }
        let mut premises = Premises::new(context, &master, &build.layout);
        let placed = || placements.keys().map(|it| &mutants.all[*it]);
        let is_any_seen = project.test_jvms().any(|jvm| placed().any(context.sight_of(jvm)));
        for jvm in project.test_jvms() {
            let can_see = context.sight_of(jvm);
            let mut work = Vec::from_iter(placements.clone());
            work.retain(|(mutant, _)| {
                can_see(&mutants.all[*mutant]) && !errand.is_done_with(*mutant)
            });
            if work.is_empty() && (is_any_seen || !errand.lacks_tests()) {
                continue;
            }
            let classes = premises.hook(jvm, errand.code())?;
            premises.open(jvm, &classes, work.len(), |pool| errand.run(pool, work))?;
        }
        if pending.is_empty() {
            return Ok(());
        }
    }
}

/// A copy of the project with one build in it, in which each module's tests can be given workers.
pub(super) struct Premises<'a> {
    context: &'a Context<'a>,
    master: &'a Master,
    layout: &'a Layout,
    members: usize,
    /// The tests of several modules may use one folder.
    hooked: HashMap<PathBuf, ProjectClasses>,
}

impl<'a> Premises<'a> {
    pub fn new(context: &'a Context<'a>, master: &'a Master, layout: &'a Layout) -> Self {
        Self { context, master, layout, members: 0, hooked: HashMap::new() }
    }

    /// In the order of the class path, which decides between classes of one name.
    fn folders(&self, jvm: &TestJvm) -> Vec<PathBuf> {
        let own: Vec<_> = self.context.project.source_sets().flat_map(SourceSet::outputs).collect();
        jvm.class_path.iter().filter(|it| own.contains(it)).cloned().collect()
    }

    pub fn hook(&mut self, jvm: &TestJvm, code: Option<&Code>) -> Result<ProjectClasses> {
        let mut classes = ProjectClasses::default();
        self.members = code.map_or(0, Code::count);
        for folder in self.folders(jvm) {
            if !self.hooked.contains_key(&folder) {
                self.hooked
                    .insert(folder.clone(), hook_classes(&self.master.path_of(&folder), code)?);
            }
            classes.extend(self.hooked[&folder].clone());
        }
        Ok(classes)
    }

    /// Runs the tests with no mutant, and then does the work, of which there are `size` pieces.
    pub fn open<T>(
        &self,
        jvm: &TestJvm,
        classes: &ProjectClasses,
        size: usize,
        work: impl FnOnce(&mut Pool) -> Result<T>,
    ) -> Result<T> {
        let Self { context, master, layout, members, .. } = *self;
        let (launch, class_folders) = (Launch::new(context, jvm)?, &self.folders(jvm));
        let can_collide = !context.settings.writable.is_empty() || !confinement_is_enforced();
        let blueprint = Blueprint { launch, layout, classes, members, class_folders };
        let floor = Floor::new(blueprint, context.progress, can_collide);
        work(&mut Pool::open(context, &floor, master, size)?)
    }
}

/// Puts woven classes in place of the project's own, in the copy.
fn install(woven: &Path, folder: &Path) -> Result<()> {
    for class in files_below(woven, "class") {
        install_file(&class, &folder.join(class.strip_prefix(woven)?))?;
    }
    Ok(())
}
