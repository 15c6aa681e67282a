//! Runs the solver's inputs in a JVM, with the mutant and without it.

use anyhow::Result;

use super::Contrast;
use super::compare::steady_difference;
use crate::execute::Lab;
use crate::solve::{Derived, Input};
use crate::weave::Infection;

/// Which of the inputs did what the solver said.
#[derive(Default)]
pub struct Confirmed {
    pub weak: bool,
    /// What differs after the strong one.
    pub strong: Option<Contrast>,
}

pub fn replay(lab: &mut Lab, derived: &Derived) -> Result<Confirmed> {
    let mut confirmed = Confirmed::default();
    if let Some(input) = &derived.weak {
        let played = lab.play(&input.script, false, &[])?;
        confirmed.weak = played.is_some_and(|it| it.infection > Some(Infection::None));
    }
    if let Some(input) = &derived.strong {
        confirmed.strong = contrast(lab, input)?;
    }
    Ok(confirmed)
}

fn contrast(lab: &mut Lab, input: &Input) -> Result<Option<Contrast>> {
    let (mut runs, mut keys) = ([Vec::new(), Vec::new()], Vec::new());
    // The first pair shows which classes either version changes.
    for (is_kept, mutated) in
        [false, true, true].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let Some(played) = lab.play(&input.script, mutated, &keys)? else {
            return Ok(None);
        };
        if is_kept {
            runs[usize::from(mutated)].push(played.account);
        } else {
            keys.extend(played.account.sightings.into_iter().map(|it| it.key));
        }
    }
    Ok(steady_difference(&runs[0], &runs[1]).map(|part| {
        let owner = match part.sight() {
            Some(register) => input.names.get(&register).map_or("(the result)", String::as_str),
            None => part.class(),
        };
        Contrast {
            expression: format!("{owner}{}", part.path),
            original: part.original,
            mutated: part.mutated,
        }
    }))
}
