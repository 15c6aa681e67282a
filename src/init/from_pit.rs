//! Turns the modules' settings for PIT into keys of `peaberry.toml`, and names what has no counterpart.

use std::collections::{BTreeSet, HashSet};

use regex::Regex;
use serde_json::Value;

use super::Keys;
use crate::project::{Module, Pit, Project, files_below};

const MUTATORS: [(&str, &str); 23] = [
    ("DEFAULTS", "pit"),
    ("NEW_DEFAULTS", "pit"),
    ("STRONGER", "default"),
    ("ALL", "all"),
    ("CONDITIONALS_BOUNDARY", "conditional-boundary"),
    ("INCREMENTS", "increment"),
    ("INVERT_NEGS", "invert-negative"),
    ("MATH", "math"),
    ("NEGATE_CONDITIONALS", "negate-conditional"),
    ("VOID_METHOD_CALLS", "void-call"),
    ("EMPTY_RETURNS", "empty-return"),
    ("FALSE_RETURNS", "false-return"),
    ("TRUE_RETURNS", "true-return"),
    ("NULL_RETURNS", "null-return"),
    ("PRIMITIVE_RETURNS", "primitive-return"),
    ("RETURNS", "empty-return,false-return,true-return,null-return,primitive-return"),
    ("REMOVE_CONDITIONALS", "if-true,if-false"),
    ("ABS", "ABS"),
    ("AOR", "AOR"),
    ("OBBN", "LOR"),
    ("ROR", "ROR"),
    ("UOI", "UOI"),
    ("OLD_DEFAULTS", "pit"),
];

/// What PIT avoids unless told otherwise. Peaberry does so by itself only with a set of operators.
const LOGGING: [&str; 5] = [
    "java.util.logging",
    "org.apache.log4j",
    "org.apache.logging.log4j",
    "org.slf4j",
    "org.apache.commons.logging",
];

/// The settings that are read below, and those that only concern PIT's own machinery.
const SETTLED: &str = "avoidCallsTo excludedClasses excludedGroups excludedMethods \
    excludedTestClasses fullMutationMatrix includedGroups includedTestMethods jvmArgs \
    mutationThreshold mutators skip skipFailingTests skipPitest targetClasses targetTests threads \
    addJUnitPlatformLauncher fileExtensionsToFilter junit5PluginVersion pitestVersion reportDir \
    testPlugin useClasspathFile useClasspathJar verbosity";

/// Values that say what Peaberry does anyway.
const USUAL: [(&str, &str); 3] =
    [("mainSourceSets", "main"), ("testSourceSets", "test"), ("mutationEngine", "gregor")];

const ADVICE: [(&str, &str); 7] = [
    ("timeoutConstant timeoutConstInMillis timeoutFactor", "timeouts follow each test's own time"),
    (
        "withHistory historyInputFile historyOutputFile historyInputLocation \
         historyOutputLocation enableDefaultIncrementalAnalysis",
        "the cache is on by default",
    ),
    ("outputFormats", "every run writes all formats"),
    ("reportsDirectory", "`out` names a folder, which should not be PIT's"),
    ("environmentVariables", "tests get the environment that the build gives them"),
    ("testSourceSets", "`test-task` chooses Gradle's test tasks"),
    ("coverageThreshold testStrengthThreshold maxSurviving", "the only gate is `min-score`"),
];

struct Carrier<'a> {
    project: &'a Project,
    /// The modules that PIT runs on.
    modules: Vec<(&'a Module, &'a Pit)>,
    keys: Keys,
    notes: BTreeSet<String>,
}

/// Nothing, if the build does not configure PIT.
pub fn carry_over(project: &Project, notes: &mut Vec<String>) -> Keys {
    let (modules, others): (Vec<_>, Vec<_>) = project
        .modules
        .iter()
        .filter(|it| project.is_in_scope(it) && !it.main.files.is_empty())
        .partition(|it| it.pit.as_ref().is_some_and(|it| !is_on(it, "skip", "skipPitest")));
    let modules: Vec<_> = modules.iter().filter_map(|it| Some((*it, it.pit.as_ref()?))).collect();
    if modules.is_empty() {
        return Keys::new();
    }
    let mut carrier = Carrier { project, modules, keys: Keys::new(), notes: BTreeSet::new() };
    carrier.targets();
    carrier.exclusions(&others);
    carrier.operators();
    carrier.tests();
    carrier.numbers_and_switches();
    carrier.leftovers();
    notes.extend(carrier.notes);
    carrier.keys
}

fn values<'a>(pit: &'a Pit, name: &str) -> &'a [String] {
    pit.settings.get(name).map_or(&[], Vec::as_slice)
}

