//! Turns differences into tests, and keeps track of the mutants that each should kill.

use std::collections::HashMap;

use anyhow::Result;

use super::reveal::Revealer;
use super::trying::infects;
use super::{Headway, Search};
use crate::execute::{Cue, Depth, Troupe};
use crate::suggest::check::Witness;
use crate::suggest::draft::Draft;

/// Differences are looked into this many at a time, since one test often kills the next mutants too.
const LEADS_AT_ONCE: usize = 8;

/// A test, with the mutants that it should kill. The first is the one that it was made for.
#[derive(Clone)]
pub struct Find<'a> {
    pub witness: Witness<'a>,
    pub kills: Vec<usize>,
}

impl<'a> Search<'a> {
    pub(super) fn follow(
        &mut self,
        troupe: &mut Troupe,
        mut leads: Vec<(usize, Draft<'a>)>,
    ) -> Result<()> {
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
}
