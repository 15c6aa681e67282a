//! How the project's own tests are written.

use std::collections::BTreeMap;

use crate::project::{SourceSet, open_jar};
use crate::suggest::carve::is_test;
use crate::syntax::{Kind, Node, Role, Source, Tree};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Framework {
    Junit4,
    TestNg,
    Jupiter,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assertions {
    Hamcrest,
    Truth,
    AssertJ,
    /// The framework's.
    Own,
}

pub struct Style<'a> {
    pub framework: Framework,
    pub assertions: Assertions,
    /// Whether the language has lambdas, and the framework an `assertThrows` that gives the exception.
    pub has_assert_throws: bool,
    pub has_lambdas: bool,
    pub indent: String,
    pub line_break: &'static str,
    /// A licence, as most of the tests start with.
    pub header: String,
    pub starts_names_with_test: bool,
    /// It knows the encoding.
    pub model: Option<&'a Source>,
}

/// The greatest of them, where several are as common.
fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    items.for_each(|it| *counts.entry(it).or_insert(0) += 1);
    counts.into_iter().max_by_key(|it| it.1).map(|it| it.0)
}

impl Framework {
    pub fn annotation(self) -> &'static str {
        match self {
            Self::Junit4 => "org.junit.Test",
            Self::TestNg => "org.testng.annotations.Test",
            Self::Jupiter => "org.junit.jupiter.api.Test",
        }
    }

    pub fn assertions(self) -> &'static str {
        match self {
            Self::Junit4 => "org.junit.Assert",
            Self::TestNg => "org.testng.Assert",
            Self::Jupiter => "org.junit.jupiter.api.Assertions",
        }
    }
}

impl<'a> Style<'a> {
    pub fn of(set: &SourceSet, trees: &'a [Tree]) -> Self {
        let has = |class: &str| {
            let file = format!("{}.class", class.replace('.', "/"));
            set.class_path
                .iter()
                .any(|it| open_jar(it).is_some_and(|jar| jar.index_for_name(&file).is_some()))
        };
        let frameworks = [Framework::Jupiter, Framework::TestNg, Framework::Junit4];
        let named = |kind| trees.iter().flat_map(Tree::nodes).filter(move |it| it.kind() == kind);
        let annotations = named(Kind::Annotation).filter_map(|it| it.children().next()?.symbol());
        let used = commonest(
            annotations
                .filter_map(|it| frameworks.into_iter().find(|one| one.annotation() == it.class)),
        );
        let framework = used
            .or(frameworks.into_iter().find(|it| has(it.annotation())))
            .unwrap_or(Framework::Junit4);
        let calls = named(Kind::Invocation)
            .filter_map(Node::symbol)
            .filter(|it| it.name.starts_with("assert"));
        let assertions = calls.filter_map(|it| match it.class.rsplit_once('.')?.0 {
            "org.assertj.core.api" => Some(Assertions::AssertJ),
            "com.google.common.truth" => Some(Assertions::Truth),
            "org.hamcrest" => Some(Assertions::Hamcrest),
            _ => (it.class == framework.assertions()).then_some(Assertions::Own),
        });
        let level = set
            .options
            .windows(2)
            .filter(|it| matches!(&*it[0], "-source" | "--source" | "--release"))
            .filter_map(|it| it[1].trim_start_matches("1.").parse::<u32>().ok())
            .min();
        let has_lambdas = level.is_none_or(|it| it >= 8);
        let runnable = [
            (Framework::Junit4, "org.junit.function.ThrowingRunnable"),
            (Framework::TestNg, "org.testng.Assert$ThrowingRunnable"),
        ];
        let tests: Vec<_> =
            named(Kind::Method).filter(|it| is_test(*it) && it.parent().parent().id == 0).collect();
        let indents = tests.iter().filter(|it| it.role() == Role::Members).map(|it| {
            let source = &it.tree.source;
            &source.text[source.line_span(source.line_of(it.span().start)).start..it.span().start]
        });
        let headers = trees.iter().map(|it| {
            it.node(0).children().next().map_or("", |first| &it.source.text[..first.span().start])
        });
        let header = commonest(headers.clone())
            .filter(|it| 2 * headers.filter(|other| other == it).count() > trees.len().max(2));
        Self {
            framework,
            assertions: commonest(assertions).unwrap_or(Assertions::Own),
            has_assert_throws: has_lambdas
                && runnable.iter().all(|it| it.0 != framework || has(it.1)),
            has_lambdas,
            indent: commonest(indents.filter(|it| !it.is_empty() && it.trim().is_empty()))
                .unwrap_or("    ")
                .to_owned(),
            line_break: if commonest(trees.iter().map(|it| it.source.text.contains("\r\n")))
                == Some(true)
            {
                "\r\n"
            } else {
                "\n"
            },
            header: header.unwrap_or_default().replace("\r\n", "\n"),
            starts_names_with_test: commonest(
                tests.iter().map(|it| it.method_name().starts_with("test")),
            ) == Some(true),
            model: trees.first().map(|it| &it.source),
        }
    }
}