fn is_on(pit: &Pit, name: &str, alias: &str) -> bool {
    [name, alias].iter().any(|it| values(pit, it) == ["true"])
}

impl Carrier<'_> {
    fn set_list(&mut self, key: &str, mut items: Vec<String>) {
        let mut seen = HashSet::new();
        items.retain(|it| seen.insert(it.clone()));
        if !items.is_empty() {
            self.keys.insert(key.into(), items.into());
        }
    }

    fn lose(&mut self, what: &str, why: &str) {
        self.notes.insert(format!("Not carried over: {what}: {why}"));
    }

    /// The values of all modules, since one file serves them all.
    fn joined(&mut self, name: &str) -> Vec<String> {
        let lists: Vec<_> = self.modules.iter().map(|(_, pit)| values(pit, name)).collect();
        if lists.iter().any(|it| *it != lists[0]) {
            self.notes.insert(format!("{name} differs between modules; its values apply to all"));
        }
        lists.concat()
    }

    /// Nothing, unless each module has some: one module's choice would leave another with no tests.
    fn narrowing(&mut self, name: &str) -> Vec<String> {
        let having = self.modules.iter().filter(|(_, pit)| !values(pit, name).is_empty()).count();
        if having == self.modules.len() {
            return self.joined(name);
        } else if having > 0 {
            self.lose(name, "only some modules set it");
        }
        Vec::new()
    }

    fn globs(&mut self, name: &str, patterns: &[String]) -> Vec<String> {
        let mut globs = Vec::new();
        for pattern in patterns {
            if pattern.starts_with('~') {
                self.lose(&format!("`{pattern}` of {name}"), "write it with * and not as a regex");
            } else if pattern.contains('?') && name.contains("Test") {
                self.lose(&format!("`{pattern}` of {name}"), "patterns of tests have no ?");
            } else if pattern.contains("**.") {
                // It stands for any number of packages, or none.
                globs.extend(["", "*."].map(|it| pattern.replace("**.", it)));
            } else {
                globs.push(pattern.clone());
            }
        }
        globs
    }

    /// A pattern for all of a module's sources.
    fn folder_of(&self, module: &Module) -> Vec<String> {
        let first = |file: &std::path::PathBuf| {
            let below = file.strip_prefix(&module.directory).ok()?.components().next()?;
            Some(module.directory.join(below)).filter(|it| *it != module.build_directory)
        };
        let folders: BTreeSet<_> = module.main.files.iter().filter_map(first).collect();
        folders.iter().map(|it| format!("{}/", self.project.relative(it))).collect()
    }

    fn targets(&mut self) {
        if self.modules.iter().all(|(_, pit)| values(pit, "targetClasses").is_empty()) {
            return;
        }
        let classes: Vec<_> = self.modules.iter().flat_map(|(it, _)| classes_of(it)).collect();
        let mut targets = Vec::new();
        for (module, pit) in self.modules.clone() {
            if values(pit, "targetClasses").is_empty() {
                targets.extend(self.folder_of(module));
            }
            for glob in self.globs("targetClasses", values(pit, "targetClasses")) {
                let wild = regex::escape(&glob).replace(r"\*", ".*").replace(r"\?", ".");
                let pattern = Regex::new(&format!("^{wild}$"));
                // PIT passes over a target that matches nothing, and a run would refuse it.
                if pattern.is_ok_and(|it| classes.iter().any(|class| it.is_match(class))) {
                    targets.push(glob);
                } else {
                    self.lose(&format!("`{glob}` of targetClasses"), "it matches no class");
                }
            }
        }
        self.set_list("target", targets);
    }

    fn exclusions(&mut self, without_pit: &[&Module]) {
        let (classes, methods) = (self.joined("excludedClasses"), self.joined("excludedMethods"));
        let mut excluded = self.globs("excludedClasses", &classes);
        excluded.extend(self.globs("excludedMethods", &methods).iter().map(|it| format!("*#{it}")));
        for module in without_pit {
            // The pattern for the topmost module's sources would match those of the others too.
            if module.directory == self.project.root {
                self.notes.insert(format!("PIT leaves {} out, and Peaberry does not", module.name));
            } else {
                excluded.extend(self.folder_of(module));
            }
        }
        self.set_list("exclude", excluded);
    }

    fn operators(&mut self) {
        let mut mutators = self.joined("mutators");
        if self.modules.iter().any(|(_, pit)| values(pit, "mutators").is_empty()) {
            mutators.push("DEFAULTS".into());
        }
        let (mut added, mut subtracted) = (Vec::new(), Vec::new());
        for mutator in &mutators {
            let name = mutator.trim_start_matches('-');
            let Some((_, operators)) = MUTATORS.iter().find(|(it, _)| *it == name) else {
                self.lose(
                    &format!("the mutator {name}"),
                    "`peaberry operators` lists what there is",
                );
                continue;
            };
            if ["STRONGER", "ALL", "OLD_DEFAULTS"].contains(&name) {
                self.notes.insert(format!("`{operators}` is only the nearest set to {name}"));
            }
            if name == mutator {
                added.extend(operators.split(',').map(str::to_owned));
            } else {
                subtracted.extend(operators.split(',').map(|it| format!("-{it}")));
            }
        }
        if added.is_empty() {
            added.push("pit".into());
        }
        let mut avoided = self.joined("avoidCallsTo");
        if avoided.is_empty() && !added.iter().any(|it| it == "pit" || it == "default") {
            avoided = LOGGING.map(str::to_owned).into();
        }
        self.set_list("operators", [added, subtracted].concat());
        self.set_list("avoid-calls-to", avoided);
    }

    fn tests(&mut self) {
        let named = self.narrowing("targetTests");
        let mut included = self.globs("targetTests", &named);
        // Part of the list would leave out tests that PIT runs.
        if included.len() < named.len() {
            included.clear();
        }
        let methods = self.narrowing("includedTestMethods");
        if !methods.is_empty() {
            let classes = if included.is_empty() { vec!["*".into()] } else { included };
            let of = |class| methods.iter().map(move |method| format!("{class}#{method}"));
            included = classes.iter().flat_map(of).collect();
        }
        self.set_list("include-test", included);
        let excluded = self.joined("excludedTestClasses");
        let excluded = self.globs("excludedTestClasses", &excluded);
        self.set_list("exclude-test", excluded);
        let (included, excluded) =
            (self.narrowing("includedGroups"), self.joined("excludedGroups"));
        self.set_list("include-tag", included);
        self.set_list("exclude-tag", excluded);
        let flags = self.joined("jvmArgs");
        self.set_list("jvm-arg", flags);
    }

    fn numbers_and_switches(&mut self) {
        for (name, key) in [("mutationThreshold", "min-score"), ("threads", "jobs")] {
            let is_valid = |it: &f64| match key {
                "jobs" => *it >= 0.0 && it.fract() == 0.0,
                _ => (0.0..=100.0).contains(it),
            };
            let texts = self.modules.iter().flat_map(|(_, pit)| values(pit, name));
            let numbers: Option<Vec<f64>> =
                texts.map(|it| it.parse().ok().filter(is_valid)).collect();
            let Some(mut numbers) = numbers else {
                self.lose(name, "it is no number that fits");
                continue;
            };
            numbers.retain(|it| *it > 0.0);
            let Some(least) = numbers.iter().copied().reduce(f64::min) else {
                continue;
            };
            if numbers.len() < self.modules.len() || numbers.iter().any(|it| *it != least) {
                self.notes
                    .insert(format!("{name} differs between modules; the least applies to all"));
            }
            let value = if key == "jobs" { Value::from(least as u64) } else { least.into() };
            self.keys.insert(key.into(), value);
        }
        for (name, key) in
            [("skipFailingTests", "skip-failing-tests"), ("fullMutationMatrix", "matrix")]
        {
            if self.modules.iter().any(|(_, pit)| values(pit, name) == ["true"]) {
                self.keys.insert(key.into(), true.into());
            }
        }
    }

    fn leftovers(&mut self) {
        let is_among = |names: &str, name: &str| names.split_whitespace().any(|it| it == name);
        for (_, pit) in self.modules.clone() {
            for (name, given) in &pit.settings {
                let is_usual = USUAL.iter().any(|(it, usual)| it == name && *given == [*usual]);
                if !is_usual && !is_among(SETTLED, name) {
                    let advice = ADVICE.iter().find(|(names, _)| is_among(names, name));
                    self.lose(name, advice.map_or("it has no counterpart", |it| it.1));
                }
            }
            for what in &pit.withheld {
                self.lose(what, "its value may be secret, or depends on the machine. Give it on the command line");
            }
            for name in &pit.other_profiles {
                self.lose(
                    &format!("the profile {name}"),
                    "it is off, and --build-arg -PNAME turns one on",
                );
            }
            self.notes.extend(
                pit.profile.iter().map(|it| format!("PIT's settings come from the profile {it}")),
            );
        }
    }
}

fn classes_of(module: &Module) -> Vec<String> {
    let name = |file: &std::path::PathBuf| {
        let path = file.strip_prefix(&module.main.classes).ok()?.with_extension("");
        Some(path.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>().join("."))
    };
    files_below(&module.main.classes, "class").iter().filter_map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operators::Selection;

    #[test]
    fn each_counterpart_of_a_mutator_exists() {
        for (mutator, operators) in MUTATORS {
            assert!(Selection::parse(&[operators]).is_ok(), "{mutator}");
        }
    }
}
