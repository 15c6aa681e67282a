//! Compiles woven sources, and moves mutants out of the build until javac accepts it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use tempfile::TempDir;

use super::Layout;
use super::file::{Candidate, Plan, is_weavable, weave};
use super::repetition::Openness;
use crate::jvm::Helpers;
use crate::mutant::Mutants;
use crate::project::Project;
use crate::syntax::{Compilers, Contents, Diagnostic, Input, Job, Kind, Node, Role};
use crate::workspace::Scratch;

pub struct Build {
    pub layout: Layout,
    /// Each module's woven classes.
    pub classes: Vec<TempDir>,
}

pub struct Builder<'a> {
    pub project: &'a Project,
    pub mutants: &'a Mutants,
    pub compilers: &'a Compilers,
    pub helpers: &'a Helpers,
    pub scratch: &'a Scratch,
}

impl Builder<'_> {
    /// Builds as many of the pending mutants as fit, and leaves the rest pending.
    pub fn build(&self, pending: &mut Vec<usize>, is_observed: bool) -> Result<Build> {
        let empty_plan = |file: usize| Plan {
            file,
            tree: &self.mutants.files[file].tree,
            woven: Vec::new(),
            alone: Vec::new(),
            bare: Default::default(),
            is_observed,
        };
        // A difference may be lost in a file that has no mutant.
        let observed = (0..self.mutants.files.len()).filter(|_| is_observed);
        let mut plans: BTreeMap<_, _> = observed.map(|file| (file, empty_plan(file))).collect();
        for index in pending.drain(..) {
            let mutant = &self.mutants.all[index];
            let plan = plans.entry(mutant.file).or_insert_with(|| empty_plan(mutant.file));
            let list = if is_weavable(self.mutants.node(mutant), &mutant.edit) {
                &mut plan.woven
            } else {
                &mut plan.alone
            };
            list.push((index, &mutant.edit));
        }
        let openness = Openness::of(self.mutants.files.iter().map(|it| &it.tree));
        let layout = Layout {
            predictable_classes: openness.classes.iter().cloned().collect(),
            ..Layout::default()
        };
        let mut build = Build { layout, classes: Vec::new() };
        for (index, module) in self.project.modules.iter().enumerate() {
            let mut plans: Vec<_> = plans
                .values_mut()
                .filter(|plan| self.mutants.files[plan.file].module == index)
                .collect();
            let ahead: [PathBuf; 1] = [self.helpers.runtime(&module.main.jdk)?];
            let first_point = build.layout.points.len();
            loop {
                let texts: Vec<_> =
                    plans.iter().map(|plan| weave(plan, &openness, &mut build.layout)).collect();
                let inputs = plans.iter().zip(&texts).map(|(plan, text)| Input {
                    path: &plan.tree.source.path,
                    contents: Contents::Text(text),
                });
                let job = Job { set: &module.main, inputs: inputs.collect(), ahead: &ahead };
                let classes = self.scratch.folder()?;
                let errors = self.compilers.compile(&job, classes.path())?;
                if errors.is_empty() {
                    build.classes.push(classes);
                    break;
                }
                let relieved = plans
                    .iter_mut()
                    .map(|plan| relieve(plan, &errors, pending))
                    .filter(|it| *it)
                    .count();
                if relieved == 0 {
                    bail!("the woven sources do not compile:\n{}", Diagnostic::summary(&errors));
                }
                build.layout.points.truncate(first_point);
            }
        }
        pending.iter().for_each(|deferred| _ = build.layout.placements.remove(deferred));
        Ok(build)
    }
}

/// Takes out of one file what its errors point at, and tells whether there was anything to take.
fn relieve(plan: &mut Plan, errors: &[Diagnostic], deferred: &mut Vec<usize>) -> bool {
    let tree = plan.tree;
    let holds = |node: Node, line| {
        (tree.source.line_of(node.span().start)..=tree.source.line_of(node.span().end))
            .contains(&line)
    };
    let before = (plan.woven.len(), plan.bare.len());
    let had: Vec<Candidate> = plan.woven.clone();
    let mut handled = Vec::new();
    for error in errors.iter().filter(|error| error.path == tree.source.path) {
        let is_too_large = error.code.starts_with("compiler.err.limit.");
        let member = tree.nodes().rfind(|it| {
            it.role() == Role::Members && it.kind() != Kind::Class && holds(*it, error.line)
        });
        if is_too_large && handled.contains(&member) {
            continue;
        }
        handled.push(member);
        // All initialisers of a class share one method with its constructors, or with each other.
        let shares_code = |node: Node| {
            member.is_none_or(|it| {
                it.contains(node)
                    || it.method_name().starts_with('<')
                        && it.parent() == node.member().parent()
                        && it.method_name() == node.method_name()
            })
        };
        let on_line = |node: Node| !is_too_large && holds(node, error.line);
        let among = |test: &dyn Fn(Node) -> bool| {
            had.iter().filter(|it| test(tree.node(it.1.node))).map(|it| it.0).collect::<Vec<_>>()
        };
        let mut suspects = Some(among(&on_line))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| among(&shares_code));
        if suspects.is_empty() {
            plan.bare.extend(
                tree.nodes()
                    .filter(|it| it.role() == Role::Members && shares_code(*it))
                    .map(|it| it.id),
            );
        }
        let can_wait = is_too_large && suspects.len() > 1;
        let moved = suspects.split_off(if can_wait { suspects.len() / 2 } else { 0 });
        let taken = plan.woven.extract_if(.., |it| moved.binary_search(&it.0).is_ok());
        if can_wait {
            deferred.extend(taken.map(|it| it.0));
        } else {
            plan.alone.extend(taken);
        }
    }
    deferred.sort_unstable();
    before != (plan.woven.len(), plan.bare.len())
}
