//! Surefire's notations for choosing tests: by class, by method and by group.

use std::path::PathBuf;

use anyhow::Result;
use regex::{Captures, Regex};

use super::model::{Described, Setting};
use crate::fault::project_fault;
use crate::project::test_classes::{ant_pattern, class_files};
use crate::project::{Filter, TestClasses};

const UNIT_TESTS: &[&str] =
    &["**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"];
const INTEGRATION_TESTS: &[&str] = &["**/IT*.java", "**/*IT.java", "**/*ITCase.java"];
const NESTED: &[&str] = &["**/*$*"];

/// The classes to run, and the filter for patterns that name methods.
pub fn choose(
    module: &Described,
    settings: &Setting,
    folder: PathBuf,
    is_failsafe: bool,
) -> Result<(TestClasses, Filter)> {
    let (includes, excludes) = match settings.text("test") {
        Some(only) => (vec![only.to_owned()], Vec::new()),
        // The suites choose for themselves.
        None if !settings.list("suiteXmlFiles").is_empty() => (Vec::new(), Vec::new()),
        None => (
            listed(
                module,
                settings,
                "includes",
                if is_failsafe { INTEGRATION_TESTS } else { UNIT_TESTS },
            )?,
            listed(module, settings, "excludes", NESTED)?,
        ),
    };
    let (includes, mut excludes) = (parse(&includes)?, parse(&excludes)?);
    let (negated, includes): (Vec<_>, Vec<_>) = includes.into_iter().partition(|it| it.is_negated);
    excludes.extend(negated);

    let scanned = settings.list("dependenciesToScan");
    let scanned = regex::RegexSet::new(scanned.iter().map(|it| {
        let name = it.split(':').take(2).collect::<Vec<_>>().join(":");
        format!("^{}(?::|$)", ant_pattern(&name))
    }))?;
    let libraries = module.dependencies.iter().filter(|it| scanned.is_match(&it.name));
    let mut files: Vec<_> = [&folder]
        .into_iter()
        .chain(libraries.map(|it| &it.file))
        .flat_map(|it| class_files(it))
        .collect();
    files.retain(|file| {
        (includes.is_empty() || includes.iter().any(|it| it.file.is_match(file)))
            && !excludes.iter().any(|it| it.method.is_none() && it.file.is_match(file))
    });
    match settings.text("runOrder").unwrap_or("filesystem") {
        "filesystem" => {}
        "reversealphabetical" => files.sort_by(|a, b| b.cmp(a)),
        _ => files.sort(),
    }
    let names_methods = includes.iter().any(|it| it.method.is_some());
    let filter = Filter {
        included_names: includes.iter().filter(|_| names_methods).map(Pattern::of_names).collect(),
        excluded_names: excludes
            .iter()
            .filter(|it| it.method.is_some())
            .map(Pattern::of_names)
            .collect(),
        ..Filter::default()
    };
    Ok((TestClasses::Listed(files), filter))
}

fn listed(
    module: &Described,
    settings: &Setting,
    name: &str,
    defaults: &[&str],
) -> Result<Vec<String>> {
    let mut patterns = settings.list(name);
    if let Some(file) = settings.text(&format!("{name}File")) {
        let text = std::fs::read_to_string(module.directory.join(file))
            .map_err(|error| project_fault!("cannot read Surefire's {name}File {file}: {error}"))?;
        patterns.extend(text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned));
    }
    // An empty `<exclude/>` is the usual way to drop the defaults.
    let unset =
        patterns.is_empty() && (name == "includes" || settings.children_of(name).is_empty());
    Ok(if unset { defaults.iter().map(|it| it.to_string()).collect() } else { patterns })
}

struct Pattern {
    is_negated: bool,
    /// Matches the path of a class file.
    file: Regex,
    /// Regular expressions for that path without its extension, and for a method's name.
    class: String,
    method: Option<String>,
}

fn parse(lists: &[String]) -> Result<Vec<Pattern>> {
    let each = lists.iter().flat_map(|it| {
        if it.contains("%regex[") { vec![it.as_str()] } else { it.split(',').collect() }
    });
    each.map(str::trim).filter(|it| !it.is_empty()).map(Pattern::parse).collect()
}

