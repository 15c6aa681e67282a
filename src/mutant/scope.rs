//! The main sources that are never mutated, and the mutants that only another compiler could judge.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::dependents::{changed_constant, constants_from, texts};
use super::{File, Mutant};
use crate::project::{Module, Project};

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct NotMutated {
    pub file: String,
    pub reason: String,
}

pub fn is_generated(module: &Module, file: &std::path::Path) -> bool {
    file.starts_with(&module.build_directory)
}

pub fn not_mutated(project: &Project) -> Vec<NotMutated> {
    let mut all = Vec::new();
    for module in project.modules.iter().filter(|it| project.is_in_scope(it)) {
        let generated = module.main.files.iter().filter(|it| is_generated(module, it));
        let generated = generated.chain(&module.main.processed).map(|it| (it, "generated"));
        let foreign = module.main.foreign.iter().map(|it| (it, "not compiled by javac"));
        all.extend(generated.chain(foreign).map(|(file, reason)| NotMutated {
            file: project.relative(file),
            reason: reason.into(),
        }));
    }
    all
}

/// Other compilers copy constants too, and Peaberry cannot run them again.
pub fn ignore_foreign_constants(project: &Project, file: &File, mutants: &mut [Mutant]) {
    let foreign: Vec<_> =
        project.modules.iter().flat_map(Module::source_sets).flat_map(|set| &set.foreign).collect();
    let mut users = std::collections::HashMap::new();
    for mutant in mutants.iter_mut().filter(|it| it.ignored.is_none() && !foreign.is_empty()) {
        if let Some(constant) = changed_constant(file.tree.node(mutant.edit.node)) {
            let user = users.entry(constant).or_insert_with(|| {
                let names = constants_from(&texts(project), constant);
                foreign.iter().find(|it| std::fs::read(it).is_ok_and(|text| names.is_match(&text)))
            });
            mutant.ignored = user.map(|it| {
                format!(
                    "its constant is copied into {}, which javac cannot compile",
                    project.relative(it)
                )
            });
        }
    }
}
