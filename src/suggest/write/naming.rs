//! A test's name, which says what is called, with what, and what comes of it.

use crate::execute::Sight;
use crate::suggest::api::Callable;
use crate::suggest::check::{Check, Witness};
use crate::suggest::draft::{Draft, Line, Op};
use crate::syntax::{Primitive, simple_name};

const CHARACTERS: [(char, &str); 30] = [
    (' ', "Space"),
    ('\n', "Newline"),
    ('\r', "CarriageReturn"),
    ('\t', "Tab"),
    ('\0', "Nul"),
    ('"', "Quote"),
    ('\'', "Apostrophe"),
    ('\\', "Backslash"),
    ('/', "Slash"),
    ('-', "Dash"),
    ('_', "Underscore"),
    ('.', "Dot"),
    (',', "Comma"),
    (':', "Colon"),
    (';', "Semicolon"),
    ('=', "Equals"),
    ('+', "Plus"),
    ('&', "Ampersand"),
    ('#', "Hash"),
    ('%', "Percent"),
    ('<', "LessThan"),
    ('>', "GreaterThan"),
    ('[', "Bracket"),
    (']', "ClosingBracket"),
    ('{', "Brace"),
    ('}', "ClosingBrace"),
    ('!', "Bang"),
    ('?', "QuestionMark"),
    ('*', "Star"),
    ('~', "Tilde"),
];

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn class_word(class: &str) -> String {
    simple_name(class).rsplit('.').next().unwrap_or_default().replace("[]", "Array")
}

fn verb(callable: &Callable) -> String {
    if callable.is_constructor() {
        format!("new{}", class_word(&callable.owner))
    } else {
        callable.name.clone()
    }
}

fn number(ty: Primitive, bits: i64) -> Option<String> {
    let value = match ty {
        Primitive::Boolean => return Some(if bits == 0 { "False" } else { "True" }.into()),
        Primitive::Char => return text(&[bits as u16]).or(Some("Letter".into())),
        Primitive::Float => f32::from_bits(bits as u32).into(),
        Primitive::Double => f64::from_bits(bits as u64),
        _ => bits as f64,
    };
    Some(match value {
        0.0 => "Zero".into(),
        _ if value.is_nan() => "NaN".into(),
        _ if value.is_infinite() => "Infinity".into(),
        _ if value.abs() > 1e6 => if value < 0.0 { "HugeNegative" } else { "HugeNumber" }.into(),
        _ if value.fract() != 0.0 => "Fraction".into(),
        _ => format!("{}{}", if value < 0.0 { "Minus" } else { "" }, value.abs()),
    })
}

/// None for plain words.
fn text(units: &[u16]) -> Option<String> {
    let word = |it: char| match CHARACTERS.iter().find(|known| known.0 == it) {
        Some((_, name)) => Some(*name),
        None if it.is_control() => Some("ControlCharacter"),
        None if it.is_ascii_digit() => Some("Digit"),
        None => (!it.is_ascii()).then_some("NonAscii"),
    };
    let mut words = Vec::new();
    for word in String::from_utf16_lossy(units).chars().filter_map(word) {
        words.extend((!words.contains(&word)).then_some(word));
    }
    Some(if units.is_empty() {
        "EmptyString".into()
    } else {
        words.into_iter().rev().take(2).rev().collect::<Vec<_>>().join("And")
    })
    .filter(|it| !it.is_empty())
}

