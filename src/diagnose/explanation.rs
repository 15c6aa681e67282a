//! What observing a mutant showed.

use serde::{Deserialize, Serialize};

use crate::execute::Stage;
use crate::project::Project;

/// More rows would say nothing new.
pub(super) const MAX_ROWS: usize = 10;

/// Shorter values of variables are words that any text may hold.
const SHORTEST_SECRET: usize = 6;
const LONGEST_VALUE: usize = 120;

#[derive(Serialize, Deserialize, Default, Clone)]
pub struct Explanation {
    /// The tests that got furthest. All reach the mutant, or see state that it made.
    pub tests: Vec<Row>,
    pub more_tests: usize,
    /// The first thing that a test could have noticed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost: Option<Loss>,
    /// Why some test that may be infected could not be observed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
}

/// None stands for not known.
#[derive(Serialize, Deserialize, Clone)]
pub struct Row {
    pub test: String,
    pub infected: Option<bool>,
    pub propagated: Option<bool>,
    pub revealed: bool,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct Difference {
    pub test: String,
    /// `file:line`, or none for static state at the end of the test.
    pub place: Option<String>,
    pub expression: String,
    pub original: String,
    pub mutated: String,
}

#[derive(Serialize, Deserialize, Clone)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    /// The difference does not outlive this `Class#method`.
    Within(String),
    /// It does outlive this method, in an object that the test does not keep.
    After(String),
}

impl Row {
    fn progress(&self) -> impl Ord + use<> {
        let rank = |it: Option<bool>| it.map_or(1, |it| 2 * u8::from(it));
        std::cmp::Reverse((self.revealed, self.propagated == Some(true), rank(self.infected)))
    }
}

impl Explanation {
    /// Adds what another module's tests showed.
    pub(super) fn merge(&mut self, other: Self) {
        self.tests.extend(other.tests);
        self.tests.sort_by_key(Row::progress);
        self.more_tests += other.more_tests + self.tests.len().saturating_sub(MAX_ROWS);
        self.tests.truncate(MAX_ROWS);
        self.difference = self.difference.take().or(other.difference);
        self.lost = self.lost.take().or(other.lost).filter(|_| self.difference.is_none());
        self.obstacle =
            self.obstacle.take().or(other.obstacle).filter(|_| self.difference.is_none());
    }

    pub fn shows_infection(&self) -> bool {
        self.tests.iter().any(|it| it.infected == Some(true))
    }

    /// A survivor's stage, as far as this settles it.
    pub fn refine(&self, stage: Stage) -> Stage {
        match stage {
            Stage::Unreached | Stage::Uninfected => stage,
            _ if self.difference.is_some() => Stage::Unrevealed,
            _ if self.obstacle.is_none() && !self.tests.is_empty() => Stage::Unpropagated,
            _ if self.shows_infection() => Stage::Infected,
            _ => Stage::Reached,
        }
    }

    /// Fits the observed texts for a report.
    pub(super) fn without(mut self, secrets: &Secrets) -> Self {
        if let Some(it) = &mut self.difference {
            for text in [&mut it.expression, &mut it.original, &mut it.mutated] {
                secrets
                    .0
                    .iter()
                    .for_each(|(name, value)| *text = text.replace(value, &format!("${{{name}}}")));
            }
            let shared =
                it.original.chars().zip(it.mutated.chars()).take_while(|(a, b)| a == b).count();
            it.original = excerpt(&it.original, shared);
            it.mutated = excerpt(&it.mutated, shared);
        }
        self
    }
}

/// One line of a long text, from shortly before the place at which it starts to differ.
fn excerpt(text: &str, differs_at: usize) -> String {
    let skipped =
        if text.chars().count().max(differs_at) > LONGEST_VALUE || differs_at > LONGEST_VALUE / 2 {
            differs_at.saturating_sub(LONGEST_VALUE / 4)
        } else {
            0
        };
    let mut rest = text.chars().skip(skipped);
    let escaped =
        |it: char| if it.is_control() { it.escape_default().to_string() } else { it.to_string() };
    let shown: String = rest.by_ref().take(LONGEST_VALUE).map(escaped).collect();
    format!(
        "{}{shown}{}",
        if skipped > 0 { "…" } else { "" },
        if rest.next().is_some() { "…" } else { "" }
    )
}

/// The names and values of the tests' environment variables, longest value first.
pub(super) struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub fn of(project: &Project) -> Self {
        let own = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let set = project
            .test_jvms()
            .flat_map(|it| it.environment.clone())
            .filter_map(|(name, value)| Some((name, value?)));
        let mut all: Vec<_> = own.chain(set).filter(|it| it.1.len() >= SHORTEST_SECRET).collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.1.len()));
        Self(all)
    }
}
