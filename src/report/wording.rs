//! The sentences that explain a mutant, for the terminal and for `explain.md` alike.

use super::Entry;
use crate::diagnose::{Explanation, Loss, Row};
use crate::execute::Stage;

/// Sets users' text apart, in the way of the medium.
pub type Quote<'a> = &'a dyn Fn(&str) -> String;

pub fn stage_sentence(stage: Option<Stage>) -> &'static str {
    match stage {
        Some(Stage::Unreached) => "No test reaches this code.",
        Some(Stage::Uninfected) => {
            "Tests reach it, but only with values for which the change makes no difference."
        }
        Some(Stage::Infected) => {
            "It changes a value while the tests run, but no test checks the result."
        }
        Some(Stage::Unpropagated) => "Tests reach it, but nothing that they can see differs.",
        Some(Stage::Unrevealed) => "A test can see the difference, and does not check it.",
        Some(Stage::Reached) | None => "Tests reach it, and none of them notices the change.",
    }
}

/// Without its package.
pub fn short(name: &str) -> &str {
    let class = name.split('#').next().unwrap_or_default();
    &name[class.rfind('.').map_or(0, |dot| dot + 1)..]
}

/// Where the mutant stopped, with the evidence.
pub fn finding(entry: &Entry, found: &Explanation, quote: Quote) -> String {
    if let Some(verdict) = entry.verdict.filter(|it| it.is_detected()) {
        let killer =
            entry.killed_by.iter().flatten().next().map(|it| format!(" by {}", quote(short(it))));
        return format!("It is detected ({}){}.", verdict.name(), killer.unwrap_or_default());
    }
    let evidence = match (&found.difference, &found.lost, &found.obstacle) {
        (Some(it), _, _) => format!(
            " In {}, {}, {} is {} without the mutant and {} with it.",
            quote(short(&it.test)),
            it.place.as_ref().map_or("at its end".into(), |place| format!("at {}", quote(place))),
            quote(&it.expression),
            quote(&it.original),
            quote(&it.mutated)
        ),
        (_, _, Some(obstacle)) => format!(" How far it gets is not known: {}.", quote(obstacle)),
        (_, Some(Loss::Within(method)), _) => {
            let subject = if found.shows_infection() { "The difference" } else { "Any difference" };
            format!(" {subject} is lost in {}.", quote(short(method)))
        }
        (_, Some(Loss::After(method)), _) => format!(
            " The difference outlives {}, in an object that the test does not keep.",
            quote(short(method))
        ),
        _ => String::new(),
    };
    format!("{}{evidence}", stage_sentence(entry.stage))
}

/// What a test has to do to kill a survivor.
pub fn advice(entry: &Entry, found: &Explanation, quote: Quote) -> Option<String> {
    let specification = entry.specification.as_ref();
    let with = |condition: Option<&String>| {
        condition.filter(|it| *it != "true").map(|it| format!(" with {}", quote(it)))
    };
    let (reach, infect) = (
        with(specification.map(|it| &it.reach)),
        with(specification.and_then(|it| it.infect.as_ref())),
    );
    Some(match (entry.stage?, &found.difference) {
        (_, Some(it)) => format!("A killing test must check {}, or something that shows it.", quote(&it.expression)),
        (Stage::Unreached, _) => format!("A killing test must first run {}{}.", quote(&entry.method), reach.unwrap_or_default()),
        (Stage::Uninfected, _) => format!("A killing test must get here{}, and check the result.", infect.unwrap_or(" with values for which the change matters".into())),
        _ => "A killing test must use values for which the difference reaches a result, and check that result. If there are none, the mutant is equivalent.".into(),
    })
}

/// Infected, propagated and revealed.
pub fn cells(row: &Row) -> [&'static str; 3] {
    [row.infected, row.propagated, Some(row.revealed)]
        .map(|it| it.map_or("unknown", |it| if it { "yes" } else { "no" }))
}

/// Rounding down never shows 100% while a mutant survives.
pub fn percent(value: Option<f64>) -> String {
    value.map_or("none".into(), |it| format!("{:.1}%", (it * 10.0 + 1e-9).floor() / 10.0))
}