/// The most telling of the values that go into a line.
fn circumstance(draft: &Draft, line: &Line, depth: usize) -> Option<(usize, String)> {
    // What a call is given says more than how its receiver was made.
    let has_both = line.callable().is_some_and(|it| it.has_receiver() && !it.erased.is_empty());
    let inputs = &line.inputs[has_both.into()..];
    let arguments = inputs.iter().map(|it| &draft.lines[*it]);
    let told = arguments.filter_map(|it| match &it.op {
        Op::Null => Some((0, "Null".into())),
        Op::Text(units) => Some((1, text(units)?)),
        Op::Primitive(ty, bits) => {
            Some((if *ty == Primitive::Boolean || *bits == 1 { 5 } else { 2 }, number(*ty, *bits)?))
        }
        Op::Array if it.inputs.is_empty() => Some((3, "EmptyArray".into())),
        _ => circumstance(draft, it, depth.checked_sub(1)?).map(|it| (it.0 + 1, it.1)),
    });
    let told: Vec<_> = told.collect();
    let has_only_numbers = inputs.iter().all(|it| matches!(draft.lines[*it].op, Op::Primitive(..)));
    if has_only_numbers && (2..=3).contains(&told.len()) {
        return Some((2, told.into_iter().map(|it| it.1).collect::<Vec<_>>().join("And")));
    }
    told.into_iter().min_by_key(|it| it.0)
}

fn outcome(check: &Check) -> String {
    let value = match check {
        Check::Throws { class, message: None } => {
            return format!("Throws{}", class_word(class).trim_end_matches("Exception"));
        }
        Check::Throws { .. } => return "ExplainsItsFailure".into(),
        Check::Completes => return "Succeeds".into(),
        Check::IsNotNull => "AnObject".into(),
        Check::IsA(class) => class_word(class),
        Check::Equals(Sight::Input(_)) => "TheSameObject".into(),
        Check::Equals(Sight::Null) => "Null".into(),
        Check::Equals(Sight::Boxed(class, bits)) => {
            Primitive::boxed_in(class).and_then(|it| number(it, *bits)).unwrap_or_default()
        }
        Check::Equals(Sight::Text(units)) => {
            if units.is_empty() { "EmptyString" } else { "Text" }.into()
        }
        Check::Equals(Sight::Enum(_, name)) => {
            name.to_lowercase().split('_').map(capitalised).collect()
        }
        Check::Equals(Sight::List(items) | Sight::Array(_, items)) => {
            ["NoItems", "OneItem", "TwoItems"].get(items.len()).unwrap_or(&"AllItems").to_string()
        }
        Check::Equals(Sight::Number(class, _) | Sight::Class(class)) => class_word(class),
        Check::Equals(_) => String::new(),
    };
    format!("Returns{value}")
}

/// `mutated` names the method that holds the mutant.
pub fn name(witness: &Witness, mutated: &str) -> String {
    let draft = &witness.draft;
    let calls: Vec<_> = draft
        .lines
        .iter()
        .filter_map(|it| Some((it, it.callable()?)))
        .filter(|it| !it.1.is_jdks())
        .collect();
    let Some(&(last, callable)) = calls.last() else {
        return "keepsItsValue".into();
    };
    // A call with no arguments only shows what an earlier one did.
    let earlier = calls[..calls.len() - 1].iter().rev().filter(|it| !it.1.is_field);
    let cause = earlier.clone().find(|it| it.1.name == mutated).or(earlier.clone().next());
    let cause = cause.filter(|it| {
        if callable.erased.is_empty() {
            !it.1.is_constructor() || !it.1.erased.is_empty()
        } else {
            callable.name != mutated && it.1.name == mutated
        }
    });
    let told = |line| circumstance(draft, line, 2).map(|it| it.1);
    let is_shown_by_another = draft
        .lines
        .last()
        .and_then(Line::callable)
        .is_some_and(|it| it.is_jdks() && it.name == "toString");
    let outcome = if is_shown_by_another && matches!(witness.check, Check::Equals(_)) {
        "WritesText".into()
    } else {
        outcome(&witness.check)
    };
    let name = match cause {
        Some((line, cause)) => format!(
            "{}{outcome}After{}{}",
            verb(callable),
            capitalised(&verb(cause)),
            told(line).map(|it| format!("With{it}")).unwrap_or_default()
        ),
        None => format!(
            "{}{outcome}{}",
            verb(callable),
            told(last).map(|it| format!("For{it}")).unwrap_or_default()
        ),
    };
    name.replace(|it: char| !it.is_ascii_alphanumeric(), "")
}
