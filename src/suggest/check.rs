//! The assertion that tells a mutant from the original.

use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use regex::Regex;

use super::api::Api;
use super::discretion::printable_sights;
use super::draft::{Draft, Line, Op};
use crate::execute::{Sight, Take};

/// A longer expected text is not read, but trusted.
const LONGEST_TEXT: usize = 300;

const LARGEST_PLAIN_NUMBER: u64 = 10_000_000;

/// The JVM throws these for faults, with messages of its own.
const ACCIDENTS: [&str; 7] = [
    "NullPointer",
    "ArrayIndexOutOfBounds",
    "StringIndexOutOfBounds",
    "ClassCast",
    "NegativeArraySize",
    "ArrayStore",
    "Arithmetic",
];

/// An identity hash, or the folder that tests run in.
static CHANCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"@[0-9a-f]{5,8}\b|\$\$Lambda|peaberry-run|java\.lang\.\w+(Exception|Error)")
        .expect("it is tested")
});

/// What a draft's last line has to give.
#[derive(Clone, PartialEq, Debug)]
pub enum Check {
    Equals(Sight),
    IsNotNull,
    IsA(String),
    Throws { class: String, message: Option<Vec<u16>> },
    Completes,
}

#[derive(Clone)]
pub struct Witness<'a> {
    pub draft: Draft<'a>,
    pub check: Check,
    /// What each line gives without the mutant, as far as a test may say it.
    pub sights: Vec<Sight>,
    pub leaves_static_state: bool,
    /// The mutant fails before the check, which is then only there to show that the calls worked.
    pub is_incidental: bool,
}

fn is_accident(class: &str) -> bool {
    ACCIDENTS.iter().any(|it| {
        class.strip_prefix("java.lang.").and_then(|it| it.strip_suffix("Exception")) == Some(it)
    })
}

/// Whether it would be the same tomorrow, and on another machine.
fn is_steady(sight: &Sight, api: &Api) -> bool {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
    match sight {
        Sight::Text(units) => {
            units.len() <= LONGEST_TEXT && !CHANCE.is_match(&String::from_utf16_lossy(units))
        }
        Sight::Boxed(_, bits) => {
            [*bits, bits / 1000].iter().all(|it| it.abs_diff(now) > 48 * 60 * 60)
        }
        Sight::Number(_, digits) => digits.len() <= LONGEST_TEXT,
        Sight::List(items) => items.iter().all(|it| *it != Sight::Null && is_steady(it, api)),
        Sight::Array(ty, items) => {
            api.package_for(ty).is_some() && items.iter().all(|it| is_steady(it, api))
        }
        Sight::Enum(class, _) | Sight::Class(class) => api.package_for(class).is_some(),
        Sight::Null | Sight::Input(_) => true,
        Sight::Object(_) | Sight::Thrown(..) => false,
    }
}

/// A call that reads the clock may give anything, and an object may keep the time for a later call.
fn may_tell_the_time(lines: &[Line], sight: &Sight) -> bool {
    let reads_clock = |it: &Line| it.callable().is_some_and(|it| it.is_unsteady);
    match sight {
        Sight::Null | Sight::Input(_) | Sight::Object(_) | Sight::Thrown(..) => false,
        Sight::Boxed(class, _) if class == "java.lang.Long" => lines.iter().any(reads_clock),
        Sight::Text(units) if units.iter().any(|it| (0x30..=0x39).contains(it)) => {
            lines.iter().any(reads_clock)
        }
        _ => lines.last().is_some_and(reads_clock),
    }
}

impl Check {
    /// The simplest check that holds of the original, and not of what the mutant gives, if it gives anything.
    fn between(
        original: &Sight,
        mutated: Option<&Sight>,
        is_unordered: bool,
        api: &Api,
    ) -> Option<Self> {
        let is_ordered_kind = !matches!(original, Sight::Null | Sight::Boxed(..) | Sight::Input(_));
        let options = match original {
            Sight::Thrown(lineage, message, is_own)
                if lineage.iter().all(|it| it != "java.lang.Error") =>
            {
                let class = lineage.iter().find(|it| api.package_for(it).is_some())?.clone();
                let has_own_words =
                    *is_own && !is_accident(&class) && !is_unordered && is_steady(message, api);
                let worded = match &**message {
                    Sight::Text(units) if has_own_words => {
                        Some(Self::Throws { class: class.clone(), message: Some(units.clone()) })
                    }
                    _ => None,
                };
                [Some(Self::Throws { class, message: None }), worded]
            }
            Sight::Object(class) => {
                [Some(Self::IsNotNull), api.class(class).map(|_| Self::IsA(class.clone()))]
            }
            Sight::Thrown(..) => return None,
            _ => [
                (is_steady(original, api) && !(is_unordered && is_ordered_kind))
                    .then(|| Self::Equals(original.clone())),
                None,
            ],
        };
        options.into_iter().flatten().find(|it| !it.holds_of(mutated, api))
    }

