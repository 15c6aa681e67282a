//! Which operators a list of names and sets stands for.

use anyhow::Result;

use super::{Operator, all};
use crate::fault::{did_you_mean, usage};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Set {
    Default,
    Pit,
    Textbook,
    Faults,
    All,
}

impl Set {
    pub const EACH: [Self; 5] = [Self::Default, Self::Pit, Self::Textbook, Self::Faults, Self::All];

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Pit => "pit",
            Self::Textbook => "textbook",
            Self::Faults => "faults",
            Self::All => "all",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Default => "The mutants whose survivors are most often worth a test",
            Self::Pit => "What PIT makes when its mutators are unset",
            Self::Textbook => "The eleven operators of Ammann and Offutt",
            Self::Faults => "The ten operators for seeding bugs",
            Self::All => "Every operator",
        }
    }

    pub fn operators(self) -> impl Iterator<Item = &'static Operator> {
        all().filter(move |operator| self == Self::All || operator.sets.contains(&self))
    }
}

#[derive(Default)]
pub struct Selection {
    /// In the catalogue's order.
    pub operators: Vec<&'static Operator>,
    /// The sets that were asked for by name.
    pub sets: Vec<Set>,
}

impl Selection {
    /// Reads names from left to right; `-name` subtracts. A list that starts so subtracts from `default`.
    pub fn parse(names: &[impl AsRef<str>]) -> Result<Self> {
        let names: Vec<_> = names
            .iter()
            .flat_map(|it| it.as_ref().split([',', ' ']))
            .filter(|it| !it.is_empty())
            .collect();
        let start =
            names.first().filter(|first| first.starts_with('-')).map(|_| Set::Default.name());
        let mut selection = Self::default();
        let mut chosen = Vec::new();
        for name in start.into_iter().chain(names) {
            let (subtracts, name) =
                name.strip_prefix('-').map_or((false, name), |rest| (true, rest));
            let set = Set::EACH.into_iter().find(|set| set.name().eq_ignore_ascii_case(name));
            let named: Vec<_> = match set {
                Some(set) => set.operators().map(|it| it.name).collect(),
                None => vec![find(name)?.name],
            };
            if subtracts {
                chosen.retain(|it| !named.contains(it));
            } else {
                chosen.extend(named);
                selection.sets.extend(set);
            }
        }
        selection.operators = all().filter(|it| chosen.contains(&it.name)).collect();
        if selection.operators.is_empty() {
            return Err(usage!(
                "the list of operators leaves none. `peaberry operators` shows the names and sets"
            ));
        }
        Ok(selection)
    }
}

fn find(name: &str) -> Result<&'static Operator> {
    all().find(|it| it.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let hint = did_you_mean(name, all().map(|it| it.name).chain(Set::EACH.map(Set::name)));
        usage!("there is no operator or set `{name}`.{hint} `peaberry operators` lists them")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(list: &str) -> Vec<&'static str> {
        Selection::parse(&[list]).unwrap().operators.iter().map(|it| it.name).collect()
    }

    #[test]
    fn sets_and_names_mix_in_any_case() {
        assert_eq!(names("If-True,aor"), ["AOR", "if-true"]);
        assert_eq!(names("TEXTBOOK").len(), 11);
        assert_eq!(names("faults").len(), 10);
        assert_eq!(names("textbook,faults,-abs").len(), 20);
    }

    #[test]
    fn subtraction_goes_from_left_to_right() {
        assert_eq!(names("textbook,-all,ROR"), ["ROR"]);
        assert_eq!(names("-math"), names("default,-math"));
        assert!(Selection::parse(&["AOR,-textbook"]).is_err());
    }
}
