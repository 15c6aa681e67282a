//! Looks for drafts that kill survivors, with reach and infection as the guide.
//!
//! Each generation is made from one seeded generator and judged in order, so that neither the
//! number of workers nor their timing changes what is found.

mod build;
mod corpus;
mod literals;
mod reveal;
mod target;
mod vary;

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;

use super::api::Api;
use super::check::Witness;
use super::draft::Draft;
use super::types::erased;
use crate::execute::{Actor, Cue, Depth, Performance, Role, Take, Troupe};
use crate::weave::{Infection, PointId};
use build::{Builder, Examples};
use corpus::Corpus;
use literals::Hints;
use reveal::Revealer;

pub use literals::{Literals, number};
pub use target::{Headway, Target};

/// Drafts in a generation, and in one trial of one worker.
pub const GENERATION: usize = 512;
const SHARE: usize = 32;

/// How many of the mutants that it infects a draft is tried on.
const MUTANTS_PER_DRAFT: usize = 10;
const MAX_LINES: usize = 70;
const EXAMPLES_PER_TYPE: usize = 40;

/// Differences are looked into this many at a time, since one test often kills the next mutants too.
const LEADS_AT_ONCE: usize = 8;

/// How many drafts are tried on a mutant that needs newly loaded classes.
const DRAFTS_WHEN_COLD: usize = 100;

/// A test, with the mutants that it should kill. The first is the one that it was made for.
#[derive(Clone)]
pub struct Find<'a> {
    pub witness: Witness<'a>,
    pub kills: Vec<usize>,
}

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

/// A draft, with the mutant that it is meant for and a seed for its choices.
type Attempt<'a> = (Draft<'a>, Option<usize>, u64);

impl<'a> Search<'a> {
    pub fn new(
        api: &'a Api,
        points: &'a [crate::weave::Point],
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

    fn by_point(&self) -> HashMap<PointId, Vec<&Target<'a>>> {
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        self.open.values().for_each(|it| {
            it.role.point().0.into_iter().for_each(|point| found.entry(point).or_default().push(it))
        });
        found
    }

    fn judge(&mut self, troupe: &mut Troupe, attempts: Vec<Attempt<'a>>) -> Result<()> {
        let by_point = self.by_point();
        let results = troupe.map(&attempts.chunks(SHARE).collect::<Vec<_>>(), |actor, share| {
            try_share(actor, share, &by_point)
        })?;
        let mut leads: BTreeMap<usize, (bool, Draft)> = BTreeMap::new();
        for ((draft, ..), result) in attempts.into_iter().zip(results.into_iter().flatten()) {
            let Some((mut played, tried)) = result else {
                continue;
            };
            let draft = draft.start(played.takes[0].length);
            for (mutant, difference) in tried {
                let target = self.open.get_mut(&mutant).expect("only open targets are tried");
                target.tries += 1;
                // A difference that has led nowhere mostly does so again.
                if let Some(is_hidden) = difference
                    && self.rng.usize(..=target.letdowns.pow(2)) == 0
                    && leads
                        .get(&mutant)
                        .is_none_or(|it| (is_hidden, draft.size()) < (it.0, it.1.size()))
                {
                    leads.insert(mutant, (is_hidden, draft.clone()));
                }
            }
            self.corpus.consider(draft, &mut played, &mut self.rng);
        }
        self.follow(troupe, leads.into_iter().map(|(mutant, it)| (mutant, it.1)).collect())
    }

    /// Mutants that no switch puts in force get the drafts that come near them.
    pub fn try_cold(&mut self, troupe: &mut Troupe) -> Result<()> {
        let mut cold = Vec::new();
        for target in self.open.values().filter(|it| !it.role.is_warm) {
            let near = (0..DRAFTS_WHEN_COLD).filter_map(|_| {
                self.corpus.near(target.role.point().0, target.member, &mut self.rng)
            });
            let mut drafts: Vec<_> =
                near.chain(self.corpus.in_file(target.member.0)).cloned().collect();
            let seeds: Vec<_> = (0..DRAFTS_WHEN_COLD).map(|_| self.rng.u64(..)).collect();
            self.rng.shuffle(&mut drafts);
            drafts.truncate(DRAFTS_WHEN_COLD);
            drafts.extend(seeds.into_iter().filter_map(|it| self.child(target, it)));
            cold.push((target.role, drafts));
        }
        let deadline = self.deadline;
        let leads = troupe.map(&cold, |actor, (role, drafts)| {
            let scripts =
                drafts.iter().filter(|_| Instant::now() < deadline).map(Draft::script).collect();
            let takes = actor.compare(*role, scripts, Depth::Hashes)?;
            let differing = drafts.iter().zip(takes).filter_map(|(draft, takes)| {
                takes.and_then(|[a, b]| Some((difference(&a, &b)?, draft.start(a.length))))
            });
            Ok(differing.min_by_key(|it| (it.0, it.1.size())).map(|it| (role.mutant, it.1)))
        })?;
        self.follow(troupe, leads.into_iter().flatten().collect())
    }

