//! Spring's cached contexts: which test classes share one, and what building them anew repeats.

use std::collections::BTreeSet;
use std::time::Duration;

use super::suite::{Suite, UnitId};
use super::trial::Ran;
use crate::weave::PointId;

/// It is empty unless the whole suite has passed in new contexts.
#[derive(Default)]
pub struct Contexts {
    /// Classes that can pass things to each other by way of a context.
    groups: Vec<BTreeSet<UnitId>>,
    /// The suite as it runs in new contexts.
    renewed: Option<Box<Suite>>,
    /// The longest that a class has waited for its context.
    pub start_up: Duration,
}

impl Contexts {
    pub fn were_used(run: &[Ran]) -> bool {
        run.iter().flat_map(|it| &it.spans).any(|it| it.context.is_some())
    }

    /// `renewed` is made of the first run, and of one for which the contexts had been closed.
    pub fn new(first: &[Ran], renewed: Suite) -> Self {
        let mut groups: Vec<(BTreeSet<i64>, BTreeSet<UnitId>)> = Vec::new();
        let mut start_up = Duration::ZERO;
        for span in first.iter().flat_map(|it| &it.spans) {
            start_up = start_up.max(Duration::from_nanos(span.nanos));
            let unit = span.unit.as_ref().and_then(|it| renewed.with_id(&it.0));
            let class = unit.map(|it| renewed.class_of(it));
            let class = class.filter(|it| renewed.units[*it].keeps_context);
            let Some((context, class)) = span.context.zip(class) else { continue };
            let mut group = (BTreeSet::from([context]), BTreeSet::from([class]));
            for met in groups.extract_if(.., |it| it.0.contains(&context) || it.1.contains(&class))
            {
                group.0.extend(met.0);
                group.1.extend(met.1);
            }
            groups.push(group);
        }
        let groups = groups.into_iter().map(|it| it.1).collect();
        Self { groups, renewed: Some(Box::new(renewed)), start_up }
    }

    /// The classes that share a context with this one, which is among them. None if it has none.
    pub fn company(&self, class: UnitId) -> Option<&BTreeSet<UnitId>> {
        self.groups.iter().find(|it| it.contains(&class))
    }

    /// Whether a test does in a new context all that it would in a new JVM.
    pub fn repeat(&self, unit: UnitId) -> bool {
        self.renewed.as_ref().is_some_and(|suite| {
            self.company(suite.class_of(unit)).is_some() && suite.runs_alike(unit)
        })
    }

    /// Whether code that runs only once does so again for each new context.
    pub fn rerun(&self, point: PointId) -> bool {
        self.renewed.as_ref().is_some_and(|suite| !suite.runs_once[point])
    }
}
