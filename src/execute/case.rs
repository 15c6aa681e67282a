//! One mutant while it is being judged: how it is put in force, and what its detections come to.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::judge::{Detection, Judge};
use super::plan::Plan;
use super::suite::UnitId;
use super::trial::{Armed, Place, Trouble};
use super::{Context, Outcome, Verdict};
use crate::mutant::compile_alone;
use crate::syntax::{Diagnostic, NodeId};
use crate::weave::Placement;

/// What is still needed to show that no more tests fail.
pub enum Doubt {
    None,
    /// A run of these classes in new Spring contexts.
    Contexts(Vec<UnitId>),
    FreshState,
}

pub struct Case {
    pub armed: Armed,
    /// Holds what `armed` points at.
    classes: Option<tempfile::TempDir>,
    /// The file and the member that it is in.
    member: (usize, NodeId),
    pub plan: Plan,
    /// Those that have been confirmed.
    pub detections: Vec<Detection>,
    /// The last detection that could be neither confirmed nor refuted.
    pub unsettled: Option<Detection>,
}

impl Judge<'_, '_> {
    pub fn open_case(&self, index: usize, placement: Placement) -> Case {
        let Context { mutants, settings, .. } = *self.context;
        let mutant = &mutants.all[index];
        let member = (mutant.file, mutants.node(mutant).member().id);
        let past_killer =
            settings.past_killers.get(&mutant.id).and_then(|name| self.suite.named(name));
        let plan = Plan::new(self.suite, &self.knowledge(), placement, member, past_killer);
        Case {
            armed: Armed::Nothing,
            classes: None,
            member,
            plan,
            detections: Vec::new(),
            unsettled: None,
        }
    }

    /// Gets the mutant ready to be put in force, if any test needs it. False if it does not compile.
    pub fn arm(&self, case: &mut Case, index: usize, placement: Placement) -> Result<bool> {
        if case.plan.suspects.is_empty() {
            Ok(true)
        } else {
            self.arm_anyway(case, index, placement)
        }
    }

    pub fn arm_anyway(&self, case: &mut Case, index: usize, placement: Placement) -> Result<bool> {
        match placement {
            Placement::Woven { site, point, .. } => {
                case.armed = Armed::Switch { site, point };
                Ok(true)
            }
            Placement::Alone { .. } => self.arm_with_edit(case, index),
        }
    }

    fn arm_with_edit(&self, case: &mut Case, index: usize) -> Result<bool> {
        let Context { project, mutants, compilers, scratch, progress, .. } = *self.context;
        let mutant = &mutants.all[index];
        let folder = case.classes.insert(scratch.folder()?).path();
        let errors =
            compile_alone(project, compilers, &mutants.files[mutant.file], mutant, folder)?;
        if errors.is_empty() {
            case.armed = Armed::Classes(folder.to_owned());
        } else {
            let summary = Diagnostic::summary(&errors);
            progress.warn(&format!("mutant {} does not compile:\n{summary}", mutant.id));
        }
        Ok(errors.is_empty())
    }

    /// A long test runs much faster on the real edit, whose loops are not counted. So that nobody
    /// waits out an endless one, the mutant has to have passed some quick test first.
    fn suits_real_edit(&self, case: &Case) -> bool {
        let (plan, is_long) = (&case.plan, |it: &UnitId| self.suite.units[*it].is_long);
        let has_passed = |it: &UnitId| {
            !is_long(it) && plan.suits_warm_worker(self.suite.class_of(*it), &self.knowledge())
        };
        !plan.needs_fresh_state
            && case.detections.is_empty()
            && plan.suspects.iter().any(is_long)
            && plan.suspects.iter().any(has_passed)
    }

    /// The part of judging that needs nothing but a warm worker.
    pub fn try_quickly(&mut self, case: &mut Case) -> Result<Doubt> {
        if case.plan.needs_fresh_state && !case.plan.runs_once_per_context {
            return Ok(Doubt::FreshState);
        }
        let doubt = self.try_warm(case)?;
        Ok(if self.is_done(case) { Doubt::None } else { doubt })
    }

