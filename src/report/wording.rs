//! The sentences that explain a mutant, for the terminal and for `explain.md` alike.

use super::Entry;
use crate::diagnose::{Contrast, Loss, Row, Specification, Values};
use crate::execute::Stage;

/// Sets users' text apart, in the way of the medium.
pub type Quote<'a> = &'a dyn Fn(&str) -> String;

/// Every stage in order, with what follows a count of its survivors.
pub const STAGES: [(Stage, &str); 6] = [
    (Stage::Unreached, "not reached"),
    (Stage::Uninfected, "not infected"),
    (Stage::Reached, "reached"),
    (Stage::Infected, "infected"),
    (Stage::Unpropagated, "not propagated"),
    (Stage::Unrevealed, "not revealed"),
];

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

/// A sentence of ours with code between backticks. Code with a backtick of its own could end up outside them.
pub fn prose(sentence: &str, quote: Quote) -> String {
    let is_plain =
        |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || " ,.:'-".contains(it));
    let pieces = sentence.split('`').enumerate();
    pieces
        .map(|(at, it)| if at % 2 == 0 && is_plain(it) { it.to_owned() } else { quote(it) })
        .collect()
}

/// Where the mutant stopped, with the evidence.
pub fn finding(entry: &Entry, quote: Quote) -> String {
    let Some(found) = &entry.explanation else {
        if entry.stage.is_some() {
            return stage_sentence(entry.stage).into();
        }
        return format!(
            "No test can kill it. {}",
            prose(entry.reason.as_deref().unwrap_or_default(), quote)
        );
    };
    if let Some(verdict) = entry.verdict.filter(|it| it.is_detected()) {
        let killer =
            entry.killed_by.iter().flatten().next().map(|it| format!(" by {}", quote(short(it))));
        return format!("It is detected ({}){}.", verdict.name(), killer.unwrap_or_default());
    }
    let evidence = match (&found.difference, &found.lost, &found.obstacle) {
        (Some(it), _, _) => format!(
            " In {}, {}, {}.",
            quote(short(&it.test)),
            it.place.as_ref().map_or("at its end".into(), |place| format!("at {}", quote(place))),
            contrast(&it.contrast, quote)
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

pub fn input(values: &Values, quote: Quote) -> String {
    let assignments: Vec<_> =
        values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    if values.is_empty() { "any call".into() } else { quote(&assignments.join(", ")) }
}

pub fn contrast(it: &Contrast, quote: Quote) -> String {
    format!(
        "{} is {} without the mutant and {} with it",
        quote(&it.expression),
        quote(&it.original),
        quote(&it.mutated)
    )
}

/// Said of a specification that is not over the method's inputs.
pub const INEXACT: &str = "These conditions are read off the code around the change, and speak of its variables as they are there.";

/// Each known part, with its name.
pub fn specification(it: &Specification, quote: Quote) -> Vec<(&'static str, String)> {
    let shown =
        it.effect.as_ref().map(|it| format!(". Then {}", contrast(it, quote))).unwrap_or_default();
    let parts = [
        ("Reachability", Some(quote(&it.reach))),
        ("Infection", it.infect.as_deref().map(quote)),
        ("Propagation", it.propagate.as_deref().map(quote)),
        ("Weak input", it.weak_input.as_ref().map(|it| input(it, quote))),
        ("Strong input", it.strong_input.as_ref().map(|it| input(it, quote) + &shown)),
        ("The solver gave no more", it.obstacle.as_deref().map(|it| prose(it, quote))),
    ];
    parts.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
}

/// The conditions on one line, and the inputs on another.
pub fn brief_specification(entry: &Entry, quote: Quote) -> Vec<String> {
    let Some(it) = &entry.specification else {
        return Vec::new();
    };
    let conditions =
        [("R", Some(&it.reach)), ("I", it.infect.as_ref()), ("P", it.propagate.as_ref())];
    let inputs = [("Weak input", &it.weak_input), ("Strong input", &it.strong_input)];
    let conditions: Vec<_> = conditions
        .iter()
        .filter_map(|(name, it)| Some(format!("{name}: {}", quote((*it)?))))
        .collect();
    let inputs: Vec<_> = inputs
        .iter()
        .filter_map(|(name, it)| Some(format!("{name}: {}", input(it.as_ref()?, quote))))
        .collect();
    [conditions, inputs].into_iter().filter(|it| !it.is_empty()).map(|it| it.join("   ")).collect()
}

/// What a test has to do to kill a survivor.
pub fn advice(entry: &Entry, quote: Quote) -> Option<String> {
    let (specification, found) = entry.specification.as_ref().zip(entry.explanation.as_ref())?;
    let with = |condition: Option<&String>| {
        condition.filter(|it| *it != "true").map(|it| format!(" with {}", quote(it)))
    };
    let method = quote(&entry.method);
    Some(match (entry.stage?, &found.difference, specification.strong_input.as_ref().zip(specification.effect.as_ref())) {
(_, Some(it), _) => format!("A killing test must check {}, or something that shows it.", quote(&it.contrast.expression)),
(_, _, Some((values, effect))) if values.is_empty() => format!("A killing test must run {method}, and check what comes of it: {}.", contrast(effect, quote)),
(_, _, Some((values, effect))) => format!("A killing test must run {method} with values such as {}, and check what comes of it: {}.", input(values, quote), contrast(effect, quote)),
(Stage::Unreached, ..) => format!("A killing test must first run {method}{}.", with(Some(&specification.reach)).unwrap_or_default()),
(Stage::Uninfected, ..) => format!("A killing test must get here{}, and check the result.", with(specification.infect.as_ref()).unwrap_or(" with values for which the change matters".into())),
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
