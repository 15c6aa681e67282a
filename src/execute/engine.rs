//! Takes mutants through their builds, and through the tests of each module that can see them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Context;
use super::launch::Launch;
use super::pool::{Pool, Work};
use super::station::Floor;
use super::worker::Blueprint;
use crate::bytecode::Code;
use crate::jvm::confinement_is_enforced;
use crate::project::files_below;
use crate::weave::{ObservedTests, Placement, hook_classes};
use crate::workspace::install_file;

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
    let class_folders: Vec<PathBuf> =
        project.source_sets().flat_map(|set| set.outputs().cloned()).collect();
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
            // In the order of the class path, which decides between classes of one name.
            let folders: Vec<_> =
                jvm.class_path.iter().filter(|it| class_folders.contains(it)).cloned().collect();
            let copies: Vec<_> = folders.iter().map(|it| master.path_of(it)).collect();
            let classes = hook_classes(&copies, errand.code())?;
            let blueprint = Blueprint {
                launch: Launch::new(context, jvm)?,
                layout: &build.layout,
                classes: &classes,
                class_folders: &folders,
            };
            let can_collide = !context.settings.writable.is_empty() || !confinement_is_enforced();
            let floor = Floor::new(blueprint, progress, can_collide);
            errand.run(&mut Pool::open(context, &floor, &master, work.len())?, work)?;
        }
        if pending.is_empty() {
            return Ok(());
        }
    }
}

/// Puts woven classes in place of the project's own, in the copy.
fn install(woven: &Path, folder: &Path) -> Result<()> {
    for class in files_below(woven, "class") {
        install_file(&class, &folder.join(class.strip_prefix(woven)?))?;
    }
    Ok(())
}
