//! A module's tests as the probe found them, and what each does at each point.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use super::contexts::Contexts;
use super::trial::{Ran, Step};
use crate::bytecode::MemberId;
use crate::weave::{Infection, Layout, PointId};

/// The promise's one judgement: a test has run away once it passes both of these.
const LOOP_FLOOR: u64 = 20_000_000;
const LOOP_FACTOR: u64 = 20;

/// Past this many iterations in the tests that warm workers run, the optimising compiler repays its cost.
const HEAVY_WORK: u64 = 200_000_000;

/// Beside such a test, asking the JUnit Platform for one costs nothing.
pub const SLOW_TEST: Duration = Duration::from_millis(200);

/// Warming is measured once, while the other workers are idle, and may take longer beside them.
const WARMING_MARGIN: u32 = 2;

/// Watching costs time, so it starts only where a test loops more than it usually does.
const UNWATCHED_LOOPS: u64 = 5_000;

/// Words in the annotations of a class whose methods have a fixed order or share one instance. A
/// runner may also check more when it runs them all, as Mockito's does for unused stubs.
const JUDGED_WHOLE: [&str; 5] =
    ["MethodOrder", "PER_CLASS", "TestClassOrder", "Stepwise", "RunWith"];

/// Frameworks that keep the project's objects from one test to the next, where no snapshot reaches.
const KEEP_CONTEXT: [&str; 3] = ["springframework", "micronaut", "quarkus"];

/// A test method with all its invocations, or a whole class. Each class is the first of its units.
pub type UnitId = usize;

pub struct Unit {
    pub class: UnitId,
    /// The JUnit Platform's unique id of a method. Empty for a class.
    pub id: String,
    pub name: String,
    pub usual: Duration,
    /// How much longer it takes the first time in a JVM, which no limit counts.
    warming: Duration,
    /// The most iterations in one test.
    loops: u64,
    /// For a class, the most in its set-up, which runs with any of its tests.
    set_up_loops: u64,
    /// It leaves static state or files changed.
    pub is_stateful: bool,
    /// It ran some code only the first time, through state that cannot be put back.
    pub is_unrepeatable: bool,
    /// It is a long test, or a class with one. Those have run only once.
    pub is_long: bool,
    /// A class that may fail as a whole although each method passes by itself.
    pub is_ordered: bool,
    /// A class that finds objects as earlier trials left them.
    pub keeps_context: bool,
}

#[derive(Default)]
pub struct Suite {
    pub units: Vec<Unit>,
    /// In the order in which the build runs them.
    pub classes: Vec<UnitId>,
    /// The usual time of all of them.
    pub time: Duration,
    by_id: HashMap<String, UnitId>,
    by_name: HashMap<String, UnitId>,
    /// For each point, the units that reach it.
    pub coverage: Vec<Vec<(u32, Infection)>>,
    /// For each point, whether it is part of something that runs only once in a JVM.
    pub runs_once: Vec<bool>,
    /// For a point, the test classes whose own static initialisers reach it. Others do not see that.
    pub in_fixtures: HashMap<PointId, Vec<UnitId>>,
    /// For each file, the classes that reach anything in it.
    pub users: HashMap<usize, BTreeSet<UnitId>>,
    /// The iterations of the first run, but for those of long tests.
    work: u64,
    pub contexts: Contexts,
    /// For each class, the members that it runs.
    pub footprints: HashMap<UnitId, HashSet<MemberId>>,
    /// The members that may have made state which outlives a trial.
    pub lasting: HashSet<MemberId>,
}

