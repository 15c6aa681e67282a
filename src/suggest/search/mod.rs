//! Looks for drafts that kill survivors, with reach and infection as the guide.
//!
//! Each generation is made from one seeded generator and judged in order, so that neither the
//! number of workers nor their timing changes what is found.

mod build;
mod claims;
mod corpus;
mod literals;
mod reveal;
mod smaller;
mod target;
mod trying;
mod vary;

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;

use super::api::Api;
use super::draft::Draft;
use super::types::erased;
use crate::execute::Troupe;
use crate::weave::{Infection, Point};
use build::{Builder, Examples};
use corpus::Corpus;
use literals::Hints;

pub use claims::Find;
pub use literals::{Literals, number};
pub use target::{Headway, Target};

/// Drafts in a generation.
pub const GENERATION: usize = 512;

const MAX_LINES: usize = 70;
const EXAMPLES_PER_TYPE: usize = 40;

pub struct Search<'a> {
    api: &'a Api,
    rng: Rng,
    corpus: Corpus<'a>,
    examples: Examples<'a>,
    literals: Literals,
    /// Those with no test yet, by the mutant's index.
    pub open: BTreeMap<usize, Target<'a>>,
    /// Those whose test has yet to be proved.
    claimed: BTreeMap<usize, Target<'a>>,
    finds: Vec<Find<'a>>,
    pub deadline: Instant,
}

impl<'a> Search<'a> {
    pub fn new(
        api: &'a Api,
        points: &'a [Point],
        targets: Vec<Target<'a>>,
        literals: Literals,
        seed: u64,
    ) -> Self {
        let open = targets.into_iter().map(|it| (it.role.mutant, it)).collect();
        Self {
            api,
            rng: Rng::with_seed(seed),
            corpus: Corpus::new(points),
            examples: Examples::new(),
            literals,
            open,
            claimed: BTreeMap::new(),
            finds: Vec::new(),
            deadline: Instant::now(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.open.is_empty() || Instant::now() > self.deadline
    }

    /// Tries drafts from elsewhere on every mutant that they infect, and learns from them how to make values.
    pub fn adopt(&mut self, troupe: &mut Troupe, mut drafts: Vec<Draft<'a>>) -> Result<()> {
        drafts.sort_by_cached_key(Draft::size);
        let mut seen = std::collections::HashSet::new();
        drafts.retain(|it| seen.insert(it.script()));
        let mut shuffled: Vec<_> =
            drafts.iter().filter(|it| !it.is_frozen() && it.lines.len() < MAX_LINES / 3).collect();
        self.rng.shuffle(&mut shuffled);
        for draft in shuffled {
            let made = draft
                .lines
                .last()
                .filter(|it| !it.is_fixed())
                .map(|it| erased(&it.ty))
                .unwrap_or_default();
            for class in self.api.classes().filter(|it| self.api.is_subtype(&made, &it.name)) {
                let known = self.examples.entry(class.name.clone()).or_default();
                known.extend((known.len() < EXAMPLES_PER_TYPE).then(|| draft.clone()));
            }
        }
        for some in drafts.chunks(GENERATION) {
            if !self.is_over() {
                self.judge(troupe, some.iter().map(|it| (it.clone(), None, 0)).collect())?;
            }
        }
        Ok(())
    }

    pub fn breed(&mut self, troupe: &mut Troupe) -> Result<()> {
        let ids: Vec<_> = self.open.keys().copied().collect();
        let mut attempts = Vec::new();
        for _ in 0..GENERATION {
            let (Some(mutant), seed) = (self.rng.choice(&ids), self.rng.u64(..)) else {
                break;
            };
            attempts
                .extend(self.child(&self.open[mutant], seed).map(|it| (it, Some(*mutant), seed)));
        }
        self.judge(troupe, attempts)
    }

    fn child(&self, target: &Target<'a>, seed: u64) -> Option<Draft<'a>> {
        let rng = &mut Rng::with_seed(seed);
        let lead = target.lead.as_ref().filter(|_| rng.u8(..4) == 0);
        let parent = lead
            .or_else(|| self.corpus.near(target.role.point().0, target.member, rng))
            .filter(|_| rng.u8(..8) > 0);
        let near = target.near(rng.u8(..3) > 0);
        let mut own = Literals::default();
        parent.iter().flat_map(|it| &it.lines).for_each(|it| own.add(&it.op));
        let hints = Hints([&target.literals, &own, &self.literals]);
        let mut builder = Builder {
            api: self.api,
            examples: &self.examples,
            hints,
            rng,
            draft: parent.cloned().unwrap_or_default(),
        };
        if parent.is_none() {
            builder.rng.choice(near).map(|it| builder.call(it, None, "", 0))?;
        } else {
            let changes = [1, 1, 1, 2, 2, 3][builder.rng.usize(..6)];
            (0..3 * changes).filter_map(|_| builder.vary(near)).take(changes).count();
        }
        Some(builder.draft).filter(|it| it.lines.len() <= MAX_LINES && it.packages().len() <= 1)
    }

    pub fn headway(&self, target: &Target) -> Headway {
        let (point, floor) = target.role.point();
        let seen = point.map_or(Headway::None, |it| {
            match self.corpus.reaching(it).each_ref().map(|it| !it.is_empty()) {
                [false, false] => Headway::None,
                [_, false] if floor == Infection::None => Headway::Reached,
                _ => Headway::Infected,
            }
        });
        target.headway.max(seen)
    }
}
