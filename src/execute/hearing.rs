//! One mutant's way through the cache, the quick trials and the dear ones.

use anyhow::Result;

use super::case::{Case, Doubt};
use super::judge::Judge;
use super::pool::Turn;
use super::reuse::Recall;
use super::trial::Footprint;
use super::{Outcome, Verdict};
use crate::weave::Placement;

/// With whether the cache spared the tests, if there is a cache and any were needed.
pub type Ruling = (Outcome, Option<bool>);

/// Any worker can take it up.
pub struct Hearing {
    mutant: usize,
    placement: Placement,
    case: Case,
    doubt: Doubt,
    footprint: Footprint,
}

impl Hearing {
    pub fn open(
        judge: &mut Judge,
        recall: Option<&Recall>,
        mutant: usize,
        placement: Placement,
    ) -> Result<Turn<Ruling, Self>> {
        let mut case = judge.open_case(mutant, placement);
        if case.plan.suspects.is_empty() {
            return Ok(Turn::Done((judge.outcome(&case), None)));
        }
        if let Some(outcome) = recall.and_then(|it| it.find(judge, &case, mutant)) {
            return Ok(Turn::Done((outcome, Some(true))));
        }
        if !judge.arm(&mut case, mutant, placement)? {
            let outcome = Outcome::of(Verdict::Error, Some("it does not compile".into()));
            return Ok(Turn::Done((outcome, recall.map(|_| false))));
        }
        let doubt = judge.try_quickly(&mut case)?;
        if matches!(doubt, Doubt::FreshState) {
            judge.prepare_fresh_place()?;
        }
        let footprint = recall.map(|it| it.collect(judge)).unwrap_or_default();
        let hearing = Self { mutant, placement, case, doubt, footprint };
        match hearing.doubt {
            Doubt::None => hearing.close(judge, recall).map(Turn::Done),
            _ => Ok(Turn::Later(hearing)),
        }
    }

    pub fn close(self, judge: &mut Judge, recall: Option<&Recall>) -> Result<Ruling> {
        let Self { mutant, placement, mut case, doubt, footprint } = self;
        judge.station.footprint = footprint;
        let outcome = judge.conclude(&mut case, mutant, doubt)?;
        if let Some(recall) = recall {
            let footprint = recall.collect(judge);
            recall.keep(judge, (&case, mutant, placement), &footprint, &outcome);
        }
        Ok((outcome, recall.map(|_| false)))
    }
}