    fn holds_of(&self, sight: Option<&Sight>, api: &Api) -> bool {
        match (self, sight) {
            (Self::Throws { class, message }, Some(Sight::Thrown(lineage, said, _))) => {
                lineage.contains(class)
                    && message.as_ref().is_none_or(|it| **said == Sight::Text(it.clone()))
            }
            (Self::Throws { .. }, _) | (_, None | Some(Sight::Thrown(..))) => false,
            // Some assertions take the two zeros for equal.
            (Self::Equals(Sight::Boxed(class, a)), Some(Sight::Boxed(other, b)))
                if class == other && (class.ends_with("Double") || class.ends_with("Float")) =>
            {
                a == b || [a, b].iter().all(|it| [0, i64::MIN, i32::MIN.into()].contains(it))
            }
            (Self::Equals(expected), Some(sight)) => expected == sight,
            (Self::IsNotNull, Some(sight)) => *sight != Sight::Null,
            (Self::IsA(class), Some(sight)) => {
                matches!(sight, Sight::Object(other) if api.class(other).is_none() || api.is_subtype(other, class))
                    || matches!(sight, Sight::Input(_))
            }
            (Self::Completes, _) => true,
        }
    }
}

impl<'a> Witness<'a> {
    /// Cuts the draft off at the first line that shows the mutant to an assertion.
    pub fn find(draft: &Draft<'a>, [original, mutated]: &[Take; 2], api: &Api) -> Option<Self> {
        if original.ran_away || mutated.ran_away {
            return None;
        }
        let ended = mutated.length - usize::from(mutated.threw);
        let sights = printable_sights(draft, &original.sights, &api.secrets);
        let check_at = |index: usize| {
            let (line, sight) = (&draft.lines[index], &sights[index]);
            // Past a line that fails, any check will do.
            let other = mutated.sights.get(index).filter(|_| index <= ended);
            let is_void = line.ty == "void" && !matches!(sight, Sight::Thrown(..));
            if line.is_literal() && other.is_none()
                || matches!(line.op, Op::Array)
                || original.sights.get(index) == other
                || is_void
                || may_tell_the_time(&draft.lines[..=index], sight)
            {
                return None;
            }
            Some((index, Check::between(sight, other, original.depends_on_hash_order[index], api)?))
        };
        let completes = (ended < original.length - usize::from(original.threw))
            .then_some((ended, Check::Completes));
        // Where the mutant fails on the way, the first value says more than the first object.
        let has_value = |it: &(usize, Check)| matches!(&it.1, Check::Equals(sight) if !matches!(sight, Sight::Input(_)));
        let first = (0..original.length).find_map(check_at);
        let is_vague = first.as_ref().is_some_and(|it| {
            ended <= it.0 && !has_value(it) && !matches!(it.1, Check::Throws { .. })
        });
        let better =
            (ended..original.length).filter(|_| is_vague).filter_map(check_at).find(has_value);
        let (index, check) = better.or(first).or(completes)?;
        let witness = Self {
            draft: draft.start(index + 1),
            check,
            sights,
            leaves_static_state: original.leaves_static_state,
            is_incidental: ended <= index,
        };
        // Other tests would find what it has set.
        let pollutes = witness.leaves_static_state
            && witness.draft.lines.iter().filter_map(Line::callable).any(|it| it.sets_static_state);
        (witness.packages(api).len() <= 1 && !pollutes).then_some(witness)
    }

    pub fn fails_on(&self, take: &Take, api: &Api) -> bool {
        !take.ran_away
            && (take.length < self.draft.lines.len()
                || !self.check.holds_of(take.sights.last(), api))
    }

    /// The packages that it has to be in.
    pub fn packages(&self, api: &Api) -> std::collections::BTreeSet<String> {
        let named = self
            .draft
            .lines
            .iter()
            .filter_map(|it| if let Op::Class(class) = &it.op { Some(class) } else { None });
        let checked = match &self.check {
            Check::IsA(class)
            | Check::Throws { class, .. }
            | Check::Equals(Sight::Enum(class, _) | Sight::Class(class)) => Some(class),
            _ => None,
        };
        named
            .chain(checked)
            .filter_map(|it| api.package_for(it)?)
            .chain(self.draft.packages())
            .map(str::to_owned)
            .collect()
    }

    /// Whether it expects an exception that the code hardly means to throw.
    pub fn pins_a_crash(&self) -> bool {
        let lines = &self.draft.lines;
        let passes_null = lines
            .last()
            .is_some_and(|it| it.inputs.iter().any(|it| matches!(lines[*it].op, Op::Null)));
        matches!(&self.check, Check::Throws { class, .. } if is_accident(class) && !(passes_null && class.contains("NullPointer")) && !class.contains("Arithmetic"))
    }

    /// Whether its assertion says little, although a better one could be had.
    pub fn is_vague(&self) -> bool {
        self.is_incidental
            && matches!(
                self.check,
                Check::IsNotNull | Check::IsA(_) | Check::Equals(Sight::Input(_))
            )
    }

    /// Whether a reviewer would rather have another: it expects an exception of the JVM's, checks no result, reads a
    /// field that is not public, or needs a number that only an overflow makes special.
    pub fn is_poor(&self) -> bool {
        let is_odd = |it: &Line| match it.op {
            Op::Primitive(ty, bits) => {
                ty.is_integral() && bits.unsigned_abs() > LARGEST_PLAIN_NUMBER
            }
            Op::Use(callable) => callable.is_field && !callable.is_static && !callable.is_public,
            _ => false,
        };
        self.draft.lines.iter().any(is_odd)
            || self.check == Check::Completes
            || matches!(&self.check, Check::Throws { class, .. } if is_accident(class) && !class.contains("Arithmetic"))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn identity_hashes_and_the_jdks_words_are_chance() {
        for (text, is_chance) in [
            ("p.A@1b6d3586", true),
            ("java.lang.NumberFormatException: x", true),
            ("me@example", false),
        ] {
            assert_eq!(super::CHANCE.is_match(text), is_chance, "{text}");
        }
    }
}
