//! What became of a mutant.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Killed,
    Timeout,
    Survived,
    Equivalent,
    Ignored,
    Error,
}

impl Verdict {
    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// How far the tests got with a survivor, in order.
#[derive(
    Serialize, Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug,
)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Unreached,
    Uninfected,
    /// Whether it infected anything is not known.
    Reached,
    Infected,
    /// Nothing that a test could see differs.
    Unpropagated,
    Unrevealed,
}

impl Stage {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    pub stage: Stage,
    pub killed_by: Vec<String>,
    /// All of them only for a kill matrix.
    pub reached_by: Vec<String>,
    pub reaching_tests: usize,
    /// Never a test's own message, which may hold a secret.
    pub reason: Option<String>,
}

impl Outcome {
    /// How many of the tests that reach a survivor are named.
    pub const TESTS_NAMED: usize = 5;

    pub fn of(verdict: Verdict, reason: Option<String>) -> Self {
        Self {
            verdict,
            stage: Stage::Unreached,
            killed_by: Vec::new(),
            reached_by: Vec::new(),
            reaching_tests: 0,
            reason,
        }
    }

    /// Adds what another module's tests found.
    pub(super) fn merge(&mut self, other: Self) {
        if !self.verdict.is_detected() && other.verdict != Verdict::Survived {
            (self.verdict, self.reason) = (other.verdict, other.reason);
        }
        self.stage = self.stage.max(other.stage);
        self.killed_by.extend(other.killed_by);
        self.reached_by.extend(other.reached_by);
        self.reaching_tests += other.reaching_tests;
    }
}

/// A test that judged no mutant.
#[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct LeftOut {
    pub name: String,
    /// The JUnit Platform's unique id.
    pub id: String,
}
