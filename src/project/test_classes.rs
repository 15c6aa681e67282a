//! Which compiled classes the build hands to the test engines, and in what order.

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Regex;
use walkdir::WalkDir;

use crate::fault::project_fault;

#[derive(Clone)]
pub struct TestClasses {
    pub folder: PathBuf,
    pub includes: Vec<Regex>,
    pub excludes: Vec<Regex>,
    /// Otherwise they run as the file system lists them, which is Surefire's default.
    pub sorted: bool,
    pub reversed: bool,
}

impl TestClasses {
    /// Every class but inner ones, which the engines find through their outer classes.
    pub fn all(folder: PathBuf) -> Self {
        Self {
            folder,
            includes: vec![Regex::new("").expect("it is empty")],
            excludes: Vec::new(),
            sorted: true,
            reversed: false,
        }
    }

    /// Binary names.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for entry in WalkDir::new(&self.folder).into_iter().flatten() {
            let path =
                entry.path().strip_prefix(&self.folder).unwrap_or(Path::new("")).to_string_lossy();
            let matches = |patterns: &[Regex]| patterns.iter().any(|it| it.is_match(&path));
            if let Some(name) = path.strip_suffix(".class").filter(|name| !name.contains('-'))
                && matches(&self.includes)
                && !matches(&self.excludes)
            {
                names.push(name.replace('/', "."));
            }
        }
        if self.sorted {
            names.sort();
        }
        if self.reversed {
            names.reverse();
        }
        names
    }
}

/// An Ant-style pattern, as the text of a regular expression over a path.
pub fn ant_pattern(pattern: &str) -> String {
    regex::escape(pattern)
        .replace(r"\*\*/", "(?:.+/){0,1}")
        .replace(r"\*\*", ".*")
        .replace(r"\*", "[^/]*")
        .replace(r"\?", "[^/]")
}

/// One of Surefire's patterns for test classes, as a match on a class file's path.
pub fn surefire_pattern(pattern: &str) -> Result<Regex> {
    let expression = match pattern.strip_prefix("%regex[").and_then(|it| it.strip_suffix(']')) {
        Some(expression) => format!("^(?:{expression})$"),
        None => {
            let stem = [".java", ".class", ".*"]
                .iter()
                .find_map(|it| pattern.strip_suffix(it))
                .unwrap_or(pattern);
            // `a.b.*` names a package, where `**/FooTest.*` names any extension.
            let package = if pattern.ends_with(".*") && !pattern.contains('/') && stem.contains('.')
            {
                "/*"
            } else {
                ""
            };
            format!(r"^(?:.+/)?{}\.class$", ant_pattern(&(stem.replace('.', "/") + package)))
        }
    };
    Regex::new(&expression).map_err(|_| project_fault!("Peaberry cannot read Surefire's pattern `{pattern}`; write it without look-around or back-references"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn surefire_patterns_match_class_files() {
        for (pattern, path, matches) in [
            ("**/*Test.java", "a/b/FooTest.class", true),
            ("**/*Test.java", "FooTest.class", true),
            ("**/*Test.java", "a/FooTester.class", false),
            ("FooTest", "a/FooTest.class", true),
            ("FooTest", "a/BigFooTest.class", false),
            ("a.b.FooTest", "a/b/FooTest.class", true),
            ("a.b.*", "a/b/FooTest.class", true),
            ("**/Foo?est.*", "a/FooTest.class", true),
            ("**/slow/**", "a/slow/b/FooTest.class", true),
            ("**/*$*", "a/Foo$Bar.class", true),
            ("%regex[.*(Cat|Dog).*Test.*]", "a/DogFoodTest.class", true),
        ] {
            assert_eq!(
                surefire_pattern(pattern).unwrap().is_match(path),
                matches,
                "{pattern} on {path}"
            );
        }
    }
}
