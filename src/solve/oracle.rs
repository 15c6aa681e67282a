//! Questions to the solver.

use anyhow::{Context, Result, bail};

use super::Solver;
use super::floating::{correction, is_hard};
use super::smt::{Model, Script, read_model};
use super::term::{Fact, Term, parts};

/// Formulas past this size cost more to send than they are likely to repay.
const MAX_TERMS: usize = 8_000;

/// How often a model's floating-point arithmetic is corrected before it is taken as it is.
const CORRECTIONS: usize = 8;

pub enum Answer<'t> {
    Possible(Model<'t>),
    Impossible,
    Unknown,
}

/// Without a solver, it answers only what the terms show by themselves.
pub struct Oracle<'s> {
    solver: Option<&'s mut Solver<'s>>,
    /// The work that questions may still take. It is no time, so that a busy machine gives the same answers.
    credit: u64,
}

impl<'s> Oracle<'s> {
    pub fn new(solver: Option<&'s mut Solver<'s>>) -> Self {
        Self { solver, credit: 0 }
    }

    pub fn has_solver(&self) -> bool {
        self.solver.is_some()
    }

    /// Sets the work for the questions that follow. Z3 does about three million units a second.
    pub fn allow(&mut self, work: u64) {
        self.credit = work;
    }

    fn send(&mut self, commands: &str) -> Result<String> {
        let (answer, work) = self.solver.as_mut().context("there is no solver")?(commands)?;
        self.credit = self.credit.saturating_sub(work);
        Ok(answer)
    }

    /// Whether all of `claims` can hold, and if so the values of `wanted`. Only `Impossible` is certain.
    pub fn check<'t>(&mut self, claims: &[Term<'t>], wanted: &[Term<'t>]) -> Result<Answer<'t>> {
        if claims.iter().any(|it| it.is(false)) {
            return Ok(Answer::Impossible);
        }
        let hard: Vec<_> = parts(claims, true).into_iter().filter(|it| is_hard(*it)).collect();
        let wanted: Vec<_> =
            hard.iter().flat_map(|it| it.args.iter().chain([it])).chain(wanted).copied().collect();
        for _ in 0..CORRECTIONS {
            let answer = self.ask(claims, &wanted)?;
            let Answer::Possible(model) = &answer else {
                return Ok(answer);
            };
            let corrections: Vec<_> =
                hard.iter().filter_map(|it| Some((it, correction(*it, model)?))).collect();
            if corrections.is_empty() {
                return Ok(answer);
            }
            corrections.into_iter().for_each(|(term, fact)| _ = term.given(fact, ""));
        }
        self.ask(claims, &wanted)
    }

    fn ask<'t>(&mut self, claims: &[Term<'t>], wanted: &[Term<'t>]) -> Result<Answer<'t>> {
        let terms = parts(&[claims, wanted].concat(), true);
        if !self.has_solver() || self.credit == 0 || terms.len() > MAX_TERMS {
            return Ok(Answer::Unknown);
        }
        let script = Script::defining(&terms, self.credit);
        let facts = terms.iter().flat_map(|it| it.facts()).map(|it| it.holds);
        match self
            .send(&script.question(&facts.chain(claims.iter().copied()).collect::<Vec<_>>()))?
            .trim()
        {
            "unsat" => Ok(Answer::Impossible),
            "sat" if wanted.is_empty() => Ok(Answer::Possible(Model::new())),
            "sat" => {
                let reply = self.send(&format!("(get-value ({}))", script.list(wanted)))?;
                Ok(read_model(&reply, wanted).map_or(Answer::Unknown, Answer::Possible))
            }
            "unknown" => Ok(Answer::Unknown),
            // Z3 reports a limit that it meets outside the search as an error.
            other if other.contains("resource limit") || other.contains("canceled") => {
                Ok(Answer::Unknown)
            }
            other => bail!("the solver answered `{}`", crate::syntax::abridge(other)),
        }
    }

    pub fn is_impossible(&mut self, claims: &[Term]) -> Result<bool> {
        Ok(matches!(self.check(claims, &[])?, Answer::Impossible))
    }

    /// For a claim that is impossible under `premises`: reasons that are enough to make it so.
    pub fn reasons<'t>(&mut self, claim: Term<'t>, premises: &[Fact<'t>]) -> Result<Vec<String>> {
        let roots: Vec<_> = premises.iter().map(|it| it.holds).chain([claim]).collect();
        let terms = parts(&roots, true);
        let facts: Vec<_> =
            premises.iter().cloned().chain(terms.iter().flat_map(|it| it.facts())).collect();
        let mut reasons: Vec<_> = Vec::new();
        for fact in facts.iter().filter(|it| !it.reason.is_empty() && !it.holds.is(true)) {
            if !reasons.contains(&fact.reason) {
                reasons.push(fact.reason.clone());
            }
        }
        let script = Script::defining(&terms, u64::MAX);
        for reason in reasons.clone().iter().rev() {
            let kept = facts.iter().filter(|it| {
                it.reason != *reason && (it.reason.is_empty() || reasons.contains(&it.reason))
            });
            let claims: Vec<_> = kept.map(|it| it.holds).chain([claim]).collect();
            if self.send(&script.question(&claims))?.trim() == "unsat" {
                reasons.retain(|it| it != reason);
            }
        }
        Ok(reasons)
    }
}
