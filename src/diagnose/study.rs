//! Observes one mutant in one module's tests.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;

use super::compare::{Part, differing_keys, is_noisy, loss, steady_difference};
use super::explanation::MAX_ROWS;
use super::{Contrast, Difference, Explanation, Row};
use crate::execute::{Detail, Lab, Test};
use crate::weave::{Infection, ObservedTests};

/// How many values are fetched in full at a time, and how often, before giving up on a test.
const KEYS_PER_LOOK: usize = 40;
const LOOKS: usize = 5;

/// A difference has to be the same in this many runs of the original and of the mutant.
const ORIGINAL_RUNS: usize = 3;
const MUTATED_RUNS: usize = 2;

/// In a value that changes from run to run, some part repeats by chance. It takes more runs of both.
const RUNS_AMID_NOISE: usize = 5;

enum Seen {
    Nothing,
    Differs(Part),
    Fails,
    Unknown(&'static str),
}

pub fn study(lab: &mut Lab, observed: &ObservedTests) -> Result<Explanation> {
    let mut found = Explanation::default();
    let reaching = lab.tests();
    let is_infected = reaching.iter().any(|it| it.infection > Infection::None);
    let others = if lab.runs_once() && is_infected { lab.classes() } else { Vec::new() };
    let (mut clear_classes, mut in_a_class) = (HashMap::new(), None);
    for (index, test) in reaching.iter().chain(&others).enumerate() {
        let is_settled = found.difference.is_some() || found.tests.iter().any(|it| it.revealed);
        let reaches = index < reaching.len();
        if is_settled && (index >= MAX_ROWS || !reaches) {
            found.more_tests += usize::from(reaches);
            continue;
        }
        let infected =
            (test.infection != Infection::Maybe).then_some(test.infection == Infection::Certain);
        // Among many tests, one look at a class mostly saves a look at each of its methods.
        let class = lab.class_around(test).filter(|_| index >= MAX_ROWS && infected != Some(false));
        let is_clear = match class.map(|it| (clear_classes.entry(it.name.clone()), it)) {
            Some((Entry::Occupied(known), _)) => *known.get(),
            Some((Entry::Vacant(slot), class)) => {
                let seen = look(lab, &class, observed)?;
                let is_clear = matches!(seen, Seen::Nothing);
                if let Seen::Differs(part) = seen {
                    in_a_class.get_or_insert_with(|| describe(part, &class, observed));
                }
                *slot.insert(is_clear)
            }
            None => infected == Some(false),
        };
        let seen = if is_clear { Seen::Nothing } else { look(lab, test, observed)? };
        let row = |infected, propagated, revealed| Row {
            test: test.name.clone(),
            infected,
            propagated,
            revealed,
        };
        match seen {
            Seen::Nothing if !reaches => {}
            Seen::Nothing => found.tests.push(row(infected, Some(false), false)),
            Seen::Fails => found.tests.push(row(Some(true), Some(true), true)),
            Seen::Differs(part) => {
                found.tests.push(row(Some(true), Some(true), false));
                found.difference.get_or_insert_with(|| describe(part, test, observed));
            }
            Seen::Unknown(why) => {
                found.tests.extend(reaches.then(|| row(infected, None, false)));
                found.obstacle.get_or_insert_with(|| format!("{} {why}", test.name));
            }
        }
    }
    // Some differences show only when the methods of a class run together.
    if let Some(difference) = in_a_class.filter(|_| found.difference.is_none()) {
        found.tests.push(Row {
            test: difference.test.clone(),
            infected: Some(true),
            propagated: Some(true),
            revealed: false,
        });
        found.difference = Some(difference);
    }
    if found.tests.iter().all(|it| it.propagated == Some(false))
        && let Some(test) = reaching.first().filter(|_| is_infected)
    {
        let mut exits = |mutated| {
            Ok::<_, anyhow::Error>(
                lab.watch(test, mutated, Detail::Exits)?.map(|it| it.exits).unwrap_or_default(),
            )
        };
        let (original, again, mutated) = (exits(false)?, exits(false)?, exits(true)?);
        // A mutant that is compiled by itself has no hooks in its file.
        if !mutated.is_empty()
            && let Some((lost, differed)) =
                loss([&original, &again], &mutated, |name| is_observed(name, observed))
        {
            found.lost = Some(lost);
            found.tests[0].infected = found.tests[0].infected.or(differed.then_some(true));
        }
    }
    Ok(found)
}

fn is_observed(name: &str, observed: &ObservedTests) -> bool {
    name.split(['#', '$']).next().is_some_and(|class| observed.whole.contains(class))
}

fn look(lab: &mut Lab, test: &Test, observed: &ObservedTests) -> Result<Seen> {
    const FAILS: Seen = Seen::Unknown("does not pass by itself while it is observed");
    let Some(original) = lab.original(test)? else {
        return Ok(FAILS);
    };
    let Some(mutated) = lab.watch(test, true, Detail::Contents(&[]))? else {
        return Ok(Seen::Fails);
    };
    if lab.blinds(observed) {
        return Ok(Seen::Unknown(
            "may hold a copy of the changed constant, and so cannot be observed",
        ));
    }
    let keys = differing_keys(&original, &mutated);
    for keys in keys.chunks(KEYS_PER_LOOK).take(LOOKS) {
        let (mut originals, mut mutants) = (Vec::new(), Vec::new());
        let mut difference = None;
        for round in 0..RUNS_AMID_NOISE {
            for (runs, mutated) in [(&mut originals, false), (&mut mutants, true)] {
                if !mutated || !(MUTATED_RUNS..ORIGINAL_RUNS).contains(&round) {
                    let Some(account) = lab.watch(test, mutated, Detail::Contents(keys))? else {
                        return Ok(FAILS);
                    };
                    runs.push(account);
                }
            }
            difference = steady_difference(&originals, &mutants);
            let is_settled =
                |part: &Part| round + 1 >= ORIGINAL_RUNS && !is_noisy(&part.key, &originals);
            if difference.as_ref().is_none_or(is_settled) {
                break;
            }
        }
        if let Some(part) = difference {
            return Ok(Seen::Differs(part));
        }
    }
    Ok(if !is_observed(&test.name, observed) {
        Seen::Unknown("is not in a Java source that takes observers")
    } else if !original.is_complete || !mutated.is_complete {
        Seen::Unknown("holds more than can be compared")
    } else if keys.len() > KEYS_PER_LOOK * LOOKS {
        Seen::Unknown("sees too much that changes from run to run")
    } else {
        Seen::Nothing
    })
}

fn describe(part: Part, test: &Test, observed: &ObservedTests) -> Difference {
    let sight = part.sight().and_then(|index| observed.sights.get(index));
    let expression = format!("{}{}", sight.map_or(part.class(), |it| &it.expression), part.path);
    Difference {
        test: test.name.clone(),
        place: sight.map(|it| format!("{}:{}", it.file, it.line)),
        contrast: Contrast { expression, original: part.original, mutated: part.mutated },
    }
}
