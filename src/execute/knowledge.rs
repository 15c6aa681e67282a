//! What the workers learn about the tests as they go.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::aftermath::Comparisons;
use super::suite::UnitId;
use crate::syntax::NodeId;

/// A class runs whole once picking its methods has taken longer than that so many times in a row.
const DEAR_PICKS: u32 = 4;

/// How a test class has to be run, from the cheapest way to the dearest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub enum Standing {
    #[default]
    ByMethod,
    Whole,
    /// It passes only once in a JVM, or only after other classes.
    FreshOnly,
}

#[derive(Default)]
pub struct Knowledge {
    standings: HashMap<UnitId, Standing>,
    dear_picks: HashMap<UnitId, u32>,
    /// Classes that fail when another worker runs tests at the same time.
    pub serial: HashSet<UnitId>,
    /// Classes that have passed by themselves in a new JVM.
    pub pass_alone: HashSet<UnitId>,
    /// Classes after which a worker has had to be replaced, with no mutant in it.
    pub costs_the_jvm: HashSet<UnitId>,
    /// For some classes that run in a row, what they leave behind with no mutant.
    pub aftermaths: HashMap<Vec<UnitId>, Comparisons>,
    /// Names by unique id.
    pub flaky: BTreeMap<String, String>,
    pub failing: BTreeMap<String, String>,
    pub kills: HashMap<UnitId, u32>,
    /// The latest killers in each member of each file, newest last.
    pub killers: HashMap<(usize, NodeId), Vec<UnitId>>,
}

impl Knowledge {
    pub fn standing(&self, class: UnitId) -> Standing {
        self.standings.get(&class).copied().unwrap_or_default()
    }

    pub fn demote(&mut self, class: UnitId, standing: Standing) {
        self.standings.insert(class, standing.max(self.standing(class)));
    }

    /// Some runners of JUnit 4 take far longer to pick a few methods than to run them all.
    pub fn note_pick(&mut self, class: UnitId, was_dear: bool) {
        let count = self.dear_picks.entry(class).or_default();
        *count = if was_dear { *count + 1 } else { 0 };
        if *count >= DEAR_PICKS {
            self.demote(class, Standing::Whole);
        }
    }

    pub fn left_out(&self) -> Vec<String> {
        self.flaky.keys().chain(self.failing.keys()).cloned().collect()
    }

    pub fn is_left_out(&self, id: &str) -> bool {
        self.flaky.contains_key(id) || self.failing.contains_key(id)
    }

    pub fn credit(&mut self, member: (usize, NodeId), killer: UnitId) {
        *self.kills.entry(killer).or_default() += 1;
        let killers = self.killers.entry(member).or_default();
        killers.retain(|it| *it != killer);
        killers.push(killer);
    }
}
