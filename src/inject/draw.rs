//! The order in which mutants are tried as bugs, which the seed alone decides.

use std::collections::{BTreeMap, HashSet};

use crate::mutant::{HANDWRITTEN, Mutants, rank};

/// Hand-written mutants come first. Then the operators take turns, and within each the files.
pub fn order(mutants: &Mutants, seed: u64) -> Vec<usize> {
    let mut all =
        Vec::from_iter((0..mutants.all.len()).filter(|it| mutants.all[*it].ignored.is_none()));
    all.sort_by_cached_key(|it| rank(&mutants.all[*it].id, seed));
    let mut by_operator: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for index in all {
        mutants.all[index]
            .operators
            .iter()
            .for_each(|it| by_operator.entry(*it).or_default().push(index));
    }
    let first = by_operator.remove(HANDWRITTEN).unwrap_or_default();
    let mut drawn = Vec::new();
    for (operator, own) in by_operator {
        let own = taking_turns(own, |it| mutants.all[*it].file);
        drawn.extend(own.into_iter().map(|it| (operator, it)));
    }
    drawn.sort_by_cached_key(|it| rank(it.0, seed));
    let (rest, mut seen) = (taking_turns(drawn, |it| it.0), HashSet::new());
    first.into_iter().chain(rest.into_iter().map(|it| it.1)).filter(|it| seen.insert(*it)).collect()
}

/// The first of each kind, then the second of each, and so on.
fn taking_turns<T, K: Ord>(items: Vec<T>, kind: impl Fn(&T) -> K) -> Vec<T> {
    let mut counts = BTreeMap::new();
    let turn = |it: T| (*counts.entry(kind(&it)).and_modify(|count| *count += 1).or_insert(0), it);
    let mut turns: Vec<_> = items.into_iter().map(turn).collect();
    turns.sort_by_key(|it| it.0);
    turns.into_iter().map(|it| it.1).collect()
}

/// How many bugs one of several shards makes, so that all together hold the first `count` of the
/// order. Its share of those varies by chance, and three standard deviations cover that.
pub fn quota(count: usize, shards: usize) -> usize {
    let share = count as f64 / shards as f64;
    count.min((share + 3.0 * share.sqrt()) as usize + 2)
}
