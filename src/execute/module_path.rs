//! The flags that run tests in a named module, as Surefire and Gradle do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Context;
use crate::jvm::{Helper, Process, QUICK_START, Request, join_paths};
use crate::project::{ModuleRoot, SourceSet, TestJvm};
use crate::workspace::Sandbox;

/// It only reads the descriptors of some jars.
const DEADLINE: Duration = Duration::from_secs(300);

/// Empty for tests that run on the class path.
#[derive(Default)]
pub struct ModulePath {
    /// The first is the one that holds the tests.
    modules: Vec<Named>,
    test_packages: BTreeSet<String>,
    /// Whether the tests are patched into the module that they test.
    is_patched: bool,
}

struct Named {
    name: String,
    entry: PathBuf,
    /// Further folders with its classes and resources.
    patches: Vec<PathBuf>,
    is_projects: bool,
}

impl ModulePath {
    pub fn resolve(context: &Context, jvm: &TestJvm, root: &ModuleRoot) -> Result<Self> {
        let resolver = context.helpers.classes(Helper::Modules, &jvm.jdk, "", || Ok(Vec::new()))?;
        let mut java = Command::new(jvm.jdk.tool("java"));
        java.args(QUICK_START).arg("-cp").arg(resolver).arg("peaberry.modules.Resolver");
        let mut process = Process::spawn(java, None)?;
        process.send(&Request::default().word(root.classes.display()).paths(&jvm.class_path));
        let picked: Vec<(String, PathBuf)> = process.expect("the module resolver", DEADLINE)?;
        let sets: Vec<_> = context.project.source_sets().collect();
        let named = |(name, entry): (String, PathBuf)| {
            let set = sets.iter().find(|it| it.classes == entry);
            let tests = root.patch.iter().filter(|_| entry == root.classes);
            let patches = tests.chain(set.into_iter().flat_map(|it| &it.other_outputs));
            Named { name, patches: patches.cloned().collect(), entry, is_projects: set.is_some() }
        };
        let classes = jvm.classes.names();
        Ok(Self {
            modules: picked.into_iter().map(named).collect(),
            test_packages: classes
                .iter()
                .filter_map(|it| Some(it.rsplit_once('.')?.0.to_owned()))
                .collect(),
            is_patched: root.patch.is_some(),
        })
    }

    pub fn holds(&self, entry: &Path) -> bool {
        self.modules.iter().any(|it| it.entry == entry)
    }

    pub fn flags(
        &self,
        sandbox: &Sandbox,
        overrides: Option<&Path>,
        is_woven: bool,
    ) -> Result<Vec<String>> {
        let Some(root) = self.modules.first() else {
            return Ok(Vec::new());
        };
        let joined = |entries: Vec<PathBuf>| {
            join_paths(entries.iter().map(|it| sandbox.path_of(it)))
                .map(|it| it.display().to_string())
        };
        let entries = self.modules.iter().map(|it| it.entry.clone()).collect();
        let mut flags = vec![
            format!("--module-path={}", joined(entries)?),
            "--add-modules=ALL-MODULE-PATH".into(),
        ];
        for module in self.modules.iter().filter(|it| it.is_projects) {
            let mut patches = SourceSet::overridden(
                &[&module.patches[..], std::slice::from_ref(&module.entry)].concat(),
                overrides,
            );
            patches.pop();
            if !patches.is_empty() {
                flags.push(format!("--patch-module={}={}", module.name, joined(patches)?));
            }
            // The hooks, like JUnit for patched tests, are in no module.
            if is_woven || self.is_patched && module.name == root.name {
                flags.push(format!("--add-reads={}=ALL-UNNAMED", module.name));
            }
        }
        let readers = ["ALL-UNNAMED", "org.junit.platform.commons"].join(",");
        flags.extend(
            self.test_packages.iter().map(|it| format!("--add-opens={}/{it}={readers}", root.name)),
        );
        Ok(flags)
    }
}
