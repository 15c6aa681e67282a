//! Fits observed values for a report: short, on one line, and without the environment's secrets.

use super::Contrast;
use crate::project::Project;

/// Shorter values of variables are words that any text may hold.
const SHORTEST_SECRET: usize = 6;
const LONGEST_VALUE: usize = 120;

/// The names and values of the tests' environment variables, longest value first.
pub struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub fn of(project: &Project) -> Self {
        let set = project
            .test_jvms()
            .flat_map(|it| it.variables())
            .filter_map(|(name, value)| Some((name, value?)));
        let mut all: Vec<_> = set.filter(|it| it.1.len() >= SHORTEST_SECRET).collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.1.len()));
        Self(all)
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.0.iter().any(|(_, value)| text.contains(value))
    }

    /// With `${NAME}` for each variable's value.
    pub fn hidden_in(&self, text: &str) -> String {
        let found = self.0.iter().filter(|it| text.contains(&it.1));
        found.fold(text.to_owned(), |text, (name, value)| {
            text.replace(value, &format!("${{{name}}}"))
        })
    }

    pub fn fit_for_a_report(&self, it: &mut Contrast) {
        for text in [&mut it.expression, &mut it.original, &mut it.mutated] {
            *text = self.hidden_in(text);
        }
        let shared =
            it.original.chars().zip(it.mutated.chars()).take_while(|(a, b)| a == b).count();
        it.original = excerpt(&it.original, shared);
        it.mutated = excerpt(&it.mutated, shared);
    }
}

/// One line of a long text, from shortly before the place at which it starts to differ.
fn excerpt(text: &str, differs_at: usize) -> String {
    let skipped = if text.chars().count() > LONGEST_VALUE || differs_at > LONGEST_VALUE / 2 {
        differs_at.saturating_sub(LONGEST_VALUE / 4)
    } else {
        0
    };
    let mut rest = text.chars().skip(skipped);
    let escaped =
        |it: char| if it.is_control() { it.escape_default().to_string() } else { it.to_string() };
    let shown: String = rest.by_ref().take(LONGEST_VALUE).map(escaped).collect();
    format!(
        "{}{shown}{}",
        if skipped > 0 { "…" } else { "" },
        if rest.next().is_some() { "…" } else { "" }
    )
}