    fn follow(&mut self, troupe: &mut Troupe, mut leads: Vec<(usize, Draft<'a>)>) -> Result<()> {
        self.rng.shuffle(&mut leads);
        let mut leads = leads.into_iter();
        while !self.is_over() {
            let some: Vec<_> = leads
                .by_ref()
                .filter(|it| self.open.contains_key(&it.0) && !it.1.lines.is_empty())
                .take(LEADS_AT_ONCE)
                .collect();
            if some.is_empty() {
                break;
            }
            let (api, open) = (self.api, &self.open);
            let witnesses = troupe.map(&some, |actor, (mutant, draft)| {
                Revealer { api, actor, role: open[mutant].role }.reveal(draft)
            })?;
            let mut good = Vec::new();
            for ((mutant, draft), witness) in some.into_iter().zip(witnesses) {
                let target = self.open.get_mut(&mutant).expect("it was open a moment ago");
                match witness {
                    Some(witness) if !witness.is_poor() => good.push((mutant, witness)),
                    poor => {
                        target.fallback = target
                            .fallback
                            .take()
                            .into_iter()
                            .chain(poor)
                            .min_by_key(|it| it.draft.size());
                        (target.headway, target.lead) =
                            (target.headway.max(Headway::Propagated), Some(draft));
                        target.letdowns += 1;
                    }
                }
            }
            self.claim(troupe, good)?;
        }
        Ok(())
    }

    /// Finds out what else each test kills.
    fn claim(&mut self, troupe: &mut Troupe, witnesses: Vec<(usize, Witness<'a>)>) -> Result<()> {
        let (api, all) = (self.api, self.open.values().chain(self.claimed.values()));
        let warm: HashMap<_, _> = all
            .filter(|it| it.role.is_warm)
            .filter_map(|it| Some((it.role.point().0?, it.role)))
            .collect();
        let others = troupe.map(&witnesses, |actor, (_, witness)| {
            let mut cue =
                Cue { script: witness.draft.script(), depth: Depth::Probed, mutants: Vec::new() };
            let probed = actor
                .play(std::slice::from_ref(&cue))?
                .pop()
                .flatten()
                .map(|it| it.points)
                .unwrap_or_default();
            cue.mutants = probed
                .iter()
                .filter_map(|it| warm.get(&it.0).filter(|role| infects(**role, it.2)))
                .copied()
                .collect();
            cue.depth = Depth::Detailed;
            let takes = actor
                .play(std::slice::from_ref(&cue))?
                .pop()
                .flatten()
                .map(|it| it.takes)
                .unwrap_or_default();
            let killed = cue
                .mutants
                .iter()
                .zip(takes.iter().skip(1))
                .filter(|it| witness.fails_on(it.1, api));
            Ok(takes
                .first()
                .is_some_and(|it| !witness.fails_on(it, api))
                .then(|| killed.map(|it| it.0.mutant).collect::<Vec<_>>()))
        })?;
        for ((mutant, witness), others) in witnesses.into_iter().zip(others) {
            // A test that gives another result the second time is no test.
            let Some(others) = others else {
                self.open.entry(mutant).and_modify(|it| it.letdowns += 1);
                continue;
            };
            let kills: Vec<_> =
                [mutant].into_iter().chain(others.into_iter().filter(|it| *it != mutant)).collect();
            self.claimed.extend(kills.iter().filter_map(|it| self.open.remove_entry(it)));
            self.finds.push(Find { witness, kills });
        }
        Ok(())
    }

    pub fn use_fallbacks(&mut self, troupe: &mut Troupe) -> Result<()> {
        let poor = self
            .open
            .iter_mut()
            .filter_map(|(mutant, it)| Some((*mutant, it.fallback.take()?)))
            .collect();
        self.claim(troupe, poor)
    }

    pub fn has_finds(&self) -> bool {
        !self.finds.is_empty()
    }

    pub fn claims(&self) -> usize {
        self.claimed.len() + self.open.values().filter(|it| it.fallback.is_some()).count()
    }

    /// Few tests that kill all that the finds since the last call do. Each mutant is left to one of them.
    pub fn harvest(&mut self) -> Vec<Find<'a>> {
        let (mut left, mut chosen) = (std::mem::take(&mut self.finds), Vec::new());
        while let Some(best) = (0..left.len()).max_by_key(|it| {
            (
                !left[*it].witness.is_poor(),
                left[*it].kills.len(),
                std::cmp::Reverse(left[*it].witness.draft.size()),
            )
        }) {
            let best = left.swap_remove(best);
            left.iter_mut().for_each(|it| it.kills.retain(|it| !best.kills.contains(it)));
            left.retain(|it| !it.kills.is_empty());
            chosen.push(best);
        }
        chosen
    }

    /// Opens the claimed mutants again, but for those that are killed.
    pub fn settle(&mut self, is_killed: impl Fn(usize) -> bool) {
        for (mutant, mut target) in
            std::mem::take(&mut self.claimed).into_iter().filter(|it| !is_killed(it.0))
        {
            (target.headway, target.letdowns) = (Headway::Refuted, target.letdowns + 1);
            self.open.insert(mutant, target);
        }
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

fn infects(role: Role, level: u8) -> bool {
    role.point().1.max(Infection::probed(level)) > Infection::None
}

/// If they differ: whether that is only in what the values hold.
fn difference(original: &Take, mutated: &Take) -> Option<bool> {
    let is_hidden = (original.visible, original.length) == (mutated.visible, mutated.length);
    (!original.ran_away && !mutated.ran_away && (!is_hidden || original.state != mutated.state))
        .then_some(is_hidden)
}

/// What the probe saw of a draft, and the mutants that it was tried on, each with its difference.
type Tried = (Performance, Vec<(usize, Option<bool>)>);

fn try_share(
    actor: &mut Actor,
    share: &[Attempt],
    by_point: &HashMap<PointId, Vec<&Target>>,
) -> Result<Vec<Option<Tried>>> {
    let mut cues: Vec<_> = share
        .iter()
        .map(|it| Cue { script: it.0.script(), depth: Depth::Probed, mutants: Vec::new() })
        .collect();
    let is_usable = |it: &Performance| it.takes[0].length > 0 && !it.takes[0].ran_away;
    let probed: Vec<_> = actor.play(&cues)?.into_iter().map(|it| it.filter(is_usable)).collect();
    for ((cue, (_, aim, seed)), played) in cues.iter_mut().zip(share).zip(&probed) {
        let points = played.iter().flat_map(|it| &it.points);
        let mut infected: Vec<_> = points
            .flat_map(|it| {
                by_point
                    .get(&it.0)
                    .into_iter()
                    .flatten()
                    .filter(|target| target.role.is_warm && infects(target.role, it.2))
            })
            .collect();
        if aim.is_some() {
            // Those that have been tried least go first, most of the time.
            let mut rng = Rng::with_seed(*seed);
            infected.sort_by_cached_key(|it| {
                if Some(it.role.mutant) == *aim { 0 } else { rng.usize(..=it.tries) }
            });
            infected.truncate(MUTANTS_PER_DRAFT);
        }
        (cue.depth, cue.mutants) = (Depth::Hashes, infected.iter().map(|it| it.role).collect());
    }
    let has_mutants: Vec<_> = cues.iter().map(|it| !it.mutants.is_empty()).collect();
    cues.retain(|it| !it.mutants.is_empty());
    let mut compared = cues.iter().zip(actor.play(&cues)?);
    let result = |(played, has_mutants): (Option<Performance>, bool)| {
        let (cue, again) = has_mutants.then(|| compared.next()).flatten().unzip();
        let (played, takes) = (played?, again.flatten().map(|it| it.takes).unwrap_or_default());
        // What differs between two runs of the original shows nothing.
        let noise = takes.first().and_then(|it| difference(&played.takes[0], it));
        let differences = takes.iter().skip(1).map(|it| {
            difference(&takes[0], it).filter(|is_hidden| noise.is_none_or(|it| it && !is_hidden))
        });
        let tried =
            cue.iter().flat_map(|it| &it.mutants).map(|it| it.mutant).zip(differences).collect();
        Some((played, tried))
    };
    Ok(probed.into_iter().zip(has_mutants).map(result).collect())
}