    pub fn conclude(&mut self, case: &mut Case, index: usize, doubt: Doubt) -> Result<Outcome> {
        let (mutant, progress) = (&self.context.mutants.all[index], self.context.progress);
        let is_settled = match doubt {
            Doubt::None => true,
            Doubt::Contexts(classes) => self.leaves_no_trace(case, Place::NewContexts, &classes)?,
            Doubt::FreshState => false,
        };
        let mut at_most = Duration::MAX;
        if !is_settled && !self.is_done(case) {
            let started = Instant::now();
            let is_unwoven = self.suits_real_edit(case) && self.arm_with_edit(case, index)?;
            self.try_fresh(case, mutant.file)?;
            if is_unwoven {
                // The usual times are those of woven code.
                at_most = started.elapsed();
            }
        }
        let killers: Vec<_> = case.detections.iter().map(|it| it.unit).collect();
        let needed = if self.is_done(case) { &killers } else { &case.plan.suspects };
        progress.cannot_spare(
            self.suite.usual(needed.iter().copied()).min(at_most)
                / self.context.settings.jobs as u32,
        );
        case.detections.iter().for_each(|it| self.knowledge().credit(case.member, it.unit));
        if let (Some(Detection { trouble: Trouble::Died(death), .. }), true) =
            (&case.unsettled, case.detections.is_empty())
        {
            progress.warn(&format!("a test JVM died under mutant {}\n{death}", mutant.id));
        }
        Ok(self.outcome(case))
    }

    pub fn is_done(&self, case: &Case) -> bool {
        !self.context.settings.matrix && !case.detections.is_empty()
    }

    pub fn outcome(&self, case: &Case) -> Outcome {
        let (verdict, reason) = match case
            .detections
            .iter()
            .map(|it| &it.trouble)
            .min_by_key(|it| !matches!(it, Trouble::Failed(_)))
        {
            Some(Trouble::Failed(mishap)) if mishap.is_refused_write() => (
                Verdict::Killed,
                Some("a test failed because a write outside its own folders was refused"),
            ),
            Some(Trouble::Failed(mishap)) if mishap.mentions("OutOfMemoryError") => {
                (Verdict::Killed, Some("it exhausted the memory"))
            }
            Some(Trouble::Failed(_)) => (Verdict::Killed, None),
            Some(Trouble::Died(_)) => (Verdict::Killed, Some("it ended the JVM")),
            Some(Trouble::Runaway) => {
                (Verdict::Timeout, Some("a loop repeated its state or went past its budget"))
            }
            Some(Trouble::Hung | Trouble::Overrun) => {
                (Verdict::Timeout, Some("its tests ran out of time"))
            }
            None if case.unsettled.is_some() => {
                (Verdict::Error, Some("its tests gave another result each time"))
            }
            None => (Verdict::Survived, None),
        };
        let names = |units: &mut dyn Iterator<Item = UnitId>| {
            units.map(|it| &self.suite.units[it].name).collect::<BTreeSet<_>>()
        };
        let is_matrix = self.context.settings.matrix;
        let reached = case.plan.reached.iter().filter(|_| is_matrix || !verdict.is_detected());
        let reached = names(&mut reached.flat_map(|it| self.suite.methods(it.0)));
        let killers = names(&mut case.detections.iter().map(|it| it.unit));
        let named = if is_matrix { reached.len() } else { Outcome::TESTS_NAMED };
        Outcome {
            stage: case.plan.stage,
            killed_by: killers.into_iter().cloned().collect(),
            reaching_tests: reached.len(),
            reached_by: reached.into_iter().take(named).cloned().collect(),
            ..Outcome::of(verdict, reason.map(str::to_owned))
        }
    }
}