impl Suite {
    /// From two runs of the same classes in one JVM, with the static state put back between them.
    pub fn new(names: &[String], first: &[Ran], second: &[Ran], layout: &Layout) -> Self {
        let mut suite = Self {
            coverage: vec![Vec::new(); layout.points.len()],
            runs_once: vec![false; layout.points.len()],
            ..Self::default()
        };
        suite.lasting.extend(first.iter().chain(second).flat_map(|it| &it.footprint.1));
        let mut once_members = HashSet::new();
        let mut states = [0, 0];
        // How far a test gets before the stack is full depends on the JIT, and shows nothing of state.
        let mut overflowing = HashSet::new();
        // A class whose tests are all off can still run set-up that other classes see.
        let matters =
            |ran: &Ran| ran.tests > 0 || ran.spans.iter().any(|span| !span.points.is_empty());
        for (index, name) in names.iter().enumerate().filter(|(index, _)| matters(&first[*index])) {
            let class = suite.add_unit(None, "", name);
            suite.classes.push(class);
            suite.add_footprint(class, &first[index], second.get(index));
            let annotations = first[index].annotations.concat();
            suite.units[class].is_ordered = JUDGED_WHOLE.iter().any(|it| annotations.contains(it));
            suite.units[class].keeps_context =
                KEEP_CONTEXT.iter().any(|it| annotations.contains(it));

            let mut seen: HashMap<(UnitId, PointId), ([u64; 2], Infection)> = HashMap::new();
            let mut times: HashMap<UnitId, [u64; 2]> = HashMap::new();
            for (run, ran) in
                [first.get(index), second.get(index)].into_iter().flatten().enumerate()
            {
                for span in &ran.spans {
                    let unit = span
                        .unit
                        .as_ref()
                        .map_or(class, |(id, name)| suite.add_unit(Some(class), id, name));
                    for counted in BTreeSet::from([unit, class]) {
                        times.entry(counted).or_default()[run] += span.nanos;
                        suite.units[counted].loops = suite.units[counted].loops.max(span.loops);
                        suite.units[counted].is_stateful |=
                            span.state != states[run] && !span.is_long || ran.wrote_files;
                    }
                    if !span.is_long {
                        states[run] = span.state;
                    }
                    if unit == class {
                        suite.units[class].set_up_loops =
                            suite.units[class].set_up_loops.max(span.loops);
                    }
                    overflowing.extend(span.recursed_deeply.then_some(unit));
                    if span.is_long {
                        (suite.units[unit].is_long, suite.units[class].is_long) = (true, true);
                    } else if run == 0 {
                        suite.work += span.loops;
                    }
                    for (point, hits, level, in_initialiser) in &span.points {
                        let entry = seen.entry((unit, *point)).or_insert(([0, 0], Infection::None));
                        entry.0[run] += hits;
                        entry.1 = entry.1.max(Infection::probed(*level));
                        match in_initialiser {
                            Some(owner) if owner == name => {
                                suite.in_fixtures.entry(*point).or_default().push(class)
                            }
                            owner => suite.runs_once[*point] |= owner.is_some(),
                        }
                    }
                }
            }
            for (unit, nanos) in times {
                // A class's second run lacked its long tests.
                let nanos = if suite.units[unit].is_long { [nanos[0]; 2] } else { nanos };
                suite.units[unit].usual =
                    Duration::from_nanos(nanos.into_iter().filter(|it| *it > 0).min().unwrap_or(0));
                suite.units[unit].warming =
                    Duration::from_nanos(nanos[0]).saturating_sub(suite.units[unit].usual);
            }
            // A test that fails the second time runs less for that reason alone.
            let repeated =
                second.get(index).is_some_and(|it| it.mishaps.iter().all(|it| it.aborted));

            // Counts within a method vary by themselves, as with the length of a hash code's text.
            for ((unit, point), (hits, _)) in &seen {
                let fell = hits[1] < hits[0] && (hits[1] == 0 || layout.points[*point].is_entry);
                let ran_again = repeated && (*unit == class || !suite.units[*unit].is_long);
                suite.units[*unit].is_unrepeatable |=
                    fell && ran_again && !overflowing.contains(unit);
            }
            for ((unit, point), (hits, level)) in seen {
                let place = &layout.points[point];
                suite.coverage[point].push((unit as u32, level));
                suite.users.entry(place.file).or_default().insert(class);
                if hits[1] < hits[0] && suite.units[unit].is_unrepeatable {
                    once_members.insert((place.file, place.member));
                }
            }
        }
        for (point, place) in layout.points.iter().enumerate() {
            suite.runs_once[point] |= once_members.contains(&(place.file, place.member));
            suite.coverage[point].sort_unstable();
        }
        suite.time = suite.usual(suite.classes.iter().copied());
        suite
    }

    fn add_footprint(&mut self, class: UnitId, first: &Ran, second: Option<&Ran>) {
        let mut members: HashSet<_> = second.iter().flat_map(|it| it.footprint.0.clone()).collect();
        // What ran only the first time has filled some cache, and any of the rest may have helped.
        if !first.footprint.0.iter().all(|it| members.contains(it)) {
            self.lasting.extend(&first.footprint.0);
        }
        members.extend(first.footprint.0.iter().chain(&first.footprint.1));
        self.footprints.insert(class, members);
    }

