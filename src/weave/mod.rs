//! Rewrites sources so that one build holds many mutants, each behind a switch.

mod build;
mod class_file;
mod codes;
mod expression;
mod file;
mod lines;
mod observers;
mod repetition;
mod rewriter;
mod statement;
mod tracing;

use std::collections::BTreeMap;

use crate::syntax::NodeId;

pub use build::Builder;
pub use class_file::{ProjectClasses, hook_classes};
pub use file::is_weavable;
pub use lines::{Line, probe_lines};
pub use observers::ObservedTests;
pub use tracing::trace_classes;

/// An index into [`Layout::points`].
pub type PointId = usize;

/// How far a test is known to get with a mutant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Infection {
    None,
    Maybe,
    Certain,
}

/// A mutant's switch, or a marker that only shows that code was reached.
pub struct Point {
    pub code: u16,
    /// How many points share the hook. It counts only for the first of them.
    pub width: u16,
    /// Whether it marks the start of a method, a lambda or an initialiser.
    pub is_entry: bool,
    pub file: usize,
    pub member: NodeId,
}

#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// `floor` is what reaching it shows by itself, whatever the hook finds.
    Woven { site: PointId, point: PointId, floor: Infection },
    /// It has to be compiled by itself. Only tests that reach the marker, if it has one, can notice it.
    Alone { marker: Option<PointId> },
}

impl Infection {
    /// From a level of `peaberry.runtime.Probe`.
    pub fn probed(level: u8) -> Self {
        [Self::None, Self::Maybe, Self::Certain][usize::from(level)]
    }
}

impl Placement {
    /// The point that tells of the mutant, and what reaching that shows by itself.
    pub fn point(self) -> (Option<PointId>, Infection) {
        match self {
            Self::Woven { point, floor, .. } => (Some(point), floor),
            Self::Alone { marker } => (marker, Infection::Maybe),
        }
    }

    /// The point whose hits show that the mutant's place was passed.
    pub fn marker(self) -> Option<PointId> {
        match self {
            Self::Woven { site, .. } => Some(site),
            Self::Alone { marker } => marker,
        }
    }
}

#[derive(Default)]
pub struct Layout {
    pub points: Vec<Point>,
    /// The classes whose objects may be part of a loop's state.
    pub predictable_classes: Vec<String>,
    /// By the mutant's index.
    pub placements: BTreeMap<usize, Placement>,
}
