//! Compares accounts of runs with a mutant and without it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Loss;
use crate::execute::{Account, Exit};

/// What a part of a value is, in a run that has no such part.
const ABSENT: &str = "(absent)";

/// The keys of the values that may differ, in the order in which the test met them.
pub fn differing_keys(original: &Account, mutated: &Account) -> Vec<String> {
    let hashes = |account: &'_ Account| -> HashMap<String, i64> {
        account.sightings.iter().map(|it| (it.key.clone(), it.hash)).collect()
    };
    let (before, after) = (hashes(original), hashes(mutated));
    let mut seen = HashSet::new();
    let keys = original.sightings.iter().chain(&mutated.sightings).map(|it| &it.key);
    keys.filter(|key| before.get(*key) != after.get(*key) && seen.insert(*key)).cloned().collect()
}

/// Whether a value is not the same in all of some runs.
pub fn is_noisy(key: &str, runs: &[Account]) -> bool {
    let hash = |run: &Account| run.sightings.iter().find(|it| it.key == key).map(|it| it.hash);
    runs.windows(2).any(|it| hash(&it[0]) != hash(&it[1]))
}

pub struct Part {
    pub key: String,
    pub path: String,
    pub original: String,
    pub mutated: String,
}

impl Part {
    /// The index of the expression that showed it. A static field has none.
    pub fn sight(&self) -> Option<usize> {
        self.key.split_once('#')?.0.parse().ok()
    }

    /// The simple name of a static field's class.
    pub fn class(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }
}

type Parts<'a> = HashMap<(&'a str, &'a str), &'a str>;

fn each_part(account: &Account) -> impl Iterator<Item = ((&str, &str), &str)> {
    let parts = account
        .sightings
        .iter()
        .flat_map(|it| it.contents.iter().flatten().map(move |part| (it, part)));
    parts.map(|(it, (path, text))| ((&*it.key, &**path), &**text))
}

/// The first part that is one thing in all the original runs, and another in all the mutated ones.
pub fn steady_difference(originals: &[Account], mutated: &[Account]) -> Option<Part> {
    let (before, after): (Vec<Parts>, Vec<Parts>) = (
        originals.iter().map(|it| each_part(it).collect()).collect(),
        mutated.iter().map(|it| each_part(it).collect()).collect(),
    );
    let steady = |runs: &[Parts], name: (&str, &str)| {
        let mut texts = runs.iter().map(|it| it.get(&name).copied().unwrap_or(ABSENT));
        let first = texts.next()?;
        texts.all(|it| it == first).then(|| first.to_owned())
    };
    let names = each_part(originals.first()?).chain(each_part(mutated.first()?)).map(|it| it.0);
    let mut differences = names.filter_map(|(key, path)| {
        let (original, mutated) = steady(&before, (key, path)).zip(steady(&after, (key, path)))?;
        (original != mutated).then(|| Part {
            key: key.into(),
            path: path.into(),
            original,
            mutated,
        })
    });
    // That a value is missing follows from some other difference, which says more if it was seen.
    let first = differences.next()?;
    let is_missing = |it: &Part| it.original == ABSENT || it.mutated == ABSENT;
    Some(if is_missing(&first) {
        differences.find(|it| !is_missing(it)).unwrap_or(first)
    } else {
        first
    })
}

/// Where a difference ended, and whether any method was seen to end differently.
///
/// None if the two original runs made different calls.
pub fn loss(
    [original, again]: [&[Exit]; 2],
    mutated: &[Exit],
    is_test: impl Fn(&str) -> bool,
) -> Option<(Loss, bool)> {
    if !original.iter().map(|it| &it.method).eq(again.iter().map(|it| &it.method)) {
        return None;
    }
    // From the outside in, since the mutant may change how often the inner methods run.
    for depth in BTreeSet::from_iter(original.iter().map(|it| it.depth)) {
        let mut after = mutated.iter().filter(|it| it.depth == depth);
        let mut differs = |(exit, twin): &(&Exit, &Exit)| {
            after.next().is_none_or(|other| {
                let mut values = exit.hashes.iter().zip(&twin.hashes).zip(&other.hashes);
                other.method != exit.method
                    || values.any(|((first, second), third)| first == second && first != third)
            })
        };
        if let Some((exit, _)) =
            original.iter().zip(again).filter(|it| it.0.depth == depth).find(|it| differs(it))
        {
            let loss = if is_test(&exit.caller) {
                Loss::After(exit.method.clone())
            } else {
                Loss::Within(exit.caller.clone())
            };
            return Some((loss, true));
        }
    }
    Some((Loss::Within(original.first()?.method.clone()), false))
}
