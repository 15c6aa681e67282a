//! How the build starts a module's tests.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::TestClasses;
use crate::jvm::Jdk;

#[derive(Serialize, Deserialize, Clone)]
pub struct TestJvm {
    /// Tells it from the project's others.
    pub name: String,
    pub jdk: Jdk,
    pub class_path: Vec<PathBuf>,
    /// Set where part of `class_path` goes on the module path.
    pub module_root: Option<ModuleRoot>,
    pub flags: Vec<String>,
    pub properties: BTreeMap<String, String>,
    /// None takes a variable away.
    pub environment: BTreeMap<String, Option<String>>,
    pub working_directory: PathBuf,
    pub classes: TestClasses,
    /// Whether each test class gets a JVM of its own.
    pub isolates_classes: bool,
    /// Whether the build passes although tests fail.
    pub tolerates_failures: bool,
    pub platform: Platform,
}

impl TestJvm {
    /// The inherited environment, and then the build's changes to it.
    pub fn variables(&self) -> impl Iterator<Item = (String, Option<String>)> {
        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, Some(value.into_string().ok()?)))
        });
        inherited.chain(self.environment.clone())
    }
}

/// The module that the tests run in.
#[derive(Serialize, Deserialize, Clone)]
pub struct ModuleRoot {
    /// The folder that holds its `module-info.class`.
    pub classes: PathBuf,
    /// The tests' classes, where they are no module of their own.
    pub patch: Option<PathBuf>,
}

/// Settings of the JUnit Platform.
#[derive(Serialize, Deserialize, Clone, Default)]
pub struct Platform {
    /// Changes with every library that the worker is compiled against.
    pub version: String,
    pub parameters: BTreeMap<String, String>,
    /// A test has to pass them all.
    pub filters: Vec<Filter>,
    pub included_engines: Vec<String>,
    pub excluded_engines: Vec<String>,
    pub testng: Option<TestNg>,
}

/// Where a list of what is included is empty, everything is.
#[derive(Serialize, Deserialize, Clone, Default)]
pub struct Filter {
    /// Java's regular expressions, over names such as `a/b/Outer$Inner#method`.
    pub included_names: Vec<String>,
    pub excluded_names: Vec<String>,
    /// The JUnit Platform's tag expressions, unless `tags` says otherwise.
    pub included_tags: Vec<String>,
    pub excluded_tags: Vec<String>,
    pub tags: Tags,
    /// The engines whose tests pass whatever their tags.
    pub spared_engines: Vec<String>,
}

/// What a filter's tags are matched against. `peaberry.suite.Selection` knows these by name.
#[derive(Serialize, Deserialize, Clone, Copy, Default, Debug)]
pub enum Tags {
    #[default]
    Plain,
    /// JUnit 4's categories, which also stand for their subtypes.
    Categories,
    /// The full and simple names of JUnit 4's categories, letter for letter. Other engines' tests pass.
    CategoryNames,
}

#[derive(Serialize, Deserialize, Clone, Default)]
pub struct TestNg {
    pub suite_files: Vec<PathBuf>,
    pub included_groups: Vec<String>,
    pub excluded_groups: Vec<String>,
    pub listeners: Vec<String>,
}

impl Filter {
    /// A class, a method or a package in Gradle's notation, where `#` may stand before a method.
    pub fn name_pattern(pattern: &str) -> String {
        let package = if pattern.starts_with(char::is_uppercase) { "(?:.*/)?" } else { "" };
        let name = regex::escape(pattern).replace(r"\.", "[/#]").replace(r"\*", ".*");
        format!("{package}{name}(?:#.*)?")
    }
}

/// A coverage agent would add members to the classes, and write into the project.
pub(super) fn is_coverage_agent(flag: &str) -> bool {
    let jar = flag.strip_prefix("-javaagent:").and_then(|it| it.split('=').next());
    let name = jar.and_then(|it| it.rsplit(std::path::is_separator).next()).unwrap_or_default();
    ["jacoco", "kover", "intellij-coverage"].iter().any(|it| name.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn name_patterns_match_classes_and_methods() {
        for (pattern, name, matches) in [
            ("FooTest", "a/b/FooTest#adds", true),
            ("FooTest", "a/b/BigFooTest#adds", false),
            ("FooTest.adds", "a/b/FooTest#adds", true),
            ("FooTest#add", "a/b/FooTest#adds", false),
            ("a.b.*", "a/b/c/FooTest#adds", true),
            ("b.FooTest", "a/b/FooTest#adds", false),
            ("*.slow*", "a/FooTest#slowly", true),
        ] {
            let expression = format!("^{}$", Filter::name_pattern(pattern));
            assert_eq!(
                regex::Regex::new(&expression).unwrap().is_match(name),
                matches,
                "{pattern}"
            );
        }
    }
}