    fn add_unit(&mut self, class: Option<UnitId>, id: &str, name: &str) -> UnitId {
        let next = self.units.len();
        let unit =
            if class.is_some() { *self.by_id.entry(id.to_owned()).or_insert(next) } else { next };
        if unit == next {
            self.by_name.entry(name.to_owned()).or_insert(unit);
            let (id, name) = (id.to_owned(), name.to_owned());
            self.units.push(Unit {
                class: class.unwrap_or(next),
                id,
                name,
                usual: Duration::ZERO,
                warming: Duration::ZERO,
                loops: 0,
                set_up_loops: 0,
                is_stateful: false,
                is_unrepeatable: false,
                is_long: false,
                is_ordered: false,
                keeps_context: false,
            });
        }
        unit
    }

    pub fn is_numbered_as(&self, other: &Self) -> bool {
        self.by_id == other.by_id
    }

    pub fn with_id(&self, id: &str) -> Option<UnitId> {
        self.by_id.get(id).copied()
    }

    pub fn named(&self, name: &str) -> Option<UnitId> {
        self.by_name.get(name).copied()
    }

    pub fn class_of(&self, unit: UnitId) -> UnitId {
        self.units[unit].class
    }

    /// A class's methods, or the method itself.
    pub fn methods(&self, unit: UnitId) -> impl Iterator<Item = UnitId> {
        let is_class = self.class_of(unit) == unit;
        (unit + usize::from(is_class)..self.units.len())
            .take_while(move |it| *it == unit || is_class && self.class_of(*it) == unit)
    }

    /// Whether it does in a warm worker all that it would in a new JVM.
    pub fn is_repeatable(&self, unit: UnitId) -> bool {
        !self.units[self.class_of(unit)].keeps_context && self.runs_alike(unit)
    }

    /// Whether its second run did all that its first did.
    pub fn runs_alike(&self, unit: UnitId) -> bool {
        !self.units[unit].is_long
            && !self.methods(unit).chain([unit]).any(|it| self.units[it].is_unrepeatable)
    }

    pub fn ids(&self, is_wanted: impl Fn(&Unit) -> bool) -> impl Iterator<Item = String> {
        let methods = self.units.iter().filter(move |it| !it.id.is_empty() && is_wanted(it));
        methods.map(|it| it.id.clone())
    }

    /// Whether the tests that warm workers run compute enough for the optimising compiler.
    pub fn is_heavy(&self) -> bool {
        self.work > HEAVY_WORK
    }

    pub fn usual(&self, units: impl IntoIterator<Item = UnitId>) -> Duration {
        units.into_iter().map(|unit| self.units[unit].usual).sum()
    }

    pub fn step(&self, units: &[UnitId], time_limit: Duration) -> Step {
        let (classes, methods): (Vec<_>, Vec<_>) =
            units.iter().partition(|unit| self.class_of(**unit) == **unit);
        let loops = |unit: &UnitId| {
            self.units[*unit].loops.max(self.units[self.class_of(*unit)].set_up_loops)
        };
        let loops = units.iter().map(loops).max().unwrap_or(0);
        let around = BTreeSet::from_iter(units.iter().map(|it| self.class_of(*it)));
        let contexts = around.iter().filter(|it| self.units[**it].keeps_context).count();
        let warming = units.iter().map(|it| self.units[*it].warming).sum::<Duration>()
            + self.contexts.start_up * contexts as u32;
        // Whichever test of a class comes first in a JVM may have to load what they all need.
        let loading: Duration = around.iter().map(|it| self.units[*it].warming).sum();
        Step {
            classes: classes.iter().map(|unit: &UnitId| self.units[*unit].name.clone()).collect(),
            units: methods.iter().map(|unit: &UnitId| self.units[*unit].id.clone()).collect(),
            owner: units
                .first()
                .map(|it| self.units[self.class_of(*it)].name.clone())
                .unwrap_or_default(),
            script: Default::default(),
            unwatched_loops: UNWATCHED_LOOPS + 2 * loops,
            loop_limit: LOOP_FLOOR.max(loops.saturating_mul(LOOP_FACTOR)).min(i64::MAX as u64),
            time_limit: time_limit + WARMING_MARGIN * warming,
            suspicion: 10 * self.usual(units.iter().copied())
                + Duration::from_secs(1)
                + WARMING_MARGIN * warming.max(loading),
        }
    }
}
