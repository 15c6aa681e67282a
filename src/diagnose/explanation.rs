//! What observing a mutant showed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::execute::Stage;

/// More rows would say nothing new.
pub(super) const MAX_ROWS: usize = 10;

#[derive(Serialize, Deserialize, JsonSchema, Default, Clone)]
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
#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Row {
    pub test: String,
    pub infected: Option<bool>,
    pub propagated: Option<bool>,
    pub revealed: bool,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Difference {
    pub test: String,
    /// `file:line`, or none for static state at the end of the test.
    pub place: Option<String>,
    #[serde(flatten)]
    pub contrast: Contrast,
}

/// A value without the mutant and with it.
#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Contrast {
    pub expression: String,
    pub original: String,
    pub mutated: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone)]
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
    pub(super) fn refine(&mut self, stage: Stage) -> Stage {
        if let Some(failed) = self.tests.iter().find(|it| it.revealed) {
            self.obstacle = Some(format!("{} fails only while it is observed", failed.test));
            self.tests.retain(|it| !it.revealed);
        }
        match stage {
            Stage::Unreached | Stage::Uninfected => stage,
            _ if self.difference.is_some() => Stage::Unrevealed,
            _ if self.obstacle.is_none() && !self.tests.is_empty() => Stage::Unpropagated,
            _ if self.shows_infection() => Stage::Infected,
            _ => Stage::Reached,
        }
    }
}
