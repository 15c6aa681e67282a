//! Whose tests Surefire runs, and how each framework takes its groups.

use std::path::PathBuf;

use anyhow::Result;

use super::model::{Described, Execution, Setting};
use super::patterns::category_expression;
use super::surefire::properties;
use crate::project::frameworks::{self, OWN_TESTNG, Runs, VINTAGE};
use crate::project::{Filter, Platform, Tags, TestNg};

/// From this version on, one provider runs every framework on the JUnit Platform.
const UNIFIED: [u32; 2] = [3, 6];

pub fn platform(
    module: &Described,
    execution: &Execution,
    class_path: &[PathBuf],
    by_name: Filter,
) -> Result<(Runs, Platform)> {
    let settings = &execution.configuration;
    let listeners = property(settings, "listener");
    let listeners = listeners.split(',').map(str::trim).filter(|it| !it.is_empty());
    let mut testng = TestNg {
        // Naming tests turns the suite files off.
        suite_files: (settings.list("suiteXmlFiles").iter())
            .filter(|_| settings.text("test").is_none())
            .map(|it| module.directory.join(it))
            .collect(),
        listeners: listeners.map(str::to_owned).collect(),
        ..TestNg::default()
    };
    let mut platform = Platform {
        parameters: properties(property(settings, "configurationParameters").as_bytes())?,
        filters: vec![by_name],
        included_engines: settings.list("includeJUnit5Engines"),
        excluded_engines: settings.list("excludeJUnit5Engines"),
        ..Platform::default()
    };
    let groups = Filter {
        included_tags: settings.list("groups"),
        excluded_tags: settings.list("excludedGroups"),
        ..Filter::default()
    };
    let is_unified = execution.is_at_least(UNIFIED);
    let runs = if is_unified { Runs::Everything } else { provider(execution, class_path) };
    if is_unified || matches!(runs, Runs::TestNg | Runs::TestNgAndJunit4) {
        testng.included_groups.clone_from(&groups.included_tags);
        testng.excluded_groups.clone_from(&groups.excluded_tags);
    }
    match runs {
        _ if is_unified => unify(&mut platform, settings, class_path, groups),
        Runs::TestNg | Runs::TestNgAndJunit4 => {}
        Runs::Junit4 => {
            let expressions =
                |groups: Vec<String>| groups.iter().map(|it| category_expression(it)).collect();
            platform.filters.push(Filter {
                included_tags: expressions(groups.included_tags),
                excluded_tags: expressions(groups.excluded_tags),
                tags: Tags::Categories,
                ..groups
            });
        }
        Runs::Platform | Runs::Everything => platform.filters.push(groups),
    }
    Ok((runs, Platform { testng: Some(testng), ..platform }))
}

/// The provider that the POM names, or else the first that fits the class path.
fn provider(execution: &Execution, class_path: &[PathBuf]) -> Runs {
    let names = |provider: &str| {
        execution.dependencies.iter().any(|it| it.contains(&format!(":surefire-{provider}")))
    };
    let has_suites = !execution.configuration.list("suiteXmlFiles").is_empty();
    match (names("junit-platform"), names("testng"), names("junit4") || names("junit3")) {
        (false, false, false) => match frameworks::first_on(class_path) {
            Runs::TestNg if !has_suites => Runs::TestNgAndJunit4,
            runs => runs,
        },
        (true, false, false) => Runs::Platform,
        (false, true, false) => Runs::TestNg,
        (false, false, true) => Runs::Junit4,
        _ => Runs::Everything,
    }
}

/// Groups are tags, except to TestNG, and to a vintage engine that Surefire has to add itself.
fn unify(platform: &mut Platform, settings: &Setting, class_path: &[PathBuf], groups: Filter) {
    let mut spared_engines = vec!["testng".to_owned(), OWN_TESTNG.to_owned()];
    let mut categories = Filter { tags: Tags::CategoryNames, ..groups.clone() };
    if frameworks::has_vintage_engine(class_path) {
        categories.included_tags.clear();
    } else if property(settings, "junit").eq_ignore_ascii_case("false") {
        platform.excluded_engines.push(VINTAGE.to_owned());
    } else {
        spared_engines.push(VINTAGE.to_owned());
    }
    platform.filters.push(categories);
    // TestNG's groups need not be tag expressions.
    if frameworks::has_platform(class_path) {
        platform.filters.push(Filter { spared_engines, ..groups });
    }

    // The project may bring the engine for TestNG that Surefire would add.
    for (key, value) in [
        ("testng.groups", settings.list("groups").join(",")),
        ("testng.excludedGroups", settings.list("excludedGroups").join(",")),
        ("testng.listeners", property(settings, "listener")),
    ] {
        platform.parameters.extend((!value.is_empty()).then(|| (key.to_owned(), value)));
    }
    for engines in [&mut platform.included_engines, &mut platform.excluded_engines] {
        if engines.iter().any(|it| it == "testng") {
            engines.push(OWN_TESTNG.to_owned());
        }
    }
}

fn property(settings: &Setting, name: &str) -> String {
    settings.map("properties").find(|it| it.0 == name).unwrap_or_default().1
}
