//! Tries drafts on the mutants that they infect.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;

use super::{Search, Target};
use crate::execute::{Actor, Cue, Depth, Performance, Role, Take, Troupe};
use crate::suggest::draft::Draft;
use crate::weave::{Infection, PointId};

/// Drafts in one trial of one worker.
const SHARE: usize = 32;

/// How many of the mutants that it infects a draft is tried on.
const MUTANTS_PER_DRAFT: usize = 10;

/// How many drafts are tried on a mutant that needs newly loaded classes.
const DRAFTS_WHEN_COLD: usize = 100;

/// A draft, with the mutant that it is meant for and a seed for its choices.
type Attempt<'a> = (Draft<'a>, Option<usize>, u64);

impl<'a> Search<'a> {
    fn by_point(&self) -> HashMap<PointId, Vec<&Target<'a>>> {
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        self.open.values().for_each(|it| {
            it.role.point().0.into_iter().for_each(|point| found.entry(point).or_default().push(it))
        });
        found
    }

    pub(super) fn judge(&mut self, troupe: &mut Troupe, attempts: Vec<Attempt<'a>>) -> Result<()> {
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
}

pub(super) fn infects(role: Role, level: u8) -> bool {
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
