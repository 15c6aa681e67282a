//! Finds where each mutant stopped on its way from being reached to being revealed.

mod compare;
mod conditions;
mod explanation;
mod study;

use std::collections::BTreeMap;

use anyhow::Result;

use crate::execute::{self, Context};

pub use conditions::{Specification, specify};
pub use explanation::{Difference, Explanation, Loss, Row};

/// By the mutant's index.
pub fn explain(context: &Context, chosen: &[usize]) -> Result<BTreeMap<usize, Explanation>> {
    let mut explanations: BTreeMap<_, _> =
        chosen.iter().map(|it| (*it, Explanation::default())).collect();
    if chosen.is_empty() {
        return Ok(explanations);
    }
    context.progress.phase("Putting observers in the tests");
    let tests = context.builder().observed_tests()?;
    let secrets = explanation::Secrets::of(context.project);
    for (index, found) in
        execute::observe(context, chosen.to_vec(), &tests, |lab| study::study(lab, &tests))?
    {
        explanations.entry(index).or_default().merge(found.without(&secrets));
    }
    Ok(explanations)
}
