//! Probes the tests that compute for seconds, once and in a JVM that suits them.

use std::sync::atomic::Ordering;

use super::station::Floor;
use super::trial::{Order, Place, Ran, Span};

/// A probe gives up on a test that makes this many iterations, and a survey is taken.
pub const HEAVY_TEST: u64 = 50_000_000;

/// Past this many a test repays a JVM of its own for each mutant, in which the switch is a constant.
const LONG_TEST: u64 = 1_000_000_000;

/// The long tests that passed, each with the number of its class.
pub struct Survey(Vec<(usize, Span)>);

impl Survey {
    /// The whole of a probe, since a test may depend on those before it.
    pub fn order(probe: Order) -> Order {
        Order { place: Place::NewJvm, is_heavy: true, is_survey: true, ..probe }
    }

    /// A heavy test that is not long runs in warm workers, which then have to optimise.
    pub fn new(run: Vec<Ran>, floor: &Floor) -> Self {
        let mut long = Vec::new();
        for (class, ran) in run.into_iter().enumerate() {
            for span in ran.spans {
                let id = span.unit.as_ref().map(|it| &it.0);
                if span.loops > LONG_TEST
                    && id.is_some()
                    && ran.mishaps.iter().all(|it| it.unit.as_ref() != id)
                {
                    long.push((class, Span { is_long: true, ..span }));
                } else if span.loops > HEAVY_TEST {
                    floor.optimising.store(true, Ordering::Relaxed);
                }
            }
        }
        Self(long)
    }

    pub fn long_tests(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|it| Some(it.1.unit.clone()?.0))
    }

    /// Completes a probe that left the long tests out.
    pub fn add_to(self, run: &mut [Ran]) {
        for (class, span) in self.0 {
            run[class].tests += 1;
            run[class].spans.push(span);
        }
    }
}
