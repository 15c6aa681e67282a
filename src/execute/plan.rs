//! Which tests can notice a mutant, and in what order to try them.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Stage;
use super::knowledge::{Knowledge, Standing};
use super::suite::{Suite, UnitId};
use crate::syntax::NodeId;
use crate::weave::{Infection, Placement};

/// What asking the JUnit Platform for any test costs, which makes tiny tests all alike.
const OVERHEAD: Duration = Duration::from_micros(500);

pub struct Plan {
    pub stage: Stage,
    /// With how far each gets.
    pub reached: Vec<(UnitId, Infection)>,
    /// The units that may be infected, each as its class has to be run, likely killers first.
    pub suspects: Vec<UnitId>,
    /// Whether the mutant has to be in force before any of the project's classes is initialised.
    pub needs_fresh_state: bool,
    /// Whether new Spring contexts are fresh enough for that.
    pub runs_once_per_context: bool,
    /// The test classes that need fresh state in any case.
    pub fresh_classes: Vec<UnitId>,
}

impl Plan {
    /// Whether a warm worker runs a class's tests as a new JVM would.
    pub fn suits_warm_worker(&self, class: UnitId, knowledge: &Knowledge) -> bool {
        knowledge.standing(class) != Standing::FreshOnly && !self.fresh_classes.contains(&class)
    }

    /// The tests that judge the mutant, each as its class has to be run, with how far it gets.
    pub fn runnable(
        reached: &[(UnitId, Infection)],
        suite: &Suite,
        knowledge: &Knowledge,
    ) -> BTreeMap<UnitId, Infection> {
        let mut levels = BTreeMap::new();
        for (unit, level) in
            reached.iter().filter(|it| !knowledge.is_left_out(&suite.units[it.0].id))
        {
            let class = suite.class_of(*unit);
            let known = levels
                .entry(if knowledge.standing(class) == Standing::ByMethod { *unit } else { class })
                .or_insert(*level);
            *known = *level.max(known);
        }
        levels
    }

    pub fn new(
        suite: &Suite,
        knowledge: &Knowledge,
        placement: Placement,
        member: (usize, NodeId),
        past_killer: Option<UnitId>,
    ) -> Self {
        let (point, floor) = placement.point();
        let reached: Vec<_> = match point {
            Some(point) => suite.coverage[point]
                .iter()
                .map(|(unit, level)| (*unit as UnitId, floor.max(*level)))
                .collect(),
            None => suite.classes.iter().map(|class| (*class, floor)).collect(),
        };
        let stage = match reached.iter().map(|it| it.1).max() {
            None => Stage::Unreached,
            Some(Infection::None) => Stage::Uninfected,
            Some(Infection::Maybe) => Stage::Reached,
            Some(Infection::Certain) => Stage::Infected,
        };

        let mut levels = Self::runnable(&reached, suite, knowledge);
        levels.retain(|_, level| *level > Infection::None);
        let neighbours = knowledge.killers.get(&member).map_or(&[][..], Vec::as_slice);
        let promise = |(unit, level): (UnitId, Infection)| {
            let recency = if past_killer == Some(unit) {
                Some(0)
            } else {
                neighbours.iter().rev().position(|it| *it == unit).map(|it| it + 1)
            };
            let odds = f64::from(1 + knowledge.kills.get(&unit).unwrap_or(&0)).sqrt()
                * recency.map_or(1.0, |age| 1.0 + 200.0 / (1 + age) as f64);
            let odds = if level == Infection::Certain { 50.0 * odds } else { odds };
            (odds / (suite.units[unit].usual + OVERHEAD).as_secs_f64(), unit)
        };
        let mut suspects: Vec<_> = levels.into_iter().map(promise).collect();
        suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self {
            stage,
            fresh_classes: point
                .and_then(|point| suite.in_fixtures.get(&point))
                .cloned()
                .unwrap_or_default(),
            runs_once_per_context: matches!(placement, Placement::Woven { point, .. }
                if suite.runs_once[point] && suite.contexts.rerun(point)),
            reached,
            suspects: suspects.into_iter().map(|it| it.1).collect(),
            needs_fresh_state: matches!(placement, Placement::Alone { .. })
                || point.is_some_and(|point| suite.runs_once[point]),
        }
    }
}