impl Pattern {
    fn parse(whole: &str) -> Result<Self> {
        let text = whole.trim_start_matches('!');
        let expression = text.strip_prefix("%regex[").and_then(|it| it.strip_suffix(']'));
        let text = expression.unwrap_or(text);
        let (class, method) = text.split_once('#').map_or((text, None), |(a, b)| (a, Some(b)));
        let (file, class, method) = if expression.is_some() {
            let file = if class.is_empty() { ".*" } else { class };
            let stem = file.trim_end_matches(r"\.class").trim_end_matches(".class");
            (file.to_owned(), stem.to_owned(), method.map(str::to_owned))
        } else {
            let stem = class_pattern(if class.is_empty() { "*" } else { class });
            let method = method.map(|it| ant_pattern(it).replace(r"\+", "|"));
            (format!(r"{stem}\.class"), stem, method)
        };
        let file = Regex::new(&format!("^(?:{file})$")).map_err(|_| {
            project_fault!("Peaberry cannot read Surefire's pattern `{whole}`; write it without look-around or back-references")
        })?;
        Ok(Self { is_negated: whole.starts_with('!'), file, class, method })
    }

    fn of_names(&self) -> String {
        format!("(?:{})#(?:{})", self.class, self.method.as_deref().unwrap_or(".*"))
    }
}

fn class_pattern(pattern: &str) -> String {
    let stem =
        [".java", ".class", ".*"].iter().find_map(|it| pattern.strip_suffix(it)).unwrap_or(pattern);
    // `a.b.*` names a package, where `**/FooTest.*` names any extension.
    let is_package = pattern.ends_with(".*") && !pattern.contains('/') && stem.contains('.');
    format!(
        "(?:.+/)?{}",
        ant_pattern(&(stem.replace('.', "/") + if is_package { "/*" } else { "" }))
    )
}

/// An expression over JUnit 4's categories, in the notation for tags.
pub fn category_expression(text: &str) -> String {
    let spelt_out = Regex::new(r"\b(?i:and|or|not)\b\s|&&|\|\||\.class\b").expect("it is tested");
    let symbol = |found: &Captures| match found[0].trim().to_lowercase().as_str() {
        "and" | "&&" => "&",
        "or" | "||" => "|",
        "not" => "!",
        _ => "",
    };
    spelt_out.replace_all(text, symbol).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_class_files() {
        for (pattern, path, matches) in [
            ("**/*Test.java", "a/b/FooTest.class", true),
            ("**/*Test.java", "FooTest.class", true),
            ("**/*Test.java", "a/FooTester.class", false),
            ("FooTest", "a/FooTest.class", true),
            ("FooTest#adds", "a/FooTest.class", true),
            ("FooTest", "a/BigFooTest.class", false),
            ("a.b.FooTest", "a/b/FooTest.class", true),
            ("a.b.*", "a/b/FooTest.class", true),
            ("**/Foo?est.*", "a/FooTest.class", true),
            ("**/slow/**", "a/slow/b/FooTest.class", true),
            ("**/*$*", "a/Foo$Bar.class", true),
            ("%regex[.*(Cat|Dog).*Test.*]", "a/DogFoodTest.class", true),
        ] {
            assert_eq!(
                Pattern::parse(pattern).unwrap().file.is_match(path),
                matches,
                "{pattern} on {path}"
            );
        }
    }

    #[test]
    fn patterns_match_methods() {
        for (pattern, name, matches) in [
            ("FooTest#adds+takes", "a/FooTest#takes", true),
            ("FooTest#add", "a/FooTest#adds", false),
            ("#slow*", "a/BarTest#slowly", true),
            ("%regex[.*FooTest.class#a.*]", "a/FooTest#adds", true),
        ] {
            let expression = format!("^{}$", Pattern::parse(pattern).unwrap().of_names());
            assert_eq!(
                Regex::new(&expression).unwrap().is_match(name),
                matches,
                "{pattern} on {name}"
            );
        }
    }

    #[test]
    fn category_expressions_become_tag_expressions() {
        assert_eq!(
            category_expression("a.Fast.class AND NOT (b.Db || Net)"),
            "a.Fast &!(b.Db | Net)"
        );
    }
}
